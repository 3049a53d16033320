"""Holds all that a plug-in's simulator may import.

Its author emulates the firmware, and we supply the body.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

__all__ = ["Motors", "Simulator"]


class Motors(Protocol):
    """What the firmware commands. Points are millimetres in the arm's own frame, as in the preset."""

    tool_on: bool
    """Whether a cup or a magnet pulls, or jaws close. A power cut switches it off."""

    @property
    def position_mm(self) -> Sequence[float]:
        """Where the arm believes that the tool is. The truth differs, by errors that the seed draws."""

    @property
    def is_moving(self) -> bool: ...

    def move_to(self, point_mm: Sequence[float], speed_mm_s: float) -> None:
        """Begins a straight move, once any earlier ones have ended."""

    def stop(self) -> None:
        """Stops at once, and forgets every move."""


@dataclass(frozen=True, kw_only=True)
class Simulator:
    """A simulated arm, as an entry point in the group `hanoi_arm.simulators` gives it."""

    preset: str
    """The text of the plug-in's preset, from which the tool and the board are built."""
    power_up: Callable[[Motors], Callable[[bytes], bytes]]
    """Starts the firmware, and gives the function that takes the host's bytes and gives the reply."""
