import json
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import pytest

from calibration.errors import RigError
from controller.arms.mycobot.reach import mycobot_reach
from controller.errors import DeviceError
from controller.simulation import station
from firmware_protocol import mycobot
from sim.bodies.mycobot import BOARD, GRIPPER, MyCobotBody
from sim.devices.mycobot import Quirks
from sim.devices.mycobot_motion import pose_of
from sim.machines import MACHINES, SimulatedMachine
from tests.support.arms import Flight, arm_scenario
from tests.support.steppers import Bench, once, preset

POSE, ANGLES = [150, -62.5, 120, -179.5, 0, 90], [0, -30.5, -60, 0.25, 90, -45]
REQUESTS = [
    ("power_on", [], mycobot.POWER_ON),
    ("is_controller_connected", [], mycobot.IS_WRIST_CONNECTED),
    ("is_all_servo_enable", [], mycobot.ARE_SERVOS_ON),
    ("get_error_information", [], mycobot.READ_ERROR),
    ("clear_error_information", [], mycobot.CLEAR_ERROR),
    ("set_fresh_mode", [1], mycobot.NEWEST_MOVE_WINS),
    ("set_reference_frame", [0], mycobot.USE_BASE_FRAME),
    ("set_end_type", [0], mycobot.USE_FLANGE),
    ("get_coords", [], mycobot.READ_POSE),
    ("send_angles", [ANGLES, 40], mycobot.move_joints(ANGLES, 40)),
    ("send_coords", [POSE, 40, 1], mycobot.move_straight(POSE, 40)),
    ("is_moving", [], mycobot.IS_MOVING),
    ("stop", [], mycobot.STOP),
    ("set_gripper_value", [30, 50], mycobot.open_gripper_to(30, 50)),
    ("is_gripper_moving", [], mycobot.IS_GRIPPER_MOVING),
    ("set_basic_output", [5, 0], mycobot.set_output(5, high=False)),
]
RELIABLE = Quirks(missed_reads=0, absurd_reads=0)


def bench_with(quirks=RELIABLE, **changes):
    return Bench("mycobot", builder=partial(MyCobotBody, quirks=quirks), **changes)


class Port:
    """Stands in for pyserial's port, so that the maker's SDK runs on simulated time."""

    def __init__(self, bench):
        self.bench, self.unread = bench, b""
        self.open = self.flush = self.isOpen = lambda: True

    def write(self, data):
        self.bench.write(bytes(data))

    def read(self, count=1):
        if not self.unread:
            self.bench.sleep(0.002)
            self.unread = self.bench.read(4096)
        data, self.unread = self.unread[:count], self.unread[count:]
        return data

    def reset_input_buffer(self):
        self.unread = b""


@pytest.fixture
def sdk():
    from pymycobot import MyCobot280

    bench = bench_with()
    with mock.patch("serial.Serial", return_value=Port(bench)), mock.patch("time.sleep"):
        return MyCobot280("port"), bench


def test_the_makers_sdk_sends_the_bytes_that_we_do(sdk):
    arm, bench = sdk
    for call, arguments, request in REQUESTS:
        getattr(arm, call)(*arguments)
        assert bench.written[-1][1] == bytes(request), call
    for pose in (
        np.random.default_rng(0).uniform((-280, -280, -70, *[-180] * 3), 180, (40, 6)).tolist()
    ):
        arm.send_coords(pose, 7, 1)
        assert bench.written[-1][1] == bytes(mycobot.move_straight(pose, 7))


def test_that_comparison_covers_every_command_that_the_driver_sends():
    bench = bench_with().holding()
    bench.arm.release(0)
    bench.finish()
    assert {data[3] for _, data in bench.written} <= {request.command for *_, request in REQUESTS}


def test_the_makers_sdk_drives_our_emulator(sdk):
    arm, bench = sdk
    assert (arm.is_controller_connected(), arm.is_power_on()) == (1, 0)
    arm.power_on()
    arm.send_angles([0, -40, -80, 30, 0, 0], 50)
    assert arm.is_moving() == 1
    bench.sleep(3)
    assert arm.get_angles() == pytest.approx([0, -40, -80, 30, 0, 0], abs=1.2)
    target = [180, 25, 153, -180, 0, -90]  # Its y is sent as 00 FA, which is also the footer.
    arm.send_coords(target, 50, 1)
    arm.set_basic_output(5, 0)
    bench.sleep(3)
    assert arm.get_coords()[:3] == pytest.approx(target[:3], abs=6)
    assert (arm.is_in_position(target, 1), arm.is_moving(), bench.machine.stance.pulling) == (
        1,
        0,
        1,
    )
    arm.send_coords([280, 280, 400, 0, 0, 0], 50, 1)
    bench.sleep(0.1)
    assert arm.get_error_information() == 32


def test_the_recorded_vectors_are_ours(shared):
    vectors = json.loads((shared / "devices/vectors/mycobot.json").read_text())["mycobot280"]
    ours = {(call, str(arguments)): bytes(request) for call, arguments, request in REQUESTS}
    common = [v for v in vectors if (v["call"], str(v["args"])) in ours]
    assert len(common) > 10
    assert all(ours[v["call"], str(v["args"])].hex(" ") == v["request"] for v in common)
    (read,) = (vector for vector in vectors if vector["call"] == "get_coords")
    received = b"\xfe\xfe\x0e" + bytes.fromhex(read["fake_reply"]) + b"\xfe\xfe\x0e\x23\x00"
    assert mycobot.pose_from(mycobot.READ_POSE.find_reply(received)) == read["sdk_decoded"]


def test_our_angles_put_the_emulated_flange_where_we_mean():
    assert pose_of(np.zeros(6)) == pytest.approx([45.6, -63.4, 412.67, -90, 0, -90], abs=0.01)
    reach = mycobot_reach(preset("mycobot", driver={"turn_deg": 45}))
    for point_mm in np.random.default_rng(0).uniform((140, -120, 10), (210, 120, 80), (30, 3)):
        x, y, z, rx, ry, rz = pose_of(np.array(reach.posture(point_mm)))
        wanted = [*point_mm + np.array([0, 0, 70]), 180, 0, reach.heading_deg(point_mm)]
        assert [x, y, z, abs(rx), ry, rz] == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rest_mm": [300, 0, 90]}, "too far"),
        ({"pump_pin": 5}, "`pump_pin` in"),
        ({"baud": 1}, "`baud`"),
    ],
)
def test_bad_settings_are_named(changes, words):
    with pytest.raises(RigError, match=words):
        mycobot_reach(preset("mycobot", driver=changes))


def test_absurd_and_missing_readings_move_nothing_amiss():
    usual = bench_with().holding()
    bench = bench_with(Quirks(False, True, missed_reads=0.2, absurd_reads=0.2)).holding()
    assert bench.run(3).point_mm == pytest.approx(bench.over("A"))
    assert bench.tool_mm == pytest.approx(usual.tool_mm, abs=0.3)
    assert bench.arm.bad_exchanges > 10


def test_a_move_with_any_byte_spoilt_is_caught_and_made_again():
    bench = bench_with().holding()
    bench.go(bench.over("B"))
    arrived_mm = bench.tool_mm
    for at in range(19):
        bench.go(bench.over("A"))
        since = len(bench.trail_mm) - 1
        bench.spoil_written = once(
            b"\x10\x25", lambda d, at=at: d[:at] + bytes([d[at] ^ 0x42]) + d[at + 1 :]
        )
        assert bench.go(bench.over("B")).point_mm == pytest.approx(bench.over("B")), at
        assert bench.tool_mm == pytest.approx(arrived_mm, abs=2.5), at
        assert bench.strayed_mm(since) < 25, at


def test_it_keeps_its_height_over_twenty_stops():
    bench = bench_with().holding()
    heights_mm = []
    for turn in range(20):
        at_mm = bench.run(0.02).point_mm
        bench.arm.go(np.add(at_mm, (0, 60 * (-1) ** turn, 0)), 100)
        bench.run(0.3)
        bench.arm.hold()
        bench.finish()
        heights_mm.append(bench.tool_mm[2])
    assert np.ptp(heights_mm) < 2.5


def test_it_rises_from_among_the_pegs_before_it_swings():
    bench = bench_with().holding()
    bench.go(bench.over("A", 15))
    low_mm, since = bench.tool_mm, len(bench.trail_mm)
    bench.homed()
    assert next(mm for mm in bench.trail_mm[since:] if np.hypot(*(mm - low_mm)[:2]) > 5)[2] > 70


def test_servos_that_let_go_lose_the_position():
    bench = bench_with().holding()
    bench.board.receive(b"\xfe\xfe\x02\x13\xfa", bench.time_s)
    assert bench.run(1.5).point_mm is None
    assert "let go" in bench.arm.start_up_effect


def test_a_base_that_is_not_set_to_pass_frames_on_is_named():
    bench = bench_with()
    bench.spoil_read = lambda data: b""
    with pytest.raises(DeviceError, match="Transponder"):
        bench.connect()


@pytest.mark.long
def test_with_its_gripper_it_is_taught_and_moves_disks(tmp_path):
    sizes = {"disk_diameters_mm": [24, 29, 34], "hole_diameter_mm": 15}
    jaws = {"kind": "jaws", "stroke_mm": 45, "length_mm": 50, "diameter_mm": None}
    board = replace(BOARD, disk_diameters_mm=(24, 29, 34))
    row = SimulatedMachine(partial(MyCobotBody, tool=GRIPPER), board)
    measured_rig = station.measured_rig

    def with_jaws(*given):
        return measured_rig(*given).changed({"tool": jaws, "puzzle": sizes})

    with (
        mock.patch.dict(MACHINES, mycobot=row),
        mock.patch.object(station, "measured_rig", with_jaws),
    ):
        rig_file = station.calibrated_rig(arm_scenario("mycobot"), tmp_path / "rig.toml")
        flight = Flight("mycobot", rig_file=rig_file).connect().get_ready()
    for source, target in [(0, 2), (0, 1), (2, 1), (0, 2)]:
        flight.move(source, target)
    assert flight.stacks == ((), (2, 1), (3,))
    assert flight.happened("collision", "dropped") == []
