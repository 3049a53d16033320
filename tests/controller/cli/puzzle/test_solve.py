import json
import os
import subprocess
import sys
from decimal import Decimal

import pytest

from controller.cli.puzzle.solve import solve
from controller.errors import InputError
from tests.controller.cli.puzzle_app import hanoi

PROGRAM = """
import sys
from controller.cli.main import main
sys.argv.insert(1, "solve")
try:
    main()
finally:
    print("imported:", *sys.modules, file=sys.stderr)
"""


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def textbook(disks, source="a", spare="b", target="c"):
    if not disks:
        return ""
    before = textbook(disks - 1, source, target, spare)
    return f"{before}{source} -- > {target} \n{textbook(disks - 1, spare, source, target)}"


def test_moves_go_to_standard_output_and_the_summary_to_standard_error():
    result = hanoi("solve 2")
    assert result.stdout.splitlines() == [
        "Move disk 1 from A to B",
        "Move disk 2 from A to C",
        "Move disk 1 from B to C",
    ]
    assert result.stderr == "3 moves, proved shortest.\nMoves per disk: disk 1: 2, disk 2: 1.\n"


@pytest.mark.parametrize("method", ["recursive", "iterative"])
@pytest.mark.parametrize("disks", [1, 4, 15])
def test_arrows_match_the_textbook_program_byte_for_byte(disks, method):
    result = hanoi(f"solve {disks} --format arrows --method {method}")
    assert result.stdout_bytes == textbook(disks).encode()


def test_towers_begin_with_the_start():
    assert hanoi("solve 1 --format towers").stdout == "A 1\nB\nC\n\nA\nB\nC 1\n"


def test_a_trace_shows_depth_steps_and_roles():
    assert hanoi("solve 2 --format trace").stdout.splitlines()[:6] == [
        "[1] call for disks 1 to 2: source A, spare B, target C",
        "[1]   step 1: get disk 1 onto the spare peg, B",
        "[2]     call for disk 1: source A, spare C, target B",
        "[2]       step 1: move disk 1 from A to B",
        "[2]     return with disk 1 on B",
        "[1]   step 2: move disk 2 from A to C",
    ]
    call = records(hanoi("solve 2 --format trace --json"))[2]
    assert call.items() >= {"event": "call", "depth": 2, "spares": ["C"], "target": "B"}.items()


def test_json_has_a_line_for_each_move():
    assert records(hanoi("solve 1 --rules TWISTED --json")) == [
        {"disk": 1, "from": "A", "to": "B"},
        {"disk": 1, "from": "B", "to": "C"},
    ]


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ("64", "18446744073709551615"),
        ("64 --json", "18446744073709551615"),
        ("3 --via b", "14"),
        ("--from 3/21/ --to 21/3/", "5"),
        ("--from 4321///", "9"),
        ("--from 4321// --to //4321/", "9"),
        ("--from b --to 321//", "7"),
        ("4 --rules linear --pegs 4 --to d", "34"),
        ("3 --to A", "0"),
    ],
)
def test_count_is_a_bare_number(arguments, count):
    result = hanoi(f"solve {arguments} --count")
    assert (result.stdout, result.stderr) == (count + "\n", "")


def test_numbers_past_the_digit_limit_go_out_and_come_back():
    count = hanoi("solve 10000 --rules twisted --count").stdout.strip()
    assert int(Decimal(count)) == 3**10000 - 1
    (last,) = records(hanoi("solve 10000 --rules twisted --json --at", count))
    assert last == {"disk": 1, "from": "B", "to": "C", "state": [[], [], [*range(10000, 0, -1)]]}


@pytest.mark.parametrize("number", ["1024", "1,024", "2^10", "2**9 + 512"])
def test_at_gives_the_move_and_the_position_after_it(number):
    assert hanoi("solve 11 --at", number).stdout == (
        "Move disk 11 from A to C\n/10,9,8,7,6,5,4,3,2,1/11\n"
    )


def test_counts_per_disk():
    assert hanoi("solve 3 --per-disk").stdout == "disk 1: 4\ndisk 2: 2\ndisk 3: 1\n"
    assert records(hanoi("solve 1 --per-disk --json")) == [{"disk": 1, "moves": 1}]


def test_the_tally_restarts_at_each_move_between_a_and_c():
    tallies = [record.get("tally") for record in records(hanoi("solve 3 --tally --json"))]
    assert [number for number, tally in enumerate(tallies, 1) if tally] == [1, 4, 7]
    assert tallies[3] == [{"disk": disk, "moves": 1} for disk in (1, 2, 3)]


@pytest.mark.parametrize("output", ["", "--count", "--at 1"])
def test_a_solution_that_is_only_the_best_known_says_so(output):
    assert "not proved shortest" in hanoi(f"solve 12 --pegs 5 {output}").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "How many disks"),
        ("20001", "20,000 disks"),
        ("3 --pegs 0", "3 to 8 pegs"),
        ("3 --to D", "Check the goal position. There is no peg D"),
        ("4 --from 321//", "Check the starting position. Disk 4 is missing"),
        ("3 --via x", "not a peg"),
        ("3 --at 1,5", "not a move's number"),
        ("3 --at 8", "has 7 moves"),
        ("3 --count --at 1", "Give one of them"),
        ("3 --rules quota", "impossible"),
        ("14 --rules cyclic --pegs 4", "stops at 10 disks"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        hanoi(f"solve {arguments}")


def test_a_position_is_read_from_a_file(tmp_path):
    (tmp_path / "start.txt").write_text("# saved\r\na 3\r\nb 21\r\nc\r\n", encoding="utf-16")
    assert hanoi("solve --count --from", tmp_path / "start.txt").stdout == "4\n"


def test_solving_imports_nothing_heavy():
    result = subprocess.run([sys.executable, "-c", PROGRAM, "3"], capture_output=True, text=True)
    imported = set(result.stderr.partition("imported:")[2].split())
    assert "controller.puzzle" in imported
    assert not imported & {"cv2", "numpy", "scipy", "fastapi", "uvicorn"}
    assert not imported & {"controller.cli.station_options", "controller.cli.play.run"}


def test_pieces_that_are_shared_with_a_pipe_arrive_whole_and_in_order():
    command = [sys.executable, "-c", PROGRAM, "18", "--format", "arrows"]
    assert subprocess.run(command, capture_output=True).stdout == textbook(18).encode()


def test_a_solution_that_would_fill_the_disk_is_not_written_unasked(tmp_path, monkeypatch):
    monkeypatch.setattr("controller.cli.puzzle.solve.MOST_MOVES_TO_A_FILE", 6)
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)
    with (tmp_path / "moves.txt").open("w") as file:
        monkeypatch.setattr("sys.stdout", file)
        with pytest.raises(InputError, match="--yes prints it all"):
            solve(3)
        assert file.tell() == 0
        solve(3, yes=True)
    assert len((tmp_path / "moves.txt").read_text().splitlines()) == 7


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
@pytest.mark.parametrize(("answer", "then"), [(b"\n", b"Nothing printed"), (b"y\n", b"Move disk")])
def test_an_endless_solution_to_a_terminal_asks_first(answer, then):
    keyboard, terminal = os.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)

    def read_until(words):
        seen = b""
        while words not in seen and len(seen) < 10_000:
            seen += os.read(keyboard, 200)
        return seen

    with subprocess.Popen([sys.executable, "-c", PROGRAM, "64"], **ends) as process:
        os.close(terminal)
        try:
            assert read_until(b"[y/N]").startswith(b"The solution has 18,446,744,073,709,551,615")
            os.write(keyboard, answer)
            assert then in read_until(then)
        finally:
            process.kill()
            os.close(keyboard)


def test_the_number_of_disks_can_be_given_as_for_every_other_command():
    assert hanoi("solve --disks 4 --count").stdout == "15\n"
    with pytest.raises(InputError, match="3 disks or 4"):
        hanoi("solve 3 --disks 4")
