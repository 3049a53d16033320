"""What the GRBL, Marlin and Dobot drivers all promise, on a bad line."""

import numpy as np
import pytest

from controller.errors import DeviceError
from tests.support.steppers import Bench

pytestmark = pytest.mark.parametrize("model", ["grbl", "marlin", "dobot"])


@pytest.mark.parametrize(("noise", "loss"), [(0.005, 0), (0, 0.25)])
def test_every_leg_is_straight_and_ends_where_it_should_on_a_bad_line(model, noise, loss):
    clean, bad = Bench(model).holding(), Bench(model).holding()
    bad.wire.noise, bad.wire.loss = noise, loss
    for peg, height_mm in [("A", 10), ("A", 70), ("C", 70), ("C", 20), ("C", 70), ("A", 70)] * 2:
        since, goal_mm = len(bad.trail_mm) - 1, bad.over(peg, height_mm)
        assert bad.go(goal_mm).point_mm == pytest.approx(goal_mm, abs=0.01)
        clean.go(goal_mm)
        assert bad.tool_mm == pytest.approx(clean.tool_mm, abs=0.05)
        assert bad.strayed_mm(since) < 0.4
    assert bad.arm.bad_exchanges > 5
    assert clean.arm.bad_exchanges == 0


@pytest.mark.parametrize("after_s", [0, 0.04, 0.1, 0.9])
def test_a_stop_at_any_moment_keeps_the_disk_and_the_position(model, after_s):
    bench = Bench(model).holding()
    start_mm, true_start_mm = bench.over("A"), bench.tool_mm
    bench.arm.go(bench.over("C"), 100)
    if after_s:
        bench.run(after_s)
    pressed_mm = bench.tool_mm
    bench.arm.hold()
    bench.run(0.4)
    stopped_mm, state = bench.tool_mm, bench.finish()
    assert bench.run(1).point_mm == pytest.approx(state.point_mm)
    assert bench.tool_mm == pytest.approx(stopped_mm)
    assert np.linalg.norm(stopped_mm - pressed_mm) < 25
    gone_mm = np.linalg.norm(stopped_mm - true_start_mm)
    assert np.linalg.norm(state.point_mm - start_mm) == pytest.approx(gone_mm, abs=0.7)
    assert bench.machine.stance.pulling
    assert not state.stop_input


def test_a_stop_while_homing_halts_it_and_leaves_it_lost(model):
    bench = Bench(model).connect()
    bench.arm.start_up()
    bench.run(2.5)
    bench.arm.hold()
    bench.sleep(0.1)
    stopped_mm = bench.tool_mm
    if model == "marlin":
        with pytest.raises(DeviceError, match="halted"):
            bench.finish()
        bench.connect()
    assert bench.finish().point_mm is None
    bench.run(2)
    assert bench.tool_mm == pytest.approx(stopped_mm, abs=0.2)
    bench.arm.start_up()
    assert bench.finish().point_mm is not None


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("greeting_lost", [False, True])
def test_a_reset_is_noticed_and_nothing_moves_until_it_is_homed(model, moving, greeting_lost):
    bench = Bench(model).holding()
    first_mm = bench.tool_mm
    if moving:
        bench.arm.go(bench.over("C"), 100)
    bench.run(0.6)
    bench.machine.set_supply(False, bench.time_s)
    bench.machine.set_supply(True, bench.time_s)
    bench.wire.loss = float(greeting_lost)
    bench.run(1.2)
    bench.wire.loss, reset_mm = 0, bench.tool_mm
    assert bench.run(4).point_mm is None
    assert bench.tool_mm == pytest.approx(reset_mm, abs=0.2)
    assert not bench.machine.stance.pulling
    assert bench.go(bench.over("C")).point_mm is None

    bench.arm.release(0)
    bench.finish()
    bench.arm.start_up()
    bench.finish()
    bench.go(bench.over("A"))
    assert bench.tool_mm == pytest.approx(first_mm, abs=0.5)


def test_homing_from_among_the_pegs_rises_before_it_sweeps(model):
    bench = Bench(model).holding()
    bench.go(bench.over("B"))
    bench.go(bench.over("B", 10))
    low_mm, since = bench.tool_mm, len(bench.trail_mm)
    bench.machine.set_supply(False, bench.time_s)
    bench.machine.set_supply(True, bench.time_s)
    bench.homed()
    left_at_mm = next(mm for mm in bench.trail_mm[since:] if np.hypot(*(mm - low_mm)[:2]) > 4)
    assert left_at_mm[2] > 65


def test_silence_is_an_error_within_seconds(model):
    bench = Bench(model).homed()
    bench.wire.set_plugged(False)
    with pytest.raises(DeviceError, match="answer"):
        bench.run(8)


def test_the_wrong_baud_is_an_error_at_connecting(model):
    bench = Bench(model)
    bench.wire.baud = 9600
    with pytest.raises(DeviceError, match="does not answer"):
        bench.connect()
    assert bench.time_s < 15


def test_a_point_out_of_reach_is_never_sent(model):
    bench = Bench(model).homed()
    written = len(bench.written)
    with pytest.raises(DeviceError, match="cannot make this move"):
        bench.go(bench.over("B", 500))
    assert len(bench.written) == written
