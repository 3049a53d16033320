"""Emulates what our sketch does behind its registers, between one reset and the next."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from firmware_protocol import register_map as spec
from firmware_protocol.register_map import NO_PIN, Action, Refusal, Register, State, Stop
from sim.devices.modbus_server import RefusalError
from sim.devices.pca9685 import Pca9685

_UNO_PINS = range(2, 20)
_PCA9685_PINS = range(spec.PCA9685_FIRST_PIN, spec.PCA9685_FIRST_PIN + spec.PCA9685_TIMING_OUTPUT)
_PCA9685_SET_UP = ("00 30", "fa 00 00 00 10", "fe 79", "00 20", "42 00 00 00 04")
"""Sleep, all off, 50 Hz, wake, and a pulse on the timing output."""
_TIMING_S = 0.06
_SOFT_START_DUTY = 0.15
_PIN_REGISTERS = (Register.SERVO_PIN, Register.POWER_PIN, Register.TOOL_PIN, Register.STOP_PIN)


@dataclass(frozen=True)
class _Segment:
    duration_s: float
    targets_us: list[int]
    tool: int


class ServoSketch:
    """The sketch's state, its queue of segments and its registers."""

    def __init__(self, boots: int, grounded: set[int], pca9685: Pca9685 | None) -> None:
        """Starts the sketch.

        `grounded` holds the pins that a switch is pulling low at the moment.
        """
        self.pca9685 = pca9685
        self._timed_from_s = float("inf")
        self._passed_on_us = [0] * spec.CHANNELS
        self._boots = boots
        self._grounded = grounded
        self._written = [0] * spec.COMMAND.stop
        self._state = State.OFF
        self._stop = Stop(0)
        self._last_sequence = 0
        self._tool = 0
        self._pulses_us = [0] * spec.CHANNELS
        self._from_us = self._pulses_us
        """The pulses to start with, or those that the running segment began at."""
        self._queue: deque[_Segment] = deque()
        self._now_s = self._since_s = self._asked_s = 0.0

    def pulses_us(self) -> dict[int, float]:
        """Gives the pulses on the board's own pins."""
        pins_us = zip(self._get(Register.SERVO_PIN), self._pulses_us, strict=True)
        return {pin: us for pin, us in pins_us if us and pin not in _PCA9685_PINS}

    def duty(self, pin: int) -> float:
        """Gives the share of the time that an output is high."""
        if [pin] == self._get(Register.TOOL_PIN):
            return self._tool
        if [pin] != self._get(Register.POWER_PIN) or self._state is State.OFF:
            return 0.0
        return _SOFT_START_DUTY if self._state is State.STARTING else 1.0

    def run_until(self, time_s: float) -> None:
        """Plays the queue up to that time, and holds if the host is silent or the stop is pressed."""
        silent_s = self._asked_s + spec.SILENCE_MS / 1000
        if time_s > silent_s and (self._queue or self._state is State.STARTING):
            self._advance(silent_s)
            if self._queue or self._state is State.STARTING:
                self._hold()
        self._advance(time_s)
        self._watch_stop()
        if self._uses_pca9685:
            self._pass_on_pulses()

    def read(self, address: int, count: int) -> list[int]:
        self._asked_s = self._now_s
        if address + count > spec.COMMAND.stop:
            raise RefusalError(Refusal.ADDRESS)
        table = self._written.copy()
        for register, value in (
            (Register.IDENTITY, spec.IDENTITY),
            (Register.VERSION, spec.PROTOCOL_VERSION),
            (Register.BOOTS, self._boots),
            (Register.STATE, self._state),
            (Register.STOP, self._stop),
            (Register.LAST_SEQUENCE, self._last_sequence),
            (Register.QUEUED, len(self._queue)),
            (Register.TOOL_NOW, self._tool),
        ):
            table[register.address] = value
        table[Register.PULSE_US.address : Register.PULSE_US.addresses.stop] = self._pulses_us
        return table[address : address + count]

    def write(self, address: int, values: Sequence[int]) -> None:
        self._asked_s = self._now_s
        addresses = range(address, address + len(values))
        if addresses == spec.COMMAND:
            self._command(dict(zip(addresses, values, strict=True)))
        elif address in spec.SETTINGS and addresses[-1] in spec.SETTINGS:
            _need(self._state is State.OFF, Refusal.BUSY)
            _need(all(map(_is_allowed, addresses, values)), Refusal.VALUE)
            pins = [
                v
                for a, v in zip(addresses, values, strict=True)
                if a in Register.SERVO_PIN.addresses
            ]
            _need(not set(pins) & set(_PCA9685_PINS) or self._begin_pca9685(), Refusal.DEVICE)
        else:
            raise RefusalError(Refusal.ADDRESS)
        self._written[address : addresses.stop] = values

    def _command(self, words: dict[int, int]) -> None:
        sequence, action = words[Register.SEQUENCE.address], words[Register.ACTION.address]
        if action != Action.HOLD:
            if sequence == self._last_sequence:
                return
            _need(sequence == (self._last_sequence + 1) % 0x10000, Refusal.VALUE)
        targets_us = [
            0 if pin == NO_PIN else words[address]
            for pin, address in zip(
                self._get(Register.SERVO_PIN), Register.TARGET_US.addresses, strict=True
            )
        ]
        match action:
            case Action.START:
                self._start(targets_us)
            case Action.MOVE:
                duration_ms, tool = (
                    words[Register.DURATION_MS.address],
                    words[Register.TOOL.address],
                )
                self._move(duration_ms, targets_us, tool)
            case Action.HOLD:
                self._hold()
            case Action.RESUME:
                _need(Stop.PRESSED not in self._stop, Refusal.BUSY)
                self._stop = Stop(0)
                if self._state is State.HELD:
                    self._state = State.READY
            case Action.RELEASE:
                self._release()
            case _:
                raise RefusalError(Refusal.VALUE)
        self._last_sequence = sequence

    def _start(self, targets_us: list[int]) -> None:
        _need(self._state is State.OFF and not self._stop, Refusal.BUSY)
        pins = [pin for register in _PIN_REGISTERS for pin in self._get(register) if pin != NO_PIN]
        _need(any(targets_us) and len(set(pins)) == len(pins), Refusal.VALUE)
        self._check_limits(targets_us)
        _need(not self._uses_pca9685 or self._pca9685_is_timed, Refusal.DEVICE)
        self._state, self._since_s, self._from_us = State.STARTING, self._now_s, targets_us
        self._advance(self._now_s)

    def _move(self, duration_ms: int, targets_us: list[int], tool: int) -> None:
        _need(self._state is State.READY and len(self._queue) < spec.QUEUE_LENGTH, Refusal.BUSY)
        self._check_limits(targets_us)
        before_us = self._queue[-1].targets_us if self._queue else self._pulses_us
        furthest_us = max(abs(to - was) for to, was in zip(targets_us, before_us, strict=True))
        in_time = furthest_us * 1000 <= self._get(Register.FASTEST_US_S)[0] * duration_ms
        _need(duration_ms > 0 and in_time, Refusal.VALUE)
        if not self._queue:
            self._since_s, self._from_us = self._now_s, self._pulses_us
        self._queue.append(_Segment(duration_ms / 1000, targets_us, min(tool, 1)))
        self._advance(self._now_s)

    def _check_limits(self, targets_us: list[int]) -> None:
        columns = map(self._get, (Register.SERVO_PIN, Register.MIN_US, Register.MAX_US))
        for target_us, pin, low_us, high_us in zip(targets_us, *columns, strict=True):
            _need(pin == NO_PIN or 0 < low_us <= target_us <= high_us, Refusal.VALUE)

    def _hold(self) -> None:
        self._queue.clear()
        if self._state is State.STARTING:
            self._release()  # Its first pulses are a jump, which only stopping them can halt.
        elif self._state is State.READY:
            self._state = State.HELD

    def _release(self) -> None:
        self._queue.clear()
        self._state, self._tool, self._pulses_us = State.OFF, 0, [0] * spec.CHANNELS

    def _advance(self, time_s: float) -> None:
        self._now_s = time_s
        if self._state is State.STARTING:
            self._soft_start((time_s - self._since_s) * 1000)
        while self._queue:
            segment = self._queue[0]
            self._tool = segment.tool
            share = (time_s - self._since_s) / segment.duration_s
            if share < 1:
                self._pulses_us = [
                    was + int((to - was) * share)
                    for was, to in zip(self._from_us, segment.targets_us, strict=True)
                ]
                break
            self._pulses_us = self._from_us = self._queue.popleft().targets_us
            self._since_s += segment.duration_s

    def _soft_start(self, elapsed_ms: float) -> None:
        gated = self._get(Register.POWER_PIN) != [NO_PIN]
        self._pulses_us = [
            us if gated or elapsed_ms >= channel * spec.STAGGER_MS else 0
            for channel, us in enumerate(self._from_us)
        ]
        if elapsed_ms >= (spec.SOFT_START_MS if gated else spec.CHANNELS * spec.STAGGER_MS):
            self._state = State.READY

    def _watch_stop(self) -> None:
        pin = self._written[Register.STOP_PIN.address]
        level = pin not in self._grounded
        if pin != NO_PIN and level == self._written[Register.STOP_LEVEL.address]:
            self._stop = Stop.LATCHED | Stop.PRESSED
            self._hold()
        elif self._stop:
            self._stop = Stop.LATCHED

    @property
    def _uses_pca9685(self) -> bool:
        return any(pin in _PCA9685_PINS for pin in self._get(Register.SERVO_PIN))

    @property
    def _pca9685_is_timed(self) -> bool:
        chip = self.pca9685
        is_heard = chip and chip.timing_wire_fitted and chip.pulse_us(spec.PCA9685_TIMING_OUTPUT)
        return bool(is_heard) and self._now_s >= self._timed_from_s

    def _begin_pca9685(self) -> bool:
        if self._pca9685_is_timed:
            return True
        self._timed_from_s, self._passed_on_us = self._now_s + _TIMING_S, [0] * spec.CHANNELS
        chip = self.pca9685
        return chip is not None and all(chip.write(bytes.fromhex(text)) for text in _PCA9685_SET_UP)

    def _pass_on_pulses(self) -> None:
        if not self._pca9685_is_timed:
            self._release()
        for channel, pin in enumerate(self._get(Register.SERVO_PIN)):
            chip, us = self.pca9685, self._pulses_us[channel]
            if chip and pin in _PCA9685_PINS and us != self._passed_on_us[channel]:
                off = round(us * 4096 / chip.period_us) if us else 0x1000
                address = 6 + 4 * (pin - spec.PCA9685_FIRST_PIN)
                if chip.write(bytes([address, 0, 0, off % 256, off // 256])):
                    self._passed_on_us[channel] = us
                else:
                    self._timed_from_s = float("inf")

    def _get(self, register: Register) -> list[int]:
        return self._written[register.address : register.address + register.count]


def _is_allowed(address: int, value: int) -> bool:
    if address in Register.SERVO_PIN.addresses and value in _PCA9685_PINS:
        return True
    if any(address in register.addresses for register in _PIN_REGISTERS):
        return value == NO_PIN or value in _UNO_PINS
    if address in Register.MIN_US.addresses or address in Register.MAX_US.addresses:
        return spec.SHORTEST_PULSE_US <= value <= spec.LONGEST_PULSE_US
    return address != Register.STOP_LEVEL.address or value <= 1


def _need(condition: bool, refusal: Refusal) -> None:
    if not condition:
        raise RefusalError(refusal)
