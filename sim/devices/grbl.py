"""Emulates GRBL 1.1h on an Uno, with a tool on its coolant or spindle pin.

Arcs and probing are left out.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from sim.devices.gcode_board import GcodeBoard
from sim.devices.grbl_interpreter import Interpreter, Order
from sim.devices.grbl_reports import DEFAULT_SETTINGS, Reporter, listed
from sim.devices.grbl_words import Refusal, number_at, read_words, tidied
from sim.devices.stepping import Slides

_RECEIVE_BYTES, _LINE_LETTERS, _PLANNED_MOVES = 128, 79, 15
_PREPARED_S = 0.045
"""Steps that are already worked out run on unchanged after a hold."""
_ALARM_PAUSE_S = 0.5
_RESET, _DOOR, _CANCEL_JOG = 0x18, 0x84, 0x85
_LINE_END = re.compile(rb"[\r\n]")


class Grbl(GcodeBoard):
    """The `Emulator` for a board that runs GRBL."""

    _NEWLINE = "\r\n"
    _GREETING: tuple[str, ...] = ("", "Grbl 1.1h ['$' for help]")
    _LOCKED = "[MSG:'$H'|'$X' to unlock]"

    def __init__(
        self,
        slides: Slides,
        settings: Mapping[int, float] | None = None,
        *,
        stored_offset_mm: Sequence[float] = (0.0, 0.0, 0.0),
    ) -> None:
        """Makes a board, whose EEPROM is blank if no `settings` are given.

        The offset is a G54 that some other job left.
        """
        super().__init__(slides)
        self.settings = DEFAULT_SETTINGS | dict(settings or {})
        self._blank = settings is None
        self._stored_offset_mm = stored_offset_mm
        self._pressed: set[str] = set()
        self._forget()

    @property
    def tool_on(self) -> bool:
        spindle = self._gcode.modes["spindle"] != "M5" and self._gcode.spindle_rpm > 0
        # In laser mode the spindle's pin is live only during a G1.
        return self._gcode.modes["coolant"] == "M8" or (spindle and not self.settings[32])

    @property
    def motors_on(self) -> bool:
        return self._listening and (self.settings[1] == 255 or self.stepping.planned > 0)

    def trip_limit(self) -> None:
        """Closes a limit switch, as a carriage does, or as noise from a switching load seems to."""
        if self.settings[21] and self._listening and self._mode not in ("Alarm", "Home"):
            self._program = self._critical(1)

    def set_button(self, pin: str, down: bool) -> None:
        """Works the button on the hold pin, "H", or on the abort pin, "R". Only the press acts."""
        self._pressed = self._pressed | {pin} if down else self._pressed - {pin}
        if down:
            self.receive(b"!" if pin == "H" else bytes([_RESET]), self.time_s)

    def _forget(self) -> None:
        self._mode = "Alarm" if self.settings[22] else "Idle"
        self._gcode = Interpreter(self._stored_offset_mm)
        self._reporter = Reporter(self.settings)
        self._unread = bytearray()
        self._suspended = ""
        self._brake_in_s = math.inf
        self._owes_ok = self._deaf = False

    def _hear(self, data: bytes) -> None:
        for byte in data:
            if byte == _RESET:
                self._program = self._reset()
                next(self._program)
            elif byte == _DOOR and self._mode == "Home":
                self._say("ALARM:7")
                self._mode, self._program = "Alarm", self._restart(_ALARM_PAUSE_S)
                next(self._program)
            elif byte in b"?!~" or byte > 127:
                if self._heeds(byte):
                    self._at_once(byte)
            elif len(self._unread) < _RECEIVE_BYTES:
                self._unread.append(byte)
                if byte in b"\r\n":
                    self.run_to(self.time_s)

    def _heeds(self, byte: int) -> bool:
        """Says whether it acts on a real-time byte now.

        While it homes it heeds nothing but a reset and the door, not even a hold.
        """
        return not self._deaf

    def _listed_settings(self) -> list[str]:
        return listed(self.settings)

    def _at_once(self, byte: int) -> None:
        state = self._state()
        if byte == ord("?"):
            pins, unread = "".join(sorted(self._pressed)), len(self._unread)
            self._say(self._reporter.status(state, self.stepping, self._gcode, unread, pins))
        elif byte == ord("~") and state in ("Hold:0", "Door:0"):
            self._suspended, self._brake_in_s = "", math.inf
        elif byte in (ord("!"), _CANCEL_JOG) and state == "Jog":
            self._suspend("Jog")
        elif byte == ord("!") and state in ("Idle", "Run"):
            self._suspend("Hold")
        elif byte == _DOOR and state != "Alarm":
            self._say("[MSG:Check Door]")
            self._gcode.outputs_off()
            self._suspend("Door")

    def _suspend(self, why: str) -> None:
        self._suspended, self._brake_in_s = why, min(self._brake_in_s, _PREPARED_S)

    def _state(self) -> str:
        if self._suspended in ("Hold", "Door"):
            return f"{self._suspended}:{int(self.stepping.speed_mm_s > 0)}"
        return "Run" if self._mode == "Idle" and self.stepping.planned else self._mode

    def _pass(self, duration_s: float) -> None:
        free_s = min(duration_s, self._brake_in_s)
        self.stepping.braking = False
        self.stepping.advance(free_s)
        self._brake_in_s -= free_s
        if self._brake_in_s <= 0:
            self.stepping.braking = True
            self.stepping.advance(duration_s - free_s)
        if self._suspended == "Jog" and not self.stepping.speed_mm_s:
            self.stepping.abandon()
            self._suspended, self._brake_in_s = "", math.inf
        if self._mode == "Jog" and not self.stepping.planned:
            self._mode = "Idle"

    def _main(self) -> Iterator[None]:
        blank, self._blank = self._blank, False
        if blank:
            self._say("error:7", *listed(self.settings))
        self._say(*self._GREETING, *[">:error:7"] * (2 * blank))
        if self._mode == "Alarm":
            self._say(self._LOCKED)
        partial = b""
        while True:
            if self._suspended or not self._unread:
                yield
                continue
            end = _LINE_END.search(self._unread)
            taken = end.end() if end else len(self._unread)
            partial += self._unread[:taken]
            del self._unread[:taken]
            if end:
                line, partial = tidied(partial[:-1]), b""
                yield from self._answer(line)

    def _answer(self, line: str) -> Iterator[None]:
        self._owes_ok = True
        try:
            if len(line) > _LINE_LETTERS:
                raise Refusal(11)
            if line.startswith("$"):
                yield from self._system(line)
            elif line and self._mode != "Idle":
                raise Refusal(9)
            elif line:
                yield from self._block(line)
            self._say("ok")
        except Refusal as refusal:
            self._say(f"error:{refusal.code}")
        self._owes_ok = False

    def _block(self, line: str) -> Iterator[None]:
        words = read_words(line)
        order = self._gcode.check(words, self.stepping.goal_mm)
        self._note(line)
        switches = self._gcode.switches_an_output(words)
        if switches or order.offset_mm or order.dwell_s is not None:
            yield from self._drain()
        self._gcode.adopt(words, order)
        if switches:
            self._reporter.until_overrides = 0
        if order.offset_mm:
            self._reporter.until_offset = 0
        yield from self._pause(order.dwell_s or 0)
        if order.target_mm and self._beyond_travel(order.target_mm):
            yield from self._critical(2)
        yield from self._move(order, rapid=self._gcode.modes["motion"] == "G0")
        if "flow" in words.codes:
            yield from self._drain()
            self._gcode.outputs_off()

    def _move(self, order: Order, *, rapid: bool) -> Iterator[None]:
        if order.target_mm:
            while self.stepping.planned >= _PLANNED_MOVES:
                yield
            speeds_mm_s = [rate / 60 for rate in self._per_axis(110)]
            speed_mm_s = math.inf if rapid else order.feed_mm_min / 60
            self.stepping.plan(order.target_mm, speed_mm_s, speeds_mm_s, self._per_axis(120))

    def _system(self, line: str) -> Iterator[None]:
        state = self._state()
        if line == "$G":
            self._say(self._gcode.described())
        elif line == "$X":
            if state == "Alarm":
                self._say("[MSG:Caution: Unlocked]")
                self._mode = "Idle"
        elif state not in (("Idle", "Jog") if line.startswith("$J") else ("Idle", "Alarm")):
            raise Refusal(8)
        elif line.startswith("$J"):
            yield from self._jog(line)
        elif line == "$H":
            yield from self._home()
        elif line == "$$":
            self._say(*self._listed_settings())
        elif line == "$I":
            self._say("[VER:1.1h.20190830:]", "[OPT:V,15,128]")
        else:
            self._store(line)

    def _store(self, line: str) -> None:
        number, at = number_at(line, 1)
        if line[at : at + 1] != "=" or number not in self.settings:
            raise Refusal(3)
        value, _ = number_at(line, at + 1)
        if value < 0:
            raise Refusal(4)
        if number == 20 and value and not self.settings[22]:
            raise Refusal(10)
        self.settings[int(number)] = value

    def _jog(self, line: str) -> Iterator[None]:
        if line[2:3] != "=":
            raise Refusal(3)
        order = self._gcode.check(read_words(line[3:]), self.stepping.goal_mm, jog=True)
        if order.target_mm and self._beyond_travel(order.target_mm):
            raise Refusal(15)
        self._note(line)
        yield from self._move(order, rapid=False)
        if self.stepping.planned:
            self._mode = "Jog"

    def _home(self) -> Iterator[None]:
        if not self.settings[22]:
            raise Refusal(5)
        self._note("$H")
        self._mode, self._deaf = "Home", True
        speed_mm_s, ramps, back_mm = self.settings[25] / 60, self._per_axis(120), self.settings[27]
        low = [bool(int(self.settings[23]) >> axis & 1) for axis in range(3)]
        for axes in ((2,), (0, 1)):
            if not (yield from self._seek(axes, speed_mm_s, ramps)):
                self._say("ALARM:9")
                self._mode = "Alarm"
                yield from self._restart(_ALARM_PAUSE_S)
            off_mm = [back_mm * (1 if low[a] else -1) * (a in axes) for a in range(3)]
            yield from self._shift(off_mm, speed_mm_s, ramps)
            yield from self._pause(back_mm / self.settings[24] * 60 + self.settings[26] / 1000)
        self.stepping.counted_mm = [
            back_mm - travel_mm if at_low_end else -back_mm
            for at_low_end, travel_mm in zip(low, self._per_axis(130), strict=True)
        ]
        self._mode, self._deaf = "Idle", False

    def _critical(self, alarm: int) -> Iterator[None]:
        """Raises a critical alarm, which only a reset ends."""
        self.stepping.abandon()
        self._gcode.outputs_off()
        self._mode, self._deaf = "Alarm", True
        self._say(f"ALARM:{alarm}")
        yield from self._pause(_ALARM_PAUSE_S)
        self._say("[MSG:Reset to continue]")
        while True:
            yield

    def _reset(self) -> Iterator[None]:
        moving = self._state() in ("Run", "Jog", "Home", "Hold:1")
        if moving:
            self._say("ALARM:6" if self._mode == "Home" else "ALARM:3")
            self._mode = "Alarm"
        yield from self._restart(_ALARM_PAUSE_S if moving else 0.0)

    def _restart(self, after_s: float) -> Iterator[None]:
        self.stepping.abandon()
        self._gcode.outputs_off()
        self._deaf = True
        yield from self._pause(after_s)
        if self._owes_ok:
            self._say("ok")  # For the very line that was cut short.
            self._owes_ok = False
        yield from self._pause(0.026)
        mode = self._mode
        self._forget()
        self._mode = mode
        yield from self._main()

    def _per_axis(self, first: int) -> list[float]:
        return [self.settings[first + axis] for axis in range(3)]

    def _beyond_travel(self, target_mm: Sequence[float]) -> bool:
        return bool(self.settings[20]) and not all(
            -travel <= mm <= 0 for mm, travel in zip(target_mm, self._per_axis(130), strict=True)
        )
