"""The same tests, on the Python emulator and on the compiled sketch under simavr."""

import json
import random

import pytest
from pymodbus.framer import FramerRTU

from firmware_protocol import register_map as spec
from firmware_protocol.modbus import NoReplyError, RefusedError
from firmware_protocol.register_map import Action, Refusal, Register, State, Stop
from sim.devices.arduino import Arduino
from tests.chip import building
from tests.chip.bench import PINS, POSE_US, POWER_PIN, STOP_PIN, TOOL_PIN, Bench
from tests.chip.chip import Chip
from tests.support.long_cases import long_case

AWAY_US = [us + 400 for us in POSE_US]


@pytest.fixture(params=["emulator", "uno", long_case("mega")])
def bench(request):
    if request.param == "emulator":
        return Bench(Arduino())
    model = building.UNO if request.param == "uno" else building.MEGA
    return Bench(Chip(request.getfixturevalue("compiled")(model)))


@pytest.fixture
def ready(bench):
    bench.start()
    return bench


def framed(text):
    body = bytes.fromhex(text)
    return body + FramerRTU.compute_CRC(body).to_bytes(2)


def refusal(call, *arguments, **keywords):
    with pytest.raises(RefusedError) as refused:
        call(*arguments, **keywords)
    return refused.value.code


def on_pins(bench):
    sent_us = bench.board.pulses_us()
    return [sent_us.get(pin, 0) for pin in PINS]


def test_it_boots_limp_and_names_itself(bench):
    identity, version, _, *rest = bench.client.read(range(spec.COMMAND.stop))
    assert (identity, version) == (spec.IDENTITY, spec.PROTOCOL_VERSION)
    assert not any(rest)
    assert bench.client.read_input_registers(0).registers == [spec.IDENTITY]
    bench.set_up(POWER_PIN)
    bench.wait(0.1)
    assert (bench.board.pulses_us(), bench.board.duty(POWER_PIN)) == ({}, 0)


def test_opening_the_port_drops_the_arm_and_counts_a_boot(ready):
    boots = ready.get(Register.BOOTS)
    ready.board.port_opened(ready.now_s())
    with pytest.raises(NoReplyError):
        ready.command(Action.MOVE, 500, AWAY_US, sequence=2)
    assert ready.board.pulses_us() == {}
    ready.sleep(1.2)
    assert ready.get(Register.BOOTS) == boots + 1
    # A start that is sent again after a reset finds no settings, and so cannot jump.
    assert refusal(ready.command, Action.START, sequence=1) == Refusal.VALUE
    assert refusal(ready.command, Action.MOVE, 500, sequence=1) == Refusal.BUSY


def test_servos_wake_one_at_a_time(bench):
    bench.set_up(pins=[*PINS[:4], 0, PINS[5]])
    bench.command(Action.START)
    bench.wait(0.75)
    assert on_pins(bench) == pytest.approx([*POSE_US[:3], 0, 0, 0], abs=4)
    assert refusal(bench.command, Action.MOVE, 500) == Refusal.BUSY
    bench.wait(1.1)
    assert bench.get(Register.PULSE_US) == [*POSE_US[:4], 0, POSE_US[5]]


def test_a_gated_supply_is_chopped_for_six_seconds(bench):
    bench.set_up(POWER_PIN)
    bench.command(Action.START)
    for wait_s in (0.1, 5.8):
        bench.wait(wait_s)
        assert bench.board.duty(POWER_PIN) == pytest.approx(0.15, abs=0.04)
        assert on_pins(bench) == pytest.approx(POSE_US, abs=4)
    bench.wait(0.2)
    assert (bench.board.duty(POWER_PIN), bench.get(Register.STATE)) == (1, State.READY)
    bench.command(Action.RELEASE)
    bench.wait(0.1)
    assert (bench.board.duty(POWER_PIN), bench.board.pulses_us()) == (0, {})


def test_segments_are_joined_up_in_turn(ready):
    ready.command(Action.MOVE, 1000, AWAY_US)
    began_s = ready.now_s()
    ready.command(Action.MOVE, 500, POSE_US, tool=1)
    for at_s, out_us, tool in ((0.25, 100, 0), (0.75, 300, 0), (1.25, 200, 1), (1.6, 0, 1)):
        ready.wait(began_s + at_s - ready.now_s())
        assert on_pins(ready) == pytest.approx([us + out_us for us in POSE_US], abs=20)
        assert ready.board.duty(TOOL_PIN) == tool
    assert (ready.get(Register.PULSE_US), ready.get(Register.QUEUED)) == (POSE_US, 0)


def test_a_number_is_obeyed_once_and_none_may_be_skipped(ready):
    ready.command(Action.HOLD, sequence=0xFFFE)
    ready.command(Action.RESUME)
    for _ in range(3):
        ready.command(Action.MOVE, 5000, AWAY_US, sequence=0)
    assert ready.get(Register.QUEUED) == 1
    for sequence in (2, 0xFFFF):
        assert refusal(ready.command, Action.MOVE, 5000, sequence=sequence) == Refusal.VALUE
    for _ in range(spec.QUEUE_LENGTH - 1):
        ready.command(Action.MOVE, 5000)
    assert refusal(ready.command, Action.MOVE, 5000) == Refusal.BUSY
    assert ready.get(Register.LAST_SEQUENCE) == spec.QUEUE_LENGTH - 1


def test_a_move_past_a_limit_or_too_fast_is_refused_and_not_clamped(ready):
    for duration_ms, last_us in ((900, 2401), (900, 599), (900, 0), (159, 2400), (0, 2000)):
        targets_us = [*POSE_US[:5], last_us]
        assert refusal(ready.command, Action.MOVE, duration_ms, targets_us) == Refusal.VALUE
    assert refusal(ready.command, 9) == Refusal.VALUE
    assert refusal(ready.client.write, Register.MAX_US.address, [2500]) == Refusal.BUSY
    assert ready.get(Register.PULSE_US) == POSE_US
    ready.command(Action.MOVE, 160, [*POSE_US[:5], 2400])


def test_bad_settings_are_refused_whole(bench):
    bench.set_up()
    before = bench.client.read(spec.SETTINGS)
    for register, values in (
        (Register.SERVO_PIN, [4, 1]),
        (Register.SERVO_PIN, [70]),
        (Register.MIN_US, [700, 499]),
        (Register.MAX_US, [2501]),
        (Register.STOP_LEVEL, [2]),
    ):
        assert refusal(bench.client.write, register.address, values) == Refusal.VALUE
    assert bench.client.read(spec.SETTINGS) == before
    bench.client.write_register(Register.TOOL_PIN.address, PINS[0])
    assert refusal(bench.command, Action.START) == Refusal.VALUE


def test_silence_holds_a_move_within_half_a_second_and_keeps_the_grip(ready):
    ready.command(Action.MOVE, 4000, AWAY_US, tool=1)
    ready.sleep(0.48)
    held_us = on_pins(ready)
    ready.sleep(0.5)
    assert on_pins(ready) == pytest.approx(held_us, abs=1)
    assert held_us == pytest.approx([us + 40 for us in POSE_US], abs=4)
    assert (ready.get(Register.STATE), ready.board.duty(TOOL_PIN)) == (State.HELD, 1)
    assert refusal(ready.command, Action.MOVE, 500) == Refusal.BUSY
    ready.command(Action.RESUME)
    ready.sleep(0.6)
    assert ready.get(Register.STATE) == State.READY


def test_silence_or_a_hold_abandons_a_start(bench):
    bench.set_up(POWER_PIN)
    for abandon in (lambda: bench.sleep(0.42), lambda: bench.command(Action.HOLD)):
        bench.command(Action.START)
        abandon()
        bench.sleep(0.08)
        assert (bench.board.pulses_us(), bench.board.duty(POWER_PIN)) == ({}, 0)
        assert bench.get(Register.STATE) == State.OFF


def test_the_stop_input_freezes_the_pulses_and_latches(ready):
    ready.command(Action.MOVE, 2000, AWAY_US)
    ready.wait(0.2)
    ready.board.ground(STOP_PIN, True)
    ready.wait(0.01)
    held_us = ready.get(Register.PULSE_US)
    assert refusal(ready.command, Action.RESUME) == Refusal.BUSY
    ready.board.ground(STOP_PIN, False)
    ready.wait(0.2)
    assert (ready.get(Register.STOP), ready.get(Register.STATE)) == (Stop.LATCHED, State.HELD)
    assert on_pins(ready) == pytest.approx(held_us, abs=4)
    assert held_us[0] == pytest.approx(POSE_US[0] + 42, abs=4)
    ready.command(Action.RESUME)
    assert (ready.get(Register.STOP), ready.get(Register.STATE)) == (0, State.READY)


def test_a_cut_wire_is_a_stop_when_the_button_is_normally_closed(bench):
    bench.board.ground(STOP_PIN, True)
    bench.set_up(stop_level=1)
    bench.wait(0.02)
    assert bench.get(Register.STOP) == 0
    bench.board.ground(STOP_PIN, False)
    bench.wait(0.02)
    assert bench.get(Register.STOP) == Stop.LATCHED | Stop.PRESSED
    assert refusal(bench.command, Action.START) == Refusal.BUSY


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("01 41 0000", "01 c1 01"),
        ("01 03 0000 0000", "01 83 03"),
        ("01 03 0000 007e", "01 83 03"),
        ("01 03 0031 0002", "01 83 02"),
        ("01 04 ffff 0002", "01 84 02"),
        ("01 06 0003 0002", "01 86 02"),
        ("01 06 0029 0001", "01 86 02"),
        ("01 10 0010 0002 02 0004", "01 90 03"),
        ("01 10 0010 007b f6" + "0004" * 123, "01 90 02"),
        ("02 03 0000 0001", None),
        ("00 06 0010 0004", None),
    ],
    ids=lambda text: str(text)[:16],
)
def test_it_refuses_as_the_standard_says_and_hears_the_next_request(bench, asked, answered):
    assert bench.exchange(framed(asked)) == (framed(answered) if answered else b"")
    assert bench.get(Register.SERVO_PIN)[0] == (4 if asked.startswith("00") else 0)


def test_it_takes_the_requests_of_other_clients(bench, shared):
    vectors = json.loads((shared / "devices" / "vectors" / "modbus-rtu.json").read_text())
    for exchange in vectors["exchanges"]:
        reply = bench.exchange(bytes.fromhex(exchange["request"]))
        assert (reply[1] & 0x7F, reply) == (exchange["function"], framed(reply[:-2].hex()))
        if exchange["name"] == "exception_illegal_address":
            assert reply == bytes.fromhex(exchange["response"])


def test_split_joined_and_corrupted_requests(bench):
    rng, kept_us = random.Random(7), 0
    for _ in range(60):
        new_us = rng.randrange(500, 2500)
        sent = bytearray(good := framed(f"01 10 0016 0001 02 {new_us:04x}"))
        harm = rng.choice(["none", "joined", "flipped", "cut", "junk"])
        if harm == "joined":
            sent += good
        elif harm == "flipped":
            sent[rng.randrange(len(sent))] ^= rng.randrange(1, 256)
        elif harm == "cut":
            del sent[rng.randrange(len(sent))]
        elif harm == "junk":
            sent = rng.randbytes(rng.randrange(1, 300))
        cut = rng.randrange(len(sent))
        bench.write(bytes(sent[:cut]))
        bench.sleep(rng.uniform(0, 0.002))
        replies = bench.exchange(bytes(sent[cut:]))
        answers = {"none": 1, "joined": 2}.get(harm, 0)
        assert replies == framed("01 10 0016 0001") * answers
        kept_us = new_us if answers else kept_us
        assert bench.get(Register.MIN_US)[0] == kept_us
