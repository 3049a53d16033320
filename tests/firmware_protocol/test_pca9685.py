"""Servos on a PCA9685: the same tests on the Python emulator and on the sketch under simavr."""

import pytest

from firmware_protocol.modbus import RefusedError
from firmware_protocol.register_map import PCA9685_FIRST_PIN, Action, Refusal, Register, State
from sim.devices.arduino import Arduino
from sim.devices.pca9685 import Pca9685
from tests.chip import building
from tests.chip.bench import POSE_US, STOP_PIN, Bench
from tests.chip.chip import Chip
from tests.chip.playing import play_on_chip
from tests.support.long_cases import long_case

PINS = [PCA9685_FIRST_PIN + output for output in (1, 2, 3, 4, 14, 0)]
AWAY_US = [us + 400 for us in POSE_US]
HALF_A_COUNT_US = 3.2


@pytest.fixture(params=["emulator", "uno", long_case("mega")])
def bench(request):
    if request.param == "emulator":
        board = Arduino()
    else:
        model = building.UNO if request.param == "uno" else building.MEGA
        board = Chip(request.getfixturevalue("compiled")(model))
    board.attach(Pca9685(26.5))
    return Bench(board)


def start(bench):
    bench.set_up(pins=PINS)
    bench.wait(0.15)
    bench.command(Action.START)
    bench.wait(1.85)
    assert bench.get(Register.STATE) == State.READY


def on_outputs(bench):
    return [bench.board.pulses_us().get(pin, 0) for pin in PINS]


@pytest.mark.parametrize("oscillator_mhz", [23, 27])
def test_pulses_are_true_microseconds_however_far_out_the_oscillator_is(bench, oscillator_mhz):
    bench.board.pca9685.oscillator_mhz = oscillator_mhz
    start(bench)
    assert on_outputs(bench) == pytest.approx(POSE_US, abs=HALF_A_COUNT_US)
    bench.command(Action.MOVE, 300, AWAY_US)
    bench.wait(0.4)
    assert on_outputs(bench) == pytest.approx(AWAY_US, abs=HALF_A_COUNT_US)
    bench.command(Action.RELEASE)
    bench.wait(0.05)
    assert bench.board.pulses_us() == {}


@pytest.mark.parametrize("cause", ["stop", "silence"])
def test_the_stop_and_the_watchdog_freeze_its_pulses(bench, cause):
    start(bench)
    bench.command(Action.MOVE, 2000, AWAY_US)
    bench.sleep(0.1)
    bench.board.ground(STOP_PIN, cause == "stop")
    bench.sleep(0.02 if cause == "stop" else 0.33)
    frozen_us = on_outputs(bench)
    bench.sleep(1)
    assert bench.get(Register.STATE) == State.HELD
    assert on_outputs(bench) == frozen_us
    assert 10 < frozen_us[0] - POSE_US[0] < (30 if cause == "stop" else 90)


def test_it_holds_through_a_reset_of_the_arduino_until_the_settings_are_written(bench):
    start(bench)
    bench.board.port_opened(bench.now_s())
    bench.sleep(1.3)
    assert on_outputs(bench) == pytest.approx(POSE_US, abs=HALF_A_COUNT_US)
    bench.set_up(pins=PINS)
    assert bench.board.pulses_us() == {}


@pytest.mark.parametrize("mishap", ["reset", "on_bus", "timing_wire_fitted"])
def test_a_chip_that_is_lost_in_mid_move_switches_the_board_off_and_can_be_started_again(
    bench, mishap
):
    chip = bench.board.pca9685
    start(bench)
    bench.command(Action.MOVE, 2000, AWAY_US)
    chip.reset() if mishap == "reset" else setattr(chip, mishap, False)
    bench.wait(0.3)
    assert bench.get(Register.STATE) == State.OFF
    chip.on_bus = chip.timing_wire_fitted = True
    start(bench)
    assert on_outputs(bench) == pytest.approx(POSE_US, abs=HALF_A_COUNT_US)


@pytest.mark.parametrize("wire", ["on_bus", "timing_wire_fitted"])
def test_with_a_wire_missing_no_pulse_is_sent(bench, wire):
    setattr(bench.board.pca9685, wire, False)
    with pytest.raises(RefusedError) as refused:
        start(bench)
    assert (refused.value.code, bench.board.pulses_us()) == (Refusal.DEVICE, {})


@pytest.mark.long
def test_the_compiled_sketch_plays_a_game_through_it(compiled, tmp_path):
    game, chip = play_on_chip(compiled(), tmp_path, "pca9685", disks=3, start=((1,), (), (3, 2)))
    assert game.world.machine.emulator is chip
    assert [event["to"] for event in game.happened("seated")] == ["C"]
    assert (game.summary["solved"], game.happened("collision")) == (True, [])
    assert chip.untouched_ram_bytes > 2048 / 4
