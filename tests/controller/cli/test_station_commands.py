"""The commands in this process, and all that they refuse before anything moves."""

import sys
import threading

import cv2
import pytest

from calibration.rig.file import RigFile
from sim.optics.lens import Lens
from sim.people.so101_calibrator import So101Calibrator
from sim.serving.server import WorldServer
from sim.world import World
from tests.support.commands import hanoi, json_lines
from tests.support.games import scenario

FAST = ("--sim", "so101", "--speed", "max", "--pace", "fast", "--seed", 1)


def test_run_prints_json_lines_that_end_with_the_summary_and_agree_with_the_truth(
    tmp_path, hanoi_home
):
    result = hanoi("run", *FAST, "--from", "1/2/3", "--json", "--truth", tmp_path / "truth")
    *_, summary = events = json_lines(result.out)
    truth = json_lines((tmp_path / "truth").read_text())
    assert result.status == 0
    assert [event["event"] for event in events] == [
        "game",
        "plan",
        "move",
        "move",
        "solved",
        "summary",
    ]
    assert (
        summary | {"solved": True, "games": 1, "moves": 2, "verified": 2, "recoveries": 0}
        == summary
    )
    assert (summary["help_requests"], summary["state"]) == (0, truth[-1]["state"])
    assert [event["event"] for event in truth] == ["start", "seated", "seated"]
    assert not hanoi_home.exists()


def test_a_drop_that_the_arm_cannot_fetch_ends_the_demo_with_status_3_and_the_disk_named(mocker):
    mocker.patch("controller.show.session.retriever_for", return_value=None)
    result = hanoi("demo", "--seed", 1, "--speed", "max", "--fault", "drop@2")
    assert result.status == 3
    assert result.err.count("disk 2 is out of place: put it on B") == 1
    assert result.out.startswith("Not solved: 1 move")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "There is no rig file"),
        ("run --seed 3", "--seed is for the simulator"),
        ("run --sim so101 --port COM3", "--port is for a real station"),
        ("run --sim so101 --disks 6", "1 to 5 disks"),
        ("run --sim so101 --pegs 5", "room for 4 pegs"),
        ("run --sim so101 --from 12//", "smaller"),
        ("run --sim so101 --speed 1,5", "--speed cannot be '1,5'"),
        ("run --sim so101 --fault gremlin@1", "Choose from miss-grasp"),
        ("run --sim so101 --fault drop", "NAME@K"),
        ("run --sim so101 --fault drop=2", "from 0 to 1"),
        ("run --sim so101 --truth no/such/folder", "Cannot write"),
        ("sim so101 --rig-out x.toml --speed 2", "keeps real time"),
        ("plan --disks 6", "lists 5"),
        ("calibrate vision --image a.png", "one --state for each --image"),
        ("calibrate vision --image a.png --state 1// --peg 1,2,3", "four numbers"),
        ("calibrate vision --image a.png --state A", "How many disks"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, message):
    result = hanoi(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_plan_prints_every_step_and_on_request_every_target():
    assert hanoi("plan", "--disks", "2").out.count("Move ") == 3
    steps = json_lines(hanoi("plan", "--from", "/1/2", "--json", "--targets").out)
    assert [step["step"] for step in steps] == [
        "approach",
        "grip",
        "carry",
        "lower",
        "release",
        "withdraw",
    ]
    assert [step["height_mm"] for step in steps] == [3, 3, 64, 13, 13, 64]
    assert all(len(step["targets_deg"]) == round(step["duration_s"] * 50) for step in steps)


def test_a_new_rig_checks_out_and_says_what_is_left_to_do(hanoi_home):
    assert hanoi("rig", "new", "--board", "toy").status == 0
    result = hanoi("rig", "check")
    assert "45° below level" in result.out
    assert "hanoi calibrate pegs" in result.out


def test_vision_is_taught_from_files_and_see_reads_others(tmp_path):
    world = World(scenario(seed=6).setup)
    lens = Lens(world.view, world.noise("camera"))
    for name, stacks in [
        ("tower", ((3, 2, 1), (), ())),
        ("später", ((3,), (2, 1), ())),
        ("lost", ((3,), (), (1,))),
    ]:
        world.arrange(stacks)
        (tmp_path / f"{name}.png").write_bytes(
            cv2.imencode(".png", lens.picture(world.scene(0), 0))[1]
        )
    pegs = [f"--peg={','.join(map(str, clicks))}" for clicks in So101Calibrator(world).click_pegs()]
    rig = ("--rig", tmp_path / "new" / "rig.toml")
    assert (
        hanoi(
            "calibrate",
            "vision",
            *rig,
            "--image",
            tmp_path / "tower.png",
            "--state",
            "321//",
            *pegs,
        ).status
        == 0
    )
    (tmp_path / "tower.png").unlink()

    result = hanoi(
        "see",
        *rig,
        "--json",
        "--annotate",
        tmp_path / "drawn",
        tmp_path / "später.png",
        tmp_path / "lost.png",
    )
    assert result.status == 3
    assert [(line["state"], line["reason"]) for line in json_lines(result.out)] == [
        ([[3], [2, 1], []], "settled"),
        (None, "missing-disk"),
    ]
    assert len(list((tmp_path / "drawn").iterdir())) == 2
    assert hanoi("see", *rig, "--camera", tmp_path / "später.png").out == "camera: 3/21/\n"
    assert "no [puzzle] section" in hanoi("run", *rig).err


@pytest.fixture
def served(taught_rig):
    """The taught station behind a port and a URL. Nothing in these tests may ever drive it."""
    world = World(scenario(seed=1).setup)
    world.arrange(((3, 2, 1), (), ()))
    with WorldServer(world) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        devices = {"arm": {"port": server.port}, "camera": {"source": server.camera_url}}
        rig_file = RigFile.from_text(
            taught_rig.path.with_name("served.toml"), taught_rig.text
        ).changed(devices)
        rig_file.save()
        yield world, rig_file
        server.end()
        thread.join()
    assert not any(servo.driven for servo in world.arm.servos)


def refusal(rig_file, *arguments, command="run"):
    result = hanoi(command, "--rig", rig_file.path, *arguments)
    _, *next_steps = result.err.splitlines()
    assert result.out == ""
    assert all(line.startswith("Run `hanoi") for line in next_steps)
    return result.status, result.err


def test_missing_devices_are_refused_before_anything_moves(served, tmp_path):
    world, rig_file = served
    status, message = refusal(rig_file, "--port", tmp_path / "ttyACM0")
    assert (status, "There is no port" in message) == (4, True)
    status, message = refusal(rig_file, "--camera", "97")
    assert (status, "camera" in message) == (4, True)
    status, message = refusal(rig_file, "--camera", "http://me:s3cret\udcff@127.0.0.1:1/")
    assert (status, "--camera is not UTF-8" in message, "s3cret" in message) == (2, True, False)
    world.chain.powered = False
    status, message = refusal(rig_file)
    assert (status, "check its power supply" in message) == (4, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pty")
def test_a_busy_port_is_refused(served):
    from firmware_protocol.link import SerialLink

    other_program = SerialLink(served[1].rig.arm.port, 1_000_000)
    status, message = refusal(served[1])
    other_program.close()
    assert (status, "is in use" in message) == (4, True)


def test_a_rig_that_cannot_work_is_refused(served):
    world, rig_file = served
    status, message = refusal(rig_file, "--to", "D")
    assert (status, "no peg past C" in message) == (2, True)

    world.arm.servos[0].program(31, 7, 2)
    status, message = refusal(rig_file)
    assert (status, "another arm" in message) == (2, True)

    rig_file.changed({"pegs": {"C": {"shift_mm": [200, 0, 0]}}}).save()
    status, message = refusal(rig_file)
    assert (status, "cannot reach peg C" in message) == (2, True)


def test_a_latched_stop_refuses_motion_until_cleared(served):
    rig_file = served[1]
    assert hanoi("stop").status == 0
    for command in ("run", "park"):
        status, message = refusal(rig_file, command=command)
        assert (status, "hanoi stop --clear" in message) == (3, True)
    assert hanoi("stop", "--clear").status == 0
    assert hanoi("park", "--rig", rig_file.path).out == "Parked.\n"
