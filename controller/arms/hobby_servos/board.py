"""The host's side of our Arduino firmware: the handshake, the settings, and numbered commands.

A command waits in an outbox until the board's status shows its number. Until then it may be sent
any number of times, since the board obeys each number once.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from calibration.messages import Message, sentences
from calibration.rig.hobby_servos import Servos
from controller.errors import DeviceError
from firmware_protocol import register_map as spec
from firmware_protocol.clock import Clock
from firmware_protocol.link import Link
from firmware_protocol.modbus import ModbusClient, NoReplyError, RefusedError
from firmware_protocol.register_map import Action, Refusal, Register, State, Stop

FASTEST_US_S = 2500
"""A speed limit that the board itself enforces, well above any pace."""

_BOOTLOADER_S = 2.0
_HANDSHAKE_S = 10.0
_LONGEST_SILENCE_S = 3.0
"""Long enough for a board to come back from a reset."""
_ATTEMPTS = 12
_HOLD_ATTEMPTS = 3
_SENT_AT_A_TIME = 2
_MOST_REFUSALS = 12
"""Enough for a PCA9685 that has just been set going to be timed."""
_SEQUENCES = 0x10000
_UPLOAD = Message(
    "Whoever looks after this computer must write the sketch out with `hanoi firmware`, and "
    "upload it with the Arduino IDE."
)


@dataclass(frozen=True)
class Segment:
    """One step of a move: the pulses to reach, and the time to take over it."""

    duration_ms: int
    pulses_us: Mapping[str, int]
    tool_on: bool = False


@dataclass(frozen=True)
class BoardStatus:
    """The firmware's status registers, decoded."""

    boots: int
    state: State
    stop: Stop
    last_sequence: int
    queued: int
    tool_on: bool
    pulses_us: Mapping[str, int]


class ServoBoard:
    """Talks to our Arduino firmware, and repeats each command until the board has taken it."""

    def __init__(self, link: Link, clock: Clock, servos: Servos) -> None:
        """Connects to the board and moves nothing. A board that is holding an arm goes on holding it."""
        self._client = ModbusClient(link, clock, spec.DEVICE_ID)
        self._clock = clock
        self._names = list(servos.fitted)
        self._has_pca9685 = servos.pca9685
        self._settings = _settings_words(servos)
        self._outbox: deque[list[int]] = deque()
        self._refusals = 0
        self.bad_exchanges = 0
        self.resets = 0

        self.status = self._shake_hands()
        self._sequence = self.status.last_sequence
        self._heard_s = clock.now_s()
        self._set_up = self._read(spec.SETTINGS) == self._settings
        if self.status.state is State.OFF:
            self._write_settings()  # So that the stop input counts from now on.
        elif self.status.queued or self.status.state is State.STARTING:
            self.hold()

    @property
    def powered(self) -> bool:
        """Says whether the servos are being sent pulses, under the settings in the rig."""
        return self._set_up and self.status.state in (State.READY, State.HELD)

    @property
    def busy(self) -> bool:
        return bool(self._outbox or self.status.queued) or self.status.state is State.STARTING

    @property
    def stopped(self) -> bool:
        return bool(self.status.stop) and not self._resuming

    def start(self, pulses_us: Mapping[str, int]) -> None:
        """Powers the servos. Each jumps to its pulse, from wherever it is."""
        self._take(self._status(self._read(spec.STATUS)))
        if self.status.state is not State.OFF and not self.powered:
            self.hold()
            self._post(Action.RELEASE)
            while self._outbox:
                self.poll()
        if self.status.state is State.OFF:
            self._outbox.clear()
            self._sequence = self.status.last_sequence
            self._write_settings()
            self._post(Action.RESUME)
            self._post(Action.START, Segment(0, pulses_us))

    def move(self, segments: Iterable[Segment]) -> None:
        if self.status.state is State.HELD:
            self._post(Action.RESUME)
        for segment in segments:
            self._post(Action.MOVE, segment)

    def hold(self) -> None:
        """Drops the waiting commands, and tells the board at once to stop where it is."""
        self._outbox.clear()
        self._post(Action.HOLD)
        # If none of these gets through, polls go on trying, and silence itself holds the board.
        any(self._send(self._outbox[0]) for _ in range(_HOLD_ATTEMPTS))

    def poll(self) -> None:
        """Reads the board's status, and sends the next waiting commands if its queue has room."""
        try:
            words = self._client.read(spec.STATUS)
        except (NoReplyError, RefusedError):
            self.bad_exchanges += 1
            if self._clock.now_s() - self._heard_s < _LONGEST_SILENCE_S:
                return
            words = self._read(spec.STATUS)  # It may be the host that has been away.
        self._heard_s = self._clock.now_s()
        self._take(self._status(words))
        room = spec.QUEUE_LENGTH - self.status.queued
        for command in islice(self._outbox, min(room, _SENT_AT_A_TIME) or self._holding):
            if not self._send(command):
                break

    @property
    def _holding(self) -> bool:
        return bool(self._outbox) and self._outbox[0][1] == Action.HOLD

    @property
    def _resuming(self) -> bool:
        pending = any(command[1] == Action.RESUME for command in self._outbox)
        return pending and Stop.PRESSED not in self.status.stop

    def _take(self, status: BoardStatus) -> None:
        was_reset, self.status = status.boots != self.status.boots, status
        while self._outbox and _is_done(self._outbox[0][0], status.last_sequence):
            self._outbox.popleft()
            self._refusals = 0
        halted = status.state in (State.OFF, State.HELD) and self._outbox
        if was_reset or self.stopped or (halted and self._outbox[0][1] == Action.MOVE):
            self._outbox.clear()
            self._sequence, self._refusals = status.last_sequence, 0
        self.resets += was_reset

    def _post(self, action: Action, segment: Segment | None = None) -> None:
        segment = segment or Segment(0, dict.fromkeys(self._names, 0))
        self._sequence = (self._sequence + 1) % _SEQUENCES
        targets_us = _padded([segment.pulses_us[name] for name in self._names], 0)
        self._outbox.append(
            [self._sequence, action, segment.duration_ms, *targets_us, int(segment.tool_on)]
        )

    def _send(self, command: list[int]) -> bool:
        try:
            self._client.write(spec.COMMAND.start, command)
        except NoReplyError:
            self.bad_exchanges += 1
            return False
        except RefusedError as refusal:
            # Once is no fault: the board may have been held or reset since its status was read.
            self._refusals += 1
            if self._refusals > _MOST_REFUSALS and refusal.code == Refusal.DEVICE:
                raise DeviceError(
                    Message(
                        "The Arduino cannot time the PCA9685. Join the PWM pin of its output 15 "
                        "to the Arduino's pin 2, and check that its OE pin is not held high."
                    )
                ) from None
            if self._refusals > _MOST_REFUSALS:
                raise DeviceError(
                    Message(
                        "The Arduino refuses the command `{action}` (code {code}). "
                        "Check [servos] in the rig file, and reset the board.",
                        action=Action(command[1]).name.lower(),
                        code=refusal.code,
                    )
                ) from None
            return False
        return True

    def _shake_hands(self) -> BoardStatus:
        self._clock.sleep(_BOOTLOADER_S)  # It would take any bytes for the start of an upload.
        deadline_s = self._clock.now_s() + _HANDSHAKE_S
        while self._clock.now_s() < deadline_s:
            try:
                identity, version = self._client.read(range(Register.BOOTS.address))
            except NoReplyError:
                continue
            except RefusedError:
                identity = version = 0
            if identity != spec.IDENTITY:
                raise DeviceError(
                    Message(
                        "Some other Modbus device is on that port. Choose the arm's port "
                        "(`--port`)."
                    )
                )
            if version != spec.PROTOCOL_VERSION:
                cause = Message(
                    "The Arduino speaks version {found} of the protocol, and this hanoi-arm "
                    "version {wanted}.",
                    found=version,
                    wanted=spec.PROTOCOL_VERSION,
                )
                raise DeviceError(sentences(cause, _UPLOAD))
            return self._status(self._read(spec.STATUS))
        cause = Message("The Arduino does not answer, so it may hold another sketch.")
        raise DeviceError(sentences(cause, _UPLOAD))

    def _write_settings(self) -> None:
        for _ in range(_ATTEMPTS):
            try:
                with suppress(NoReplyError):
                    self._client.write(spec.SETTINGS.start, self._settings)
            except RefusedError as refusal:
                if refusal.code == Refusal.DEVICE:
                    raise DeviceError(
                        Message(
                            "The PCA9685 does not answer. Check its wires to the Arduino's 5V, GND, "
                            "SDA and SCL, and that none of its address pads is bridged."
                        )
                    ) from None
                if refusal.code == Refusal.VALUE and self._has_pca9685:
                    cause = Message(
                        "The Arduino's sketch is too old for a PCA9685, or it lacks a pin in [servos]."
                    )
                    raise DeviceError(sentences(cause, _UPLOAD)) from None
                if refusal.code == Refusal.VALUE:
                    raise DeviceError(
                        Message(
                            "This Arduino lacks one of the pins in [servos]. An Uno or a Nano has "
                            "2 to 19, where A0 is 14. Correct the rig file."
                        )
                    ) from None
            self._set_up = self._read(spec.SETTINGS) == self._settings
            if self._set_up:
                return
        raise DeviceError(sentences(Message("The Arduino does not keep its settings."), _UPLOAD))

    def _read(self, addresses: range) -> list[int]:
        for _ in range(_ATTEMPTS):
            with suppress(NoReplyError, RefusedError):
                return self._client.read(addresses)
            self.bad_exchanges += 1
        raise DeviceError(
            Message(
                "The Arduino has stopped answering. Check its cable, and that the servos have a "
                "supply of their own."
            )
        )

    def _status(self, words: list[int]) -> BoardStatus:
        return BoardStatus(
            words[Register.BOOTS.address],
            State(words[Register.STATE.address]),
            Stop(words[Register.STOP.address]),
            words[Register.LAST_SEQUENCE.address],
            words[Register.QUEUED.address],
            bool(words[Register.TOOL_NOW.address]),
            dict(zip(self._names, words[Register.PULSE_US.address :], strict=False)),
        )


def _settings_words(servos: Servos) -> list[int]:
    fitted = servos.fitted.values()
    first_pin = spec.PCA9685_FIRST_PIN if servos.pca9685 else 0
    by_register = {
        Register.SERVO_PIN: _padded([first_pin + servo.pin for servo in fitted], spec.NO_PIN),
        Register.MIN_US: _padded([servo.limits_us[0] for servo in fitted], spec.SHORTEST_PULSE_US),
        Register.MAX_US: _padded([servo.limits_us[1] for servo in fitted], spec.LONGEST_PULSE_US),
        Register.FASTEST_US_S: [FASTEST_US_S],
        Register.POWER_PIN: [servos.power_pin or spec.NO_PIN],
        Register.TOOL_PIN: [servos.tool_pin or spec.NO_PIN],
        Register.STOP_PIN: [servos.stop_pin or spec.NO_PIN],
        Register.STOP_LEVEL: [int(servos.stop_normally_closed)],
    }
    return [word for register in Register for word in by_register.get(register, ())]


def _padded(values: list[int], filler: int) -> list[int]:
    return values + [filler] * (spec.CHANNELS - len(values))


def _is_done(sequence: int, last_sequence: int) -> bool:
    return (last_sequence - sequence) % _SEQUENCES < _SEQUENCES // 2
