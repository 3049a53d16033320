"""Lists as beginners' programs print them. Each is made here from a print statement's template."""

import json
import pprint

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.puzzle import PuzzleError, Rules, check, solve, tower
from controller.puzzle.checker import judge

PEGS = {
    "letters": "ABC",
    "small letters": "abc",
    "from 0": (0, 1, 2),
    "from 1": (1, 2, 3),
    "places": ("left", "middle", "right"),
    "roles": ("Source", "Auxiliary", "Destination"),
}
# {n} is the disk, {s} the source, {t} the target, {v} the spare and {i} the step.
TEMPLATES = """\
{s} {t}
{s} --> {t}
{s}->{t}
{s}-{t}
{s},{t}
{s}\t=>\t{t}
{t} <- {s}
({s!r}, {t!r})
[{s!r}, {t!r}]
({n}, {s!r}, {t!r})
{n} {s} {t}
{s} {t} {n}
{i} {n} {s} {t}
{i},{n},{s},{t}
| {i} | {n} | {s} | {t} |
{n} : {s} -> {t}
{n} # {s}---{t}
#{i}: {s}->{t}
{i}. {s} to {t}
{i}.Move {n} from {s} to {t}
[step {i:02}] move plate {n}# from {s} to {t}
Coup {i}: Tour {s} → Tour {t}
Moving from {s} to {t}.
Move a disk from {s} to {t}
A disk moves from {s} to {t}
I move the top disk from {s} to {t}!
Let's move {s} to {t}
Move disk {n} from rod {s} to rod {t}
Move disk #{n} from peg #{s} to peg #{t}
Move disk number {n} from tower_{s} to tower_{t}
Move {n} disk from {s} to {t}
Move 1 disk from {s} to {t}
Move {n} disks from {s} to {t}
Move disk {n} to {t} from {s}
Move disk {n} from {s} to {t} using {v}
Move #{i}: disk {n}, {s} ==> {t}
Move disk: {s} -> {t}
Move disk {s} -> {t}
Disk {n} moved from '{s}' to '{t}' (move {i} of 7)
Disk {n} moves from {s} to {t}
Step {i}/7: take disk {n} off {s} and put it on {t}
Move {s} to {t}. Total moves so far: {i}
Hanoi: {s} -> {t}
From: {s} To: {t}
source={s} target={t}
Move(disk={n}, source={s!r}, target={t!r})
{{'disk': {n}, 'from': {s!r}, 'to': {t!r}}}
12:30:0{i} INFO move {s} -> {t}
\x1b[32mMove {s} to {t}\x1b[0m
Déplacer l'anneau {n} du piquet {s} vers le piquet {t}
Déplacer un disque de {s} à {t}
Mover disco {n} de {s} a {t}
Mueve el disco {n} de la torre {s} a la torre {t}
Sposta il disco {n} da {s} a {t}
Mova o disco {n} do pino {s} para o pino {t}
Zug {i}: Lege Scheibe {n} von Stab {s} auf Stab {t}
Verplaats schijf {n} van {s} naar {t}
Przenieś krążek {n} z {s} do {t}
Pindahkan cakram {n} dari {s} ke {t}
{n}. diski {s}'dan {t}'ye taşı
Chuyển đĩa {n} từ cọc {s} sang cọc {t}
Переложить диск {n} со стержня номер {s} на стержень номер {t}
第{i}步：把{n}号盘子从{s}移动到{t}。
第 {n} 个盘从 {s} 到 {t}
将圆盘{n}从{s}柱移至{t}柱，完成！
第{i}次移动：{n}号圆盘，{s}－＞{t}
把{s}号柱最上面的盘子放到{t}号柱上
{i} 手目：円盤 {n} を {s} から {t} に移す
원반 {n}을 {s}에서 {t}로 옮깁니다.
{i}>{s}기둥에서 {t} 기둥으로 원반 {n}을 이동
Schritt: {i} Scheibe: {n} von Turm: {s} zu Turm: {t}
Transfer peg {n} from tower {s} to tower {t}
Shift the top one from place1 {s} to place2 {t}
Take disk {n} from {s}\\nPut it on {t}
Step {i}:\\n  {s} -> {t}\\n----------
{s} -> {t}\\nNone
""".splitlines()  # noqa: RUF001


def printed(template, pegs="ABC", disks=3, separator="\n", first_disk=1):
    return separator.join(
        template.replace("\\n", "\n").format(
            i=step,
            n=disk - 1 + first_disk,
            s=pegs[source],
            t=pegs[target],
            v=pegs[3 - source - target],
        )
        for step, (disk, source, target) in enumerate(solve(tower(disks), tower(disks, 2)), 1)
    )


def moves_in(text, disks=3):
    verdict, moves = judge(tower(disks), tower(disks, 2), text, Rules.CLASSIC, keep=100)
    assert verdict.solved, f"{text}\n{verdict.text}"
    return moves


def shortest(disks=3):
    return list(solve(tower(disks), tower(disks, 2)))


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_pegs_are_found_whatever_words_surround_them(template):
    for pegs in PEGS.values():
        for disks in (2, 4) if pegs in ("ABC", (1, 2, 3)) else (3,):
            assert moves_in(printed(template, pegs, disks), disks) == shortest(disks)


@pytest.mark.parametrize(
    "pegs",
    [
        "XYZ",
        "xyz",
        "SAD",
        "STD",
        "LMR",
        "LCR",
        "ＡＢＣ",  # noqa: RUF001
        "АБВ",
        "左中右",
        "甲乙丙",
        ("T1", "T2", "T3"),
        ("pegA", "pegB", "pegC"),
        ("Peg1", "Peg2", "Peg3"),
        ("1st peg", "2nd peg", "3rd peg"),
        ("the first pole", "the second pole", "the third pole"),
        ("start", "middle", "end"),
        ("src", "tmp", "dst"),
        ("gauche", "milieu", "droite"),
        ("第一根柱子", "第二根柱子", "第三根柱子"),
        ("source A", "spare B", "target C"),
    ],
    ids=str,
)
def test_pegs_go_by_many_names(pegs):
    for template in ("{s} -> {t}", "Move disk {n} from {s} to {t}", "把{n}号盘从{s}移到{t}"):
        assert moves_in(printed(template, pegs)) == shortest()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Enter the number of disks: ", "\nTotal moves: 7"),
        ("How many disks (1-10)? 3\n", "\nDone!\nNone"),
        ("7\n", "\n7"),
        ("=== Tower of Hanoi ===\nn = 3\n", "\n2^3 - 1 = 7\nTime: 0.002 s"),
        ("Solving for 3 disks from A to C using B:\n", "\nAll disks moved from A to C in 7 moves."),
        ("Moving 3 disks from peg 1 to peg 3\n", "\nIt took 7 moves to move 3 disks"),
        ("The steps are:\nA B C\n", "\nAll disks are on C. Press any key to continue . . ."),
        ("请输入汉诺塔的层数：", "\n3个盘子一共移动了7次"),  # noqa: RUF001
        (">>> hanoi(3, 'A', 'B', 'C')\n", "\n>>> \nProcess finished with exit code 0"),
        ("PS C:\\Users\\pupil> python towers.py\n", "\nPS C:\\Users\\pupil>"),
        ("Taking the tower from {0} to {2}\n", "\nThe tower has gone to {2}. Goodbye!"),
        ("Start peg: {0}, goal peg: {2}, other peg: {1}\n", "\nIt went safely from {0} to {2}"),
        ("Anzahl der Scheiben: ", "\nFertig nach 7 Zügen."),
    ],
)
def test_headings_prompts_and_totals_are_no_moves(before, after):
    for pegs in PEGS.values():
        for template in ("{s} {t}", "Move disk {n} from {s} to {t}", "{n} {s} {t}"):
            text = before.format(*pegs) + printed(template, pegs) + after.format(*pegs)
            assert moves_in(text) == shortest()


@pytest.mark.parametrize("pegs", PEGS.values(), ids=PEGS)
def test_what_python_prints_for_a_list_is_read(pegs):
    pairs = [(pegs[source], pegs[target]) for _, source, target in shortest()]
    triples = [[disk, pegs[source], pegs[target]] for disk, source, target in shortest()]
    records = [{"from": source, "to": target} for source, target in pairs]
    for text in (
        *map(str, (pairs, tuple(pairs), triples, records, list(map(list, pairs)))),
        f"Moves: {pairs}",
        str([f"{source}->{target}" for source, target in pairs]),
        str([f"Move disk {n} from {source} to {target}" for n, source, target in triples]),
        pprint.pformat(pairs, width=30),
        *(json.dumps(value, indent=indent) for value in (pairs, records) for indent in (None, 2)),
        *(printed(each, pegs, separator=" ") for each in ("{s}->{t}", "{s} {t}", "{s} to {t},")),
        printed("Move disk {n} from {s} to {t}", pegs, separator=" "),
    ):
        assert moves_in(text) == shortest()


@pytest.mark.parametrize(
    "board",
    [
        "{0} {1} {2}",
        "A: {0}  B: {1}  C: {2}",
        "Rod A: {0}\nRod B: {1}\nRod C: {2}",
        "{{'A': {0}, 'B': {1}, 'C': {2}}}",
    ],
)
def test_a_printout_of_the_board_is_read_alone_and_passed_over_beside_moves(board):
    solution = solve(tower(3), tower(3, 2))
    states = [list(map(list, solution.state_after(made))) for made in range(8)]
    assert moves_in("\n".join(board.format(*state) for state in states)) == shortest()
    tops_first = [board.format(*(peg[::-1] for peg in state)) for state in states[1:]]
    for pegs in ("ABC", "123"):
        moves = printed("Move from {s} to {t}", pegs).splitlines()
        assert moves_in("\n".join(map("{}\n{}".format, moves, tops_first))) == shortest()


def test_a_move_may_name_only_the_disk_and_its_target():
    for pegs in PEGS.values():
        assert moves_in(printed("Move disk {n} to peg {t}", pegs)) == shortest()
    assert moves_in(printed("disk {n} -> {t}", "123")) == shortest()


def test_a_table_is_read_by_its_heading():
    for heading, row in (
        ("to,from,disk,step", "{t},{s},{n},{i}"),
        ("| Disk | Target | Source |\n|---|---|---|", "| {n} | {t} | {s} |"),
        (",from,to", "{i},{s}.0,{t}.0"),
    ):
        assert moves_in(f"{heading}\n{printed(row, '123')}\nThat is all") == shortest()


def test_a_letter_may_lack_the_space_before_it():
    for pegs in ("ABC", "abc"):
        assert moves_in(printed("Shift from{s} to {t}", pegs)) == shortest()


def test_disks_may_count_from_zero_or_from_the_largest():
    assert moves_in(printed("Move disk {n} from {s} to {t}", first_disk=0)) == shortest()
    upside_down = "\n".join(f"disk {4 - n}: {'ABC'[s]} to {'ABC'[t]}" for n, s, t in shortest())
    assert moves_in(upside_down) == shortest()


def test_roles_follow_the_start_and_the_goal():
    text = printed("{s} to {t}", ("start", "middle", "end"))
    assert check(tower(3, 2), tower(3, 1), text).solved


def test_a_list_that_ends_on_the_wrong_peg_is_not_bent_to_fit():
    for pegs in ("ACB", (0, 2, 1), (1, 3, 2), ("left", "right", "middle"), "XZY"):
        verdict = check(tower(3), tower(3, 2), printed("{s} -> {t}", pegs))
        assert (verdict.solved, verdict.state) == (False, tower(3, 1))


@pytest.mark.parametrize("template", ["{s} {t}", "Coup {i}: Tour {s} → Tour {t}", "{n} {s} {t}"])
@pytest.mark.parametrize("pegs", PEGS.values(), ids=PEGS)
def test_a_missing_move_is_found_in_any_style(template, pegs):
    lines = printed(template, pegs, disks=4).splitlines()
    del lines[7]
    verdict = check(tower(4), tower(4, 2), "Towers!\n" + "\n".join(lines[:9]) + "\n" + lines[7])
    assert verdict.illegal.number in (9, 10)
    assert "Line 1 was not taken as a move." in verdict.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B -> C", "more than two pegs"),
        ("A to C\nA or B to C", "Line 2: .* more than two pegs"),
        ("A <-> C", "which way"),
        ("Move a disk between A and C", "which way"),
        ("A to C\nnot A to C", "may not have been made"),
        ("A to C\nMove it to B\nC to B", "Line 2: .* only one peg"),
        ("left to right\nleft to midle", "Line 2: .* only one peg"),
        ("1 2 3", "which numbers are the pegs"),
        ("Move disk 1 to 3", "which numbers are the pegs"),
        ("0 2\n1 3", "both a peg 0 and a peg 3"),
        ("1 3\n1 7", "no peg 7"),
        ("A C\n1 2", "Line 2: .* one way"),
        ("Welcome\nred -> blue\nred -> green", "is not a move"),
        ("K -> M", "which peg 'K' is"),
        ("A to C\nTraceback (most recent call last):", "stopped with an error"),
    ],
)
def test_what_is_unclear_is_refused_and_never_guessed(text, message):
    with pytest.raises(PuzzleError, match=message):
        check(tower(3), tower(3, 2), text)


def test_pegs_1_and_2_alone_are_settled_only_by_where_the_disks_are():
    verdict = check(tower(2), tower(2, 2), "1 2")
    assert verdict.state == ((2,), (1,), ())
    assert "Peg 1 in the list is peg A." in verdict.text
    with pytest.raises(PuzzleError, match="from 0 or from 1"):
        check(((2,), (1,), ()), tower(2, 2), "1 2")


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [*"aAC013#[](),:/?\n\n个盘", "to", "from", "disk", "de", "left", "->", "<-", "ac", "  "]
        ),
        max_size=14,
    ),
    st.sampled_from(["", " "]),
)
def test_any_text_gives_a_verdict_or_a_puzzle_error(pieces, space):
    try:
        verdict = check(tower(2), tower(2, 2), space.join(pieces))
    except PuzzleError:
        return
    assert verdict.solved == (verdict.state == tower(2, 2) and not verdict.illegal)


SOLUTION = "A to C\nA to B\nC to B\nA to C\nB to A\nB to C\nA to C\n"
PROGRAM = """\
'A recursive program, to watch in a terminal'
def hanoi(n, source, spare, target):
    if n > 0:
        hanoi(n - 1, source, target, spare)
        print(f"{source} to {target}")
        hanoi(n - 1, spare, source, target)
"""


@pytest.mark.parametrize("heading", ["Amy B, class 7C", "Ben C. Year 9 B", "Here is a list I made"])
def test_letters_in_a_pupils_heading_are_not_a_move(heading):
    assert check(tower(3), tower(3, 2), f"{heading}\n{SOLUTION}").solved


def test_a_move_in_other_words_is_not_a_heading():
    assert check(tower(3), tower(3, 2), SOLUTION.replace("A to C", "we begin with A C", 1)).solved
    assert not check(tower(3), tower(3, 2), f"we begin with A to B\n{SOLUTION}").solved


@pytest.mark.parametrize(
    "program",
    [PROGRAM, "import robot\nrobot.move(0, 2)", "void hanoi(int n, char a, char b, char c) {\n}"],
)
def test_a_program_handed_in_without_its_moves_is_called_a_program(program):
    with pytest.raises(PuzzleError, match="This is a program"):
        check(tower(3), tower(3, 2), program)


def test_a_program_may_stand_above_its_moves():
    program = PROGRAM.split("\n", 1)[1].replace('f"{source} to {target}"', "move")
    assert check(tower(3), tower(3, 2), program + SOLUTION).solved
