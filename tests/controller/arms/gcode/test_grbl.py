from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import pytest

from controller.control.interlock import StoppedError
from controller.control.loop import PositionLostError
from controller.errors import DeviceError
from sim.bodies.gantry import router
from sim.devices.fluidnc import FluidNc
from sim.devices.grbl import Grbl
from sim.machines import MACHINES
from tests.support.arms import Flight, arm_scenario, rig_for
from tests.support.games import Game
from tests.support.live_show import perfect_vision
from tests.support.steppers import Bench, once


def with_settings(settings, **changes):
    bench = Bench("grbl", **changes)
    bench.board.settings.update(settings)
    return bench


def jogs(bench):
    return [line for line in bench.board.executed if line.startswith("$J")]


def test_it_is_quiet_through_the_bootloader_never_unlocks_and_rations_its_reports():
    bench = Bench("grbl").holding()
    for step in range(12):
        bench.go(bench.over("A", 70 + step / 5))
    assert bench.written[0][0] >= 1
    assert not any(b"$X" in data or b"\r" in data for _, data in bench.written)
    asked_s = [time_s for time_s, data in bench.written if data == b"?"]
    assert min(np.subtract(asked_s[5:], asked_s[:-5])) >= 1


def test_a_board_that_does_not_restart_keeps_its_disk_when_the_port_is_opened_again():
    bench = Bench("grbl").holding()
    bench.board.resets_on_open = False
    assert bench.connect().run(1).point_mm is None
    assert bench.machine.stance.pulling
    bench.arm.release(0)
    bench.finish()
    assert not bench.machine.stance.pulling


def test_a_blank_boards_first_words_do_not_confuse_it():
    bench = Bench("grbl")
    bench.spoil_read = once(b"Grbl", lambda data: b"error:7\r\n$22=0\r\n" + data + b">:error:7\r\n")
    assert bench.homed().arm.warnings == []


@pytest.mark.parametrize("settings", [{10: 0}, {10: 2}, {10: 3}, {13: 1}])
def test_work_positions_and_inches_are_understood(settings):
    usual, odd = Bench("grbl").holding(), with_settings(settings).holding()
    assert odd.tool_mm == pytest.approx(usual.tool_mm, abs=0.02)


@pytest.mark.parametrize(
    ("settings", "advice"), [({22: 0}, r"\$22=1"), ({32: 1}, r"\$32=0"), ({110: 0}, "a zero")]
)
def test_settings_that_it_cannot_play_with_are_refused(settings, advice):
    with pytest.raises(DeviceError, match=advice):
        with_settings(settings, gcode={"grip": "M3 S1000", "release": "M5"}).connect()


def test_motors_that_let_go_and_no_soft_limits_are_warned_of():
    first, second = with_settings({1: 25, 20: 0}).connect().arm.warnings
    assert "$1=255" in first
    assert "$20=1" in second


def test_an_old_grbl_is_refused():
    bench = Bench("grbl")
    bench.spoil_read = once(b"Grbl", lambda data: data.replace(b"1.1h", b"0.9j"))
    with pytest.raises(DeviceError, match="older than"):
        bench.connect()


def test_no_byte_lost_from_a_leg_sends_the_head_astray_or_makes_it_run_twice():
    bench = Bench("grbl").holding()
    for at in range(16):
        for line, height_mm in [(b"G92", 12), (b"$J", 70)]:
            since, before = len(bench.trail_mm) - 1, len(jogs(bench))
            bench.spoil_written = once(line, lambda data, at=at: data[:at] + data[at + 1 :])
            state = bench.go(bench.over("A", height_mm))
            assert state.point_mm == pytest.approx(bench.over("A", height_mm))
            assert bench.strayed_mm(since) < 0.3
            assert line == b"$J" or len(jogs(bench)) == before + 1


@pytest.mark.parametrize("spoilt", [b"", b"G90", b"G91", b"F92"])
def test_a_legs_end_that_arrives_as_a_move_is_refused(spoilt):
    bench = Bench("grbl").holding()
    since = len(bench.trail_mm) - 1
    bench.spoil_written = once(b"G92", lambda data: data.replace(b"G92", spoilt))
    assert bench.go(bench.over("C")).point_mm == pytest.approx(bench.over("C"))
    assert bench.strayed_mm(since) < 0.3


def test_a_lost_ok_repeats_neither_a_jog_nor_a_tool_command():
    bench = Bench("grbl").homed()
    bench.spoil_read = lambda data: b"" if data == b"ok\r\n" else data
    bench.go(bench.over("A"))
    bench.arm.grip(0)
    bench.finish()
    assert (len(jogs(bench)), bench.board.executed.count("M8")) == (1, 1)


def test_a_tool_command_that_arrives_as_another_is_put_right():
    bench = Bench("grbl", gcode={"grip": "M3 S1000", "release": "M5"}).homed()
    bench.spoil_written = once(b"M3", lambda data: b"M3S000\n")
    bench.arm.grip(0)
    bench.finish()
    assert bench.machine.stance.pulling


def test_an_idle_report_that_comes_too_early_is_not_taken_for_arrival():
    bench = Bench("grbl").holding()
    bench.spoil_read = once(b"<Jog", lambda data: data.replace(b"<Jog", b"<Idle"))
    state = bench.go(bench.over("C"))
    assert (state.point_mm, state.stop_input) == (pytest.approx(bench.over("C")), False)
    assert bench.board.stepping.counted_mm == pytest.approx(bench.over("C"), abs=0.02)


def test_a_false_limit_alarm_loses_the_position_and_names_the_wires():
    bench = Bench("grbl").holding()
    bench.arm.go(bench.over("C"), 100)
    bench.run(0.5)
    bench.board.trip_limit()
    assert bench.finish().point_mm is None
    assert "filter the switches' wires" in bench.arm.start_up_effect
    assert bench.run(8).point_mm is None
    bench.arm.start_up()
    assert bench.finish().point_mm is not None


def test_the_ok_after_failed_homing_is_not_believed():
    bench = Bench("grbl").connect()
    bench.machine.to_switch_mm = lambda axis: 5.0
    bench.arm.start_up()
    with pytest.raises(DeviceError, match="found no switch"):
        bench.finish()


def test_a_lost_homing_command_is_not_taken_for_homing():
    bench = Bench("grbl").connect()
    bench.board.receive(b"$X\n", bench.time_s)
    bench.spoil_written = once(b"$H")
    bench.arm.start_up()
    assert bench.finish().point_mm == pytest.approx((-2, -2, -2))
    assert bench.board.executed.count("$H") == 1


@pytest.mark.parametrize("moving", [False, True])
def test_the_machines_hold_button_is_reported_and_the_leg_is_not_resumed(moving):
    bench = Bench("grbl").holding()
    if moving:
        bench.arm.go(bench.over("C"), 100)
    bench.run(0.6)
    bench.board.receive(b"!", bench.time_s)
    state = bench.run(3)
    assert (state.stop_input, state.busy) == (True, False)
    assert np.linalg.norm(state.point_mm - bench.over("C")) > 50
    state = bench.go(bench.over("C"))
    assert (state.point_mm, state.stop_input) == (pytest.approx(bench.over("C")), False)


def test_the_door_state_drops_the_disk_and_so_loses_the_position():
    bench = Bench("grbl").holding()
    bench.board.receive(b"\x84", bench.time_s)
    assert bench.run(1).point_mm is None


def test_a_box_larger_than_the_machines_travel_is_named():
    bench = Bench("grbl", gcode={"low_mm": [-400, -198, -108]}).homed()
    with pytest.raises(DeviceError, match=r"X-350.*beyond its travel"):
        bench.go((-350, -50, -10))


def press(bench, pin):
    bench.board.set_button(pin, True)
    bench.run(0.2)
    bench.board.set_button(pin, False)


@pytest.mark.parametrize("firmware", [Grbl, FluidNc])
@pytest.mark.parametrize("doing", ["homing", "moving", "nothing"])
def test_the_button_on_the_abort_pin_stops_it_and_is_reported(firmware, doing):
    bench = Bench("grbl", builder=partial(router, firmware=firmware)).holding()
    if doing == "homing":
        bench.arm.start_up()
    elif doing == "moving":
        bench.arm.go(bench.over("C"), 100)
    bench.run(1)
    pressed_mm = bench.tool_mm
    press(bench, "R")
    state = bench.run(3)
    assert (state.stop_input, state.point_mm, state.busy) == (True, None, False)
    assert np.linalg.norm(bench.tool_mm - pressed_mm) < 1
    bench.arm.start_up()
    state = bench.finish()
    assert (state.stop_input, state.point_mm is None) == (False, False)


def test_a_power_cut_is_not_taken_for_the_button():
    bench = Bench("grbl").holding()
    bench.board.power(True, bench.time_s)
    state = bench.run(4)
    assert (state.stop_input, state.point_mm) == (False, None)


def test_a_hold_button_that_homing_ignored_is_reported_if_it_is_still_down():
    bench = Bench("grbl").connect()
    bench.arm.start_up()
    bench.run(1)
    bench.board.set_button("H", True)
    assert bench.finish().stop_input


@pytest.mark.parametrize("pin", "HR")
def test_either_button_latches_the_stop_and_the_arm_plays_on_once_that_is_cleared(pin):
    flight = Flight("grbl").connect().get_ready()
    board = flight.world.machine.emulator
    start_s = flight.world.time_s
    flight.when(lambda: flight.world.time_s > start_s + 1, lambda: board.set_button(pin, True))
    with pytest.raises((StoppedError, PositionLostError)):
        flight.move(0, 2)
    assert flight.station.stop.pressed
    board.set_button(pin, False)
    for _ in range(100):
        flight.loop.tick_while_stopped()
    flight.station.stop.clear()
    flight.get_ready().mover.park()
    flight.move(0, 2)
    assert flight.stacks == ((3, 2), (), (1,))


def fluidnc(resets_on_open=False):
    bench = Bench("grbl", builder=partial(router, firmware=FluidNc))
    bench.board.resets_on_open = resets_on_open
    return bench


@pytest.mark.parametrize("resets_on_open", [False, True])
def test_fluidnc_is_homed_and_moved_whether_or_not_it_greets(resets_on_open):
    bench = fluidnc(resets_on_open).holding()
    assert bench.arm.warnings == []
    assert bench.machine.stance.pulling
    assert bench.go(bench.over("C")).point_mm == pytest.approx(bench.over("C"))


def test_fluidncs_word_that_it_is_unhomed_is_no_failure_of_homing():
    bench = fluidnc().connect()
    bench.arm.start_up()
    bench.run(0.02)
    bench.spoil_read = once(b"<", lambda data: b"ALARM:14\r\n" + data)
    assert bench.finish().point_mm is not None


def test_fluidnc_is_advised_in_the_words_of_its_configuration_file():
    bench = fluidnc()
    bench.board.settings.update({1: 25, 20: 0})
    first, second = bench.connect().arm.warnings
    assert ("idle_ms: 255" in first, "soft_limits: true" in second) == (True, True)
    bench.board.settings[22] = 0
    with pytest.raises(DeviceError, match="`homing`"):
        bench.connect()


def test_fluidnc_plays_a_game():
    row = replace(MACHINES["grbl"], build=partial(router, firmware=FluidNc))
    rig_file = rig_for("grbl")
    with mock.patch.dict(MACHINES, grbl=row):
        game = Game(arm_scenario("grbl", attendant=True), rig_file)
        with perfect_vision(game.world, disks=3):
            game.play()
    assert isinstance(game.world.machine.emulator, FluidNc)
    assert (game.error, len(game.happened("seated"))) == (None, 7)
