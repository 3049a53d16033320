import pytest

from controller.puzzle import tower
from tests.support.arms import Flight, rig_for
from tests.support.commands import hanoi
from tests.support.long_cases import long_case


def play_as_a_sender(station, lines):
    """A line at a time, each once the last has its `ok`."""
    link, clock = station.open_link(), station.clock
    clock.sleep(2)
    link.read(4096)
    for line in lines:
        if line.startswith(";"):
            continue
        link.write(line.encode() + b"\n")
        said = b""
        while b"ok" not in said:
            assert clock.now_s() < 300
            clock.sleep(0.02)
            said += link.read(4096)
        assert not any(word in said for word in (b"error", b"Unknown", b"ALARM")), (line, said)


@pytest.mark.parametrize("arm", ["grbl", long_case("marlin")])
def test_the_exported_file_solves_the_puzzle_with_no_driver_and_no_camera(arm):
    rig_file = rig_for(arm)
    rig_file.save()
    exported = hanoi("plan", "--rig", rig_file.path, "--gcode")
    lines = exported.out.splitlines()
    assert lines[1].startswith("; UNVERIFIED")
    assert "NOT been taught" not in exported.out
    assert exported.out.isascii()
    assert not set(exported.out) & set("?!~*")

    flight = Flight(arm)
    play_as_a_sender(flight.station, lines)
    assert flight.stacks == tower(3, 2, 3)
    assert [event["event"] for event in flight.truth] == ["start", *["seated"] * 7]


def test_untaught_pegs_are_flagged_and_other_arms_refused(tmp_path):
    for arm in ("marlin", "dobot"):
        assert hanoi("rig", "new", "--arm", arm, "--rig", tmp_path / f"{arm}.toml").status == 0
    assert "NOT been taught" in hanoi("plan", "--rig", tmp_path / "marlin.toml", "--gcode").out
    refused = hanoi("plan", "--rig", tmp_path / "dobot.toml", "--gcode")
    assert (refused.status, refused.out) == (2, "")
