import pytest

from controller.puzzle import Move, PuzzleError, check, parse_state, solve, tower
from controller.puzzle.printing import Format, Method, Style, render

START, GOAL = tower(2), tower(2, 2)


@pytest.mark.parametrize("output_format", Format)
@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(("as_json", "tally"), [(False, False), (False, True), (True, True)])
@pytest.mark.parametrize(
    ("rules", "start"),
    [("classic", "41/3/2"), ("twisted", "11,10,9,8,7,6,5,4,3,2,1////"), ("quota", "321///")],
)
def test_everything_we_print_is_read_back(output_format, method, as_json, tally, rules, start):
    start = parse_state(start)
    goal = tower(sum(map(len, start)), 2, len(start))
    solution = solve(start, goal, rules)
    text = b"".join(render(solution, Style(output_format, method, as_json, tally))).decode()
    for saved in (text, "\ufeff" + text.upper().replace("\n", "  \r\n")):
        verdict = check(start, goal, saved, rules)
        assert verdict.solved
        assert verdict.moves == verdict.shortest == solution.count


@pytest.mark.parametrize(
    "text",
    [
        "A to B\nA to C\nB to C",
        "ab ac bc",
        "```text\nab\nac\nbc\n```",
        '[\n{"from": "A",\n"to": "B"}, {"from": "A", "to": "C"}, {"from": "B", "to": "C"}]',
        "1 A B\n2 A C\n3 B C",
        "1 A B\n2 A C\n1 B C",
        "a b\ra c\rb c",
        "A->B, A->C, B->C.",
        "1. A \u2192 B\n2) A => C\n3: b-c",
        "# my try\n\n  A > B  # first\n- A \u2013> C\nStep 3: B to C",
        "Move disk 1 from rod A to rod B\ndisk 2: a -> c\nMove the top disk from B to C.",
        'disk,from,to\n1,A,B\n"2","A","C"\n1;B;C\n,,',
        "sep=,\ndisk,from,to,\n1,A,B,\n2,A,C,\n1,B,C,",
        "21//\n2/1/\n/1/2\n//21",
        "A 2\nB 1\nC\nA\nB 1\nC 2\nA\nB\nC 2 1",
        "ab\nac\nbc\n3 moves, proved shortest.\nMoves per disk: disk 1: 2, disk 2: 1.",
    ],
)
def test_lists_are_read_as_people_type_them(text):
    verdict = check(START, GOAL, text)
    assert (verdict.solved, verdict.moves) == (True, 3)
    assert verdict.text == "Solved in 3 moves, which is the shortest possible."


@pytest.mark.parametrize(
    ("text", "number", "line", "reason"),
    [
        ("# try\nab\n\nab\nnonsense", 2, 4, "on top of the smaller disk 1 on B"),
        ("Move 2 from A to C", 1, 1, "Disk 2 is under disk 1"),
        ("b to c", 1, 1, "no disk on B"),
        ("a to d", 1, 1, "no peg D"),
        ("d to a", 1, 1, "no peg D"),
        ("Move disk 2 from A to C", 1, 1, "under disk 1"),
        ("A 21\nB\nC\n\nA\nB 1\nC 2", 1, 5, "Disks 1 and 2 have both changed peg"),
        ("21//\n1/2/", 1, 2, "under disk 1"),
        ("21//\n2/1/\n/12/", 2, 3, "on top of the smaller disk 1"),
        ("21//\n2//", 1, 2, "Disk 1 is missing"),
    ],
)
def test_the_first_illegal_move_is_named(text, number, line, reason):
    verdict = check(START, GOAL, text)
    assert not verdict.solved
    assert (verdict.illegal.number, verdict.illegal.line) == (number, line)
    assert verdict.moves == number - 1
    assert reason in verdict.illegal.reason
    assert verdict.illegal.reason in verdict.text


def test_an_illegal_move_after_the_goal_spoils_the_list():
    assert not check(START, GOAL, "ab ac bc ab").solved


@pytest.mark.parametrize(
    "line",
    [
        "then the big one",
        "1 3",
        "a to",
        '{"from": "A"}',
        '{"from": "A", "to": "B"',
        '{"disk": true, "from": "A", "to": "B"}',
        '{"a":' * 5000,
        "x" * 300_000,
    ],
    ids=lambda line: line[:20],
)
def test_a_line_that_is_not_understood_is_never_skipped(line):
    with pytest.raises(PuzzleError, match=r"^Line 2: "):
        check(START, GOAL, f"a to b\n{line}\na to c")


def test_a_long_way_round_is_measured():
    verdict = check(START, GOAL, "ac cb ac bc")
    assert (verdict.solved, verdict.moves, verdict.shortest, verdict.remaining) == (True, 4, 3, 0)
    assert "1 more than the shortest possible, 3" in verdict.text


def test_an_unfinished_list_is_told_what_remains():
    verdict = check(START, GOAL, [Move(1, 0, 2)])
    assert (verdict.solved, verdict.illegal, verdict.remaining) == (False, None, 3)
    assert verdict.state == ((2,), (), (1,))
    assert "2//1 (2 on A; 1 on C)" in verdict.text
    assert "4 in all, 1 more than the shortest" in verdict.text
    assert "No move has been wasted" in check(START, GOAL, "ab").text


def test_the_quota_must_be_used_exactly():
    start, goal = tower(3, 0, 4), tower(3, 2, 4)
    too_few = check(start, goal, "ab ad ac dc bc", "quota")
    assert (too_few.solved, too_few.state, too_few.remaining) == (False, goal, None)
    assert "quota" in check(start, goal, "ab bc cd da", "quota").illegal.reason


def test_moves_are_judged_even_where_the_shortest_cannot_be_found():
    verdict = check(tower(30, 0, 4), tower(30, 3, 4), "ab ac", "linear")
    assert verdict.illegal.number == 2
    assert (verdict.shortest, verdict.proved_shortest) == (None, False)
