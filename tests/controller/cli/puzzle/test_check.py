import json

import pytest

from controller.errors import InputError
from tests.controller.cli.puzzle_app import hanoi


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_list_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "moves.txt").write_bytes("# Zo\u00eb\r\na\u00a0to B \r\nAC\r\nb c".encode(encoding))
    result = hanoi("check --disks 2", tmp_path / "moves.txt")
    assert result.exit_code == 0
    assert result.stdout == "Solved in 3 moves, which is the shortest possible.\n"


def test_a_list_of_positions_brings_its_own_start():
    towers = hanoi("solve --from 3/21// --format towers").stdout
    assert hanoi("check", stdin=towers).stdout.startswith("Solved in 4 moves")


def test_an_illegal_list_exits_with_bad_input():
    result = hanoi("check --disks 2 --json", stdin="ab\nab\n")
    verdict = json.loads(result.stdout)
    assert result.exit_code == 2
    assert verdict["illegal"]["number"] == 2
    assert (verdict["solved"], verdict["state"], verdict["remaining"]) == (False, [[2], [1], []], 2)


def test_a_count_past_the_digit_limit_is_written_in_full():
    result = hanoi("check --disks 15000 --json", stdin="")
    assert len(json.loads(result.stdout, parse_int=str)["shortest"]) == 4516


def test_the_number_of_disks_is_never_guessed():
    with pytest.raises(InputError, match="Give --disks N"):
        hanoi("check", stdin="Move disk 1 from A to C")


def test_files_that_cannot_be_a_list_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        hanoi("check --disks 2", tmp_path / "absent.txt")
    with pytest.raises(InputError, match="not text"):
        hanoi("check --disks 2", stdin=b"PK\x03\x04\x00\x00")
    monkeypatch.setattr("controller.cli.puzzle.check.MAX_LIST_CHARACTERS", 5)
    with pytest.raises(InputError, match="limit of 5 bytes"):
        hanoi("check --disks 2", stdin="ab ac bc")


def test_every_file_of_a_class_is_marked_whatever_the_others_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"unclear": "A to", "short": "ab", "right": "ab ac bc"}.items():
        (tmp_path / name).write_text(text)
    result = hanoi("check --disks 2 --json unclear absent short right")
    marks = [(each["file"], each["solved"]) for each in map(json.loads, result.stdout.splitlines())]
    assert marks == [("unclear", False), ("absent", False), ("short", False), ("right", True)]
    assert result.exit_code == 2

    result = hanoi("check --disks 2 right right")
    assert (result.exit_code, result.stdout.count("right: Solved in 3 moves")) == (0, 2)
