"""`hanoi run --moves` and `--record`."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.commands import hanoi, json_lines

SIM = ("run", "--sim", "so101", "--speed", "max", "--pace", "fast", "--seed", 1)


def run_list(folder, text, *options):
    (folder / "moves.txt").write_text(text, "utf-8")
    return hanoi(*SIM, "--moves", folder / "moves.txt", "--truth", folder / "truth", *options)


@pytest.mark.long
def test_a_disturbed_board_is_restored_and_the_long_way_round_goes_on(tmp_path):
    result = run_list(tmp_path, "0 2\n2 1\n0 2\n1 2", "--json", "--fault", "visitor-move@2")
    events = json_lines(result.out)
    assert result.status == 0
    assert any(event.get("restoring") for event in events)
    # The positions of the list appear in order, whatever came between them.
    states = iter(event["state"] for event in events if event["event"] in ("move", "replan"))
    assert all(state in states for state in ([[2], [], [1]], [[], [1], [2]], [[], [], [2, 1]]))
    solved, summary = events[-2:]
    assert (solved["moves"], solved["shortest"], summary["solved"]) == (4, 3, True)
    seated = [e for e in json_lines((tmp_path / "truth").read_text()) if e["event"] == "seated"]
    assert seated[-1]["state"] == [[], [], [2, 1]]
    # The jaws come down round the visitor's disk 2, but it is disk 1 that they have brought.
    assert (seated[1]["disk"], seated[1]["from"], seated[1]["to"]) == (1, "C", "B")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("A C\nA B\nA C", (), "Move 3 (line 3) is illegal. Disk 3 cannot go on top"),
        ("A C", ("--rules", "twisted"), "forbid A to C"),
        ("A C\nA or B to C", (), "Line 2"),
        ("", (), "no moves"),
        ("A B\nB A\n" * 5001, (), "10,000 at most"),
        ("A C", ("--games", 2), "one game"),
        ("A C", ("--record", "film.avi"), ".gif or .mp4"),
        ("A C", ("--record", "absent/film.gif"), "Cannot write"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_is_explained_before_there_is_an_arm(tmp_path, text, options, message):
    result = run_list(tmp_path, text, *options)
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "truth").exists()


@pytest.mark.long
def test_an_unfinished_list_is_played_and_filmed(tmp_path):
    result = run_list(tmp_path, "left to middle", "--disks", 3, "--record", tmp_path / "a.GIF")
    assert result.status == 0
    assert "Not solved after 1 legal move" in result.out
    with Image.open(tmp_path / "a.GIF") as film:
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]
    assert 50 < len(frames) < 150
    captions = {(frame[-30:, :, 1] > 128).tobytes() for frame in frames}
    assert len(captions) == 3  # Looking, the move, and the outcome.
