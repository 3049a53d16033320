"""Emulates Marlin 2 on a printer, with a magnet or a pump on its fan output, or jaws on a servo."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sim.devices.gcode_board import GcodeBoard
from sim.devices.marlin_queue import CommandQueue
from sim.devices.stepping import Slides

_PLANNED_MOVES = 15
_FIRST_MOVE_DELAY_S = 0.1
_KILL_WAIT_S = 0.6
"""How long the steppers run on after a kill, while it finishes sending its last message."""
_HOMING_MM_S = (50.0, 50.0, 15.0)
_SERVO_SHUT_DEG, _SERVO_OPEN_DEG = 10, 100
_COMMAND = re.compile(r"(?:N-?\d+ *)?([GM]\d+)(.*?)(?:\*\d*)?")
_WORD = re.compile(r"([A-Z]) *([-+]?(?:\d+\.?\d*|\.\d+))?")
_ACCEPTED = {"G21", "M17", "M105", "M110", "M112", "M220", "M410"}
"""The commands that need nothing more than an "ok" by the time that their turn comes."""


@dataclass(frozen=True)
class Build:
    """Describes what differs from one printer's firmware to the next."""

    baud: int = 115200
    resets_on_open: bool = True
    travel_mm: tuple[float, float, float] = (220, 220, 220)
    speeds_mm_s: tuple[float, float, float] = (200, 200, 30)
    ramps_mm_s2: tuple[float, float, float] = (800, 800, 300)
    travel_ramp_mm_s2: float = 600
    lacks: frozenset[str] = frozenset({"M42"})
    drops_repeats: bool = True
    advanced_ok: bool = False
    says_wait: bool = False
    moves_unhomed: bool = True


class Marlin(GcodeBoard):
    """The `Emulator` for a board that runs Marlin."""

    def __init__(self, slides: Slides, build: Build) -> None:
        super().__init__(slides)
        self.baud, self.resets_on_open, self._build = build.baud, build.resets_on_open, build
        self._forget()

    @property
    def tool_on(self) -> bool:
        return self._output > 127

    @property
    def motors_on(self) -> bool:
        return self._motors_on

    @property
    def jaws_opening(self) -> float | None:
        if self._servo_deg is None:
            return None
        return min(
            max((self._servo_deg - _SERVO_SHUT_DEG) / (_SERVO_OPEN_DEG - _SERVO_SHUT_DEG), 0), 1
        )

    def stop(self) -> None:
        """Stops the printer as a failed probe does.

        It answers as ever, and skips every move until M999.
        """
        self._stopped = True
        self._say("Error:Printer stopped due to errors. Fix the error and use M999 to restart.")

    def _forget(self) -> None:
        self._queue = CommandQueue(self._say, self._build.drops_repeats)
        self._output, self._feed_mm_min = 0.0, 1500.0
        self._servo_deg: float | None = None
        self._relative = self._homed = self._motors_on = self._stopped = False
        self._release_after_s, self._busy_every_s = 120.0, 2.0
        self._still_s = self._delay_s = 0.0

    def _hear(self, data: bytes) -> None:
        for start in range(0, len(data), 16):  # It reads on while the rest is still on the wire.
            self._queue.hear(data[start : start + 16])
            self.run_to(self.time_s)

    def _pass(self, duration_s: float) -> None:
        self._still_s = 0.0 if self.stepping.planned else self._still_s + duration_s
        self.stepping.advance(duration_s - self._delay_s)
        self._delay_s = max(self._delay_s - duration_s, 0.0) * (self.stepping.planned < 3)
        if 0 < self._release_after_s < self._still_s:
            self._motors_on = self._homed = False

    def _main(self) -> Iterator[None]:
        self._say("start", "Marlin 2.1.2", "echo: Free Memory: 2591  PlannerBufferBytes: 1200")
        idle_s = self.time_s
        while True:
            yield from self._read()
            if self._queue.commands:
                yield from self._serve(self._queue.commands[0])
                self._queue.commands.popleft()
                idle_s = self.time_s
                continue
            if self._build.says_wait and self.time_s > idle_s + 1:
                self._say("wait")
                idle_s = self.time_s
            yield

    def _read(self) -> Iterator[None]:
        """Queues the lines that have come, and acts at once on M410 and M112.

        With no emergency parser, those two act as they are queued, and only if unnumbered.
        """
        for line in self._queue.read():
            if line.startswith("M410"):
                self.stepping.abandon()
            if line.startswith("M112"):
                yield from self._kill()

    def _kill(self) -> Iterator[None]:
        self._listening = False
        self._say("Error:Printer halted. kill() called!")
        yield from self._pause(_KILL_WAIT_S)
        self.stepping.abandon()
        self._motors_on = False
        while True:
            yield

    def _serve(self, line: str) -> Iterator[None]:
        found, busy_s = _COMMAND.fullmatch(line), self.time_s
        for _ in self._obey(found[1], found[2].strip()) if found else self._unknown(line):
            if self._busy_every_s and self.time_s >= busy_s + self._busy_every_s:
                self._say("echo:busy: processing")
                busy_s = self.time_s
            yield from self._read()
            yield
        fields = ""
        if self._build.advanced_ok:
            number = f" {line.split()[0]}" * line.startswith("N")
            free = _PLANNED_MOVES - self.stepping.planned
            fields = f"{number} P{free} B{4 - len(self._queue.commands)}"
        self._say("ok" + fields + " T:21.00 /0.00 B:21.00 /0.00" * ("M105" in line))

    def _unknown(self, text: str) -> Iterator[None]:
        self._say(f'echo:Unknown command: "{text}"')
        yield from ()

    def _obey(self, code: str, rest: str) -> Iterator[None]:
        words = {letter: float(number or 0) for letter, number in _WORD.findall(rest)}
        text = f"{code} {rest}".strip()
        self._note(text)
        if code in self._build.lacks:
            yield from self._unknown(text)
        elif code in ("G0", "G1"):
            yield from self._move(words)
        elif code == "G28":
            yield from self._home(words.get("R", 5.0))
        elif code in ("M400", "G4"):
            yield from self._drain()
            yield from self._pause(words.get("S", words.get("P", 0) / 1000))
        elif not (self._set(code, words) or self._tell(code, rest) or code in _ACCEPTED):
            yield from self._unknown(text)

    def _set(self, code: str, words: dict[str, float]) -> bool:
        """Obeys a command that changes a setting or an output, and says whether it was one.

        None of these waits for the moves before it.
        """
        match code:
            case "G90" | "G91":
                self._relative = code == "G91"
            case "M106" | "M107" | "M42":
                self._output = words.get("S", 255) * (code != "M107")
            case "M280":
                self._servo_deg = words.get("S", self._servo_deg)
            case "M18" | "M84" if "S" in words:
                self._release_after_s = words["S"]
            case "M18" | "M84":
                self._motors_on = self._homed = False
            case "M113":
                self._busy_every_s = words.get("S", self._busy_every_s)
            case "M999":
                self._stopped = False
            case _:
                return False
        return True

    def _tell(self, code: str, rest: str) -> bool:
        def axes(values: tuple[float, ...]) -> str:
            return " ".join(f"{axis}{value:.2f}" for axis, value in zip("XYZ", values, strict=True))

        if code == "M114":
            x, y, z = self.stepping.goal_mm
            a, b, c = (round(80 * mm) for mm in self.stepping.counted_mm)
            self._say(f"X:{x:.2f} Y:{y:.2f} Z:{z:.2f} E:0.00 Count X:{a} Y:{b} Z:{5 * c}")
        elif code == "M118":
            self._say(rest)
        elif code == "M503":
            self._say(
                "echo:; Max feedrates (units/s):",
                f"echo:  M203 {axes(self._build.speeds_mm_s)} E25.00",
                f"echo:  M201 {axes(self._build.ramps_mm_s2)} E5000.00",
                f"echo:  M204 P500.00 R500.00 T{self._build.travel_ramp_mm_s2:.2f}",
            )
        return code in ("M114", "M118", "M503")

    def _move(self, words: dict[str, float]) -> Iterator[None]:
        build = self._build
        self._feed_mm_min = words["F"] if words.get("F", 0) > 0 else self._feed_mm_min
        if self._stopped or not (self._homed or build.moves_unhomed):
            return
        end_mm = [
            words[axis] + now * self._relative if axis in words else now
            for axis, now in zip("XYZ", self.stepping.goal_mm, strict=True)
        ]
        if self._homed:  # Soft endstops, which say nothing.
            end_mm = [
                min(max(mm, 0), most) for mm, most in zip(end_mm, build.travel_mm, strict=True)
            ]
        while self.stepping.planned >= _PLANNED_MOVES:
            yield
        if not self.stepping.planned:
            self._delay_s = _FIRST_MOVE_DELAY_S
        self._motors_on = True
        self.stepping.plan(
            end_mm,
            self._feed_mm_min / 60,
            build.speeds_mm_s,
            build.ramps_mm_s2,
            build.travel_ramp_mm_s2,
        )

    def _home(self, lift_mm: float) -> Iterator[None]:
        """Homes: it lifts to where it believes that height is, crosses the bed, and only then goes down."""
        yield from self._drain()
        ramps, self._motors_on, self._still_s = self._build.ramps_mm_s2, True, -math.inf
        up_mm = max(lift_mm - self.stepping.goal_mm[2], 0)
        yield from self._shift((0, 0, up_mm), _HOMING_MM_S[2], ramps)
        for axis, speed_mm_s in enumerate(_HOMING_MM_S):
            if not (yield from self._seek([axis], speed_mm_s, ramps)):
                yield from self._kill()
            yield from self._pause(0.5)
        self.stepping.counted_mm, self._homed, self._still_s = [0.0, 0.0, 0.0], True, 0.0
        self._tell("M114", "")
