"""Models what machines with open-loop steppers share: lost motion, and a tool that takes time to act."""

from dataclasses import replace

from sim.devices.device import Jaws, Stance, Tool

_JAWS_MM_S = 150.0
_PULL_S = 0.15
"""How long a cup takes to be pumped down or let up, or a magnet's field to come or go."""


def dragged(follower: float, leader: float, play: float) -> float:
    """Gives where a follower lies once its leader has pulled it through this much play either side."""
    return min(max(follower, leader - play), leader + play)


class ToolAction:
    """Follows a tool's commands with the delay of real jaws, a cup or a magnet."""

    def __init__(self, tool: Tool) -> None:
        self._stroke_mm = tool.stroke_mm if isinstance(tool, Jaws) else 0.0
        self._gap_mm = self._stroke_mm
        self._pull = 0.0
        self._pulling = False

    def step(self, duration_s: float, on: bool, opening: float | None) -> None:
        """Works the tool for one step.

        `opening` is the share of their stroke that jaws are sent to. None leaves them be.
        """
        if not self._stroke_mm:
            self._pull = dragged(float(on), self._pull, duration_s / _PULL_S)
            self._pulling = self._pull == 1 or (self._pulling and self._pull > 0)
        elif opening is not None:
            self._gap_mm = dragged(opening * self._stroke_mm, self._gap_mm, _JAWS_MM_S * duration_s)

    def shown_in(self, stance: Stance) -> Stance:
        """Gives the stance with this tool's gap and pull. It is the same object if they are unchanged."""
        if (stance.gap_mm, stance.pulling) == (self._gap_mm, self._pulling):
            return stance
        return replace(stance, gap_mm=self._gap_mm, pulling=self._pulling)
