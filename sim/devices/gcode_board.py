"""Emulates what GRBL and Marlin boards have in common: a bootloader, a main loop and three motors."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence

from sim.devices.stepping import Slides, Stepping

_BOOTLOADER_S = 1.0


class GcodeBoard(ABC):
    """Runs a board's firmware as a generator, which yields wherever the real one would spin."""

    baud = 115200
    resets_on_open = True
    _NEWLINE = "\n"

    def __init__(self, slides: Slides) -> None:
        self.executed: list[str] = []
        """The latest lines that were carried out, oldest first."""
        self.stepping = Stepping(slides)
        self.time_s = 0.0
        self._slides = slides
        self._listening = False
        self._said = bytearray()
        self._program: Iterator[None] | None = None

    @property
    @abstractmethod
    def tool_on(self) -> bool: ...

    @property
    @abstractmethod
    def motors_on(self) -> bool: ...

    @property
    def jaws_opening(self) -> float | None:
        """Gives the share of their stroke that jaws are being sent to, if they are being sent."""
        return float(not self.tool_on)

    def power(self, on: bool, time_s: float, bootloader_s: float = _BOOTLOADER_S) -> None:
        """Switches the board on or off. Either way, it stops dead and forgets where it is."""
        self.run_to(time_s)
        self.stepping.abandon()
        self.stepping.counted_mm = [0.0, 0.0, 0.0]
        self._forget()
        self._listening = False
        self._program = self._boot(time_s + bootloader_s) if on else None
        self.run_to(time_s)

    def port_opened(self, time_s: float) -> None:
        self.transmit(time_s)  # Nobody was listening.
        if self.resets_on_open and self._program:
            self.power(True, time_s)

    def receive(self, data: bytes, time_s: float) -> None:
        self.run_to(time_s)
        if self._listening:
            self._hear(data)
            self.run_to(time_s)

    def transmit(self, time_s: float) -> bytes:
        self.run_to(time_s)
        said = bytes(self._said)
        self._said.clear()
        return said

    def run_to(self, time_s: float) -> None:
        """Runs the motors up to that time, and then the firmware until it next waits."""
        if time_s > self.time_s:
            self._pass(time_s - self.time_s)
            self.time_s = time_s
        if self._program:
            next(self._program)

    @abstractmethod
    def _forget(self) -> None:
        """Resets everything that is in RAM, and every output."""

    @abstractmethod
    def _hear(self, data: bytes) -> None: ...

    @abstractmethod
    def _pass(self, duration_s: float) -> None:
        """Does what goes on in interrupts for that long, whatever the main loop is doing."""

    @abstractmethod
    def _main(self) -> Iterator[None]: ...

    def _boot(self, done_s: float) -> Iterator[None]:
        while self.time_s < done_s:
            yield
        self._listening = True
        yield from self._main()

    def _say(self, *lines: str) -> None:
        self._said += "".join(line + self._NEWLINE for line in lines).encode("latin-1")

    def _note(self, line: str) -> None:
        self.executed.append(line)
        del self.executed[:-2000]

    def _pause(self, duration_s: float) -> Iterator[None]:
        end_s = self.time_s + duration_s
        while self.time_s < end_s:
            yield

    def _drain(self) -> Iterator[None]:
        while self.stepping.planned:
            yield

    def _shift(
        self, by_mm: Sequence[float], speed_mm_s: float, ramps_mm_s2: Sequence[float]
    ) -> Iterator[None]:
        """Moves by that much, with each axis at that speed at most, as in homing."""
        end_mm = [now + by for now, by in zip(self.stepping.goal_mm, by_mm, strict=True)]
        self.stepping.plan(end_mm, 2 * speed_mm_s, [speed_mm_s] * 3, ramps_mm_s2)
        yield from self._drain()

    def _seek(
        self, axes: Sequence[int], speed_mm_s: float, ramps_mm_s2: Sequence[float]
    ) -> Generator[None, None, bool]:
        """Drives blindly at the switches, through whatever is in the way. False if none trips."""
        for _ in range(3):
            by_mm = [self._slides.to_switch_mm(axis) * (axis in axes) for axis in range(3)]
            yield from self._shift(by_mm, speed_mm_s, ramps_mm_s2)
            if all(abs(self._slides.to_switch_mm(axis)) < 0.2 for axis in axes):
                return True
        return False
