import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from firmware_protocol import register_map as spec
from firmware_protocol import sketch
from firmware_protocol.register_map import Action, Register
from tests.chip import building
from tests.chip.bench import PINS, POSE_US, POWER_PIN, STOP_PIN, Bench
from tests.chip.chip import CYCLES_PER_US, Chip
from tests.chip.measuring import worst_pulse_error_us
from tests.chip.playing import play_on_chip

_REMAKE = "run `python -m firmware_protocol.sketch`"


def test_the_header_and_the_docs_follow_the_map():
    assert sketch.files()["register_map.h"].decode().splitlines() == sketch.header().splitlines(), (
        _REMAKE
    )
    page = (Path(__file__).parents[2] / "docs/arms/firmware.md").read_text(encoding="utf-8")
    assert "`LAST_SEQUENCE` |" in page
    assert sketch.with_table(page) == page, _REMAKE


def test_no_two_registers_share_an_address():
    addresses = [address for register in Register for address in register.addresses]
    assert addresses == [*spec.STATUS, *spec.SETTINGS, *spec.COMMAND]


@pytest.mark.parametrize("model", [building.UNO, building.MEGA], ids=["uno", "mega"])
def test_pulses_keep_their_width_under_traffic_with_ram_to_spare(compiled, model):
    bench = Bench(Chip(compiled(model)))
    bench.start()
    worst_us, pulses = worst_pulse_error_us(bench, poses=3, seconds_each=0.7)
    assert pulses > 600
    assert worst_us < 4
    assert bench.board.untouched_ram_bytes > 2048 / 4


def test_the_soft_start_has_the_braccios_rhythm_and_spoils_no_pulse(compiled):
    bench = Bench(Chip(compiled()))
    bench.set_up(POWER_PIN)
    bench.command(Action.START)
    gate = bench.board.pins[POWER_PIN]
    for wait_s, on_us, off_us in ((1.9, 80, 450), (0.2, 75, 430)):
        bench.wait(wait_s)
        assert gate.width / CYCLES_PER_US == pytest.approx(on_us, abs=10)
        assert gate.period / CYCLES_PER_US == pytest.approx(on_us + off_us, abs=30)
    assert gate.longest / CYCLES_PER_US < 120
    for number, wanted_us in zip(PINS, POSE_US, strict=True):
        pin = bench.board.pins[number]
        widths_us = [pin.shortest / CYCLES_PER_US, pin.longest / CYCLES_PER_US]
        assert widths_us == pytest.approx([wanted_us] * 2, abs=4)


def test_a_spike_on_the_stop_input_is_no_stop(compiled):
    bench = Bench(Chip(compiled()))
    bench.start()
    for _ in range(20):
        bench.board.ground(STOP_PIN, True)
        bench.sleep(0.0005)
        bench.board.ground(STOP_PIN, False)
        bench.sleep(0.0043)
    assert bench.get(Register.STOP) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pty")
def test_mbpoll_reads_and_writes_it(compiled, system_tool):
    from sim.serving.serial_port import PtyEnd

    bench, port = Bench(Chip(compiled())), PtyEnd()

    def mbpoll(options, *values):
        line = f"-m rtu -b {spec.BAUD} -P none -a 1 -0 -1 -o 10 {options}".split()
        with subprocess.Popen(
            [system_tool("mbpoll"), *line, port.name, *map(str, values)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={**os.environ, "LC_ALL": "C"},
        ) as program:
            deadline_s = time.monotonic() + 30
            while program.poll() is None and time.monotonic() < deadline_s:
                if request := port.receive(0.01):
                    port.send(bench.exchange(request))
            program.kill()
            return program.stdout.read()

    def read(options):
        return [int(value) for value in re.findall(r"\[\d+\]:\s+(\d+)", mbpoll(options))]

    try:
        assert read("-t 3 -r 0 -c 2") == [spec.IDENTITY, spec.PROTOCOL_VERSION]
        for register, value in (
            (Register.SERVO_PIN, 9),
            (Register.MIN_US, 900),
            (Register.MAX_US, 2100),
        ):
            assert "Written 1" in mbpoll(f"-t 4 -r {register.address}", value)
        assert "Illegal data value" in mbpoll("-t 4 -r 40", 1, Action.START, 0, 2200, *[0] * 6)
        assert "Written 10" in mbpoll("-t 4 -r 40", 1, Action.START, 0, 1234, *[0] * 6)
        assert read("-t 4 -r 8 -c 2") == [1234, 0]
        assert bench.board.pulses_us() == pytest.approx({9: 1234}, abs=4)
    finally:
        port.close()


@pytest.mark.long
def test_it_plays_a_whole_game(compiled, tmp_path):
    game, chip = play_on_chip(compiled(), tmp_path, "al5d", disks=2)
    assert game.world.machine.emulator is chip
    assert game.summary["solved"]
    assert [event["to"] for event in game.happened("seated")] == ["B", "C", "C"]
    assert not game.happened("collision")
    assert chip.untouched_ram_bytes > 2048 / 4
