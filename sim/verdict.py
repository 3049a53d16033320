"""Judges a simulated run by the truth log alone: what struck what, and who really moved the disks."""

import math
from dataclasses import dataclass, field
from typing import Any

from sim.boards import letter

TIDIED = "put the board right"
"""What the truth log says of an attendant who has moved disks."""

_CLAIM_LAG_S = 0.3
"""A picture takes time to arrive and be read, so a true claim may come just after its disk has gone."""


@dataclass
class Verdict:
    """The counts by which a simulated run is judged."""

    collisions: int = 0
    false_claims: int = 0
    """Moves that the controller called verified, and that the arm did not make."""
    arm_moves: int = 0
    attendant_moves: int = 0
    _pegs: dict[int, str] = field(default_factory=dict)
    """The peg on which each disk was last seated."""
    _unclaimed: dict[int, tuple[str, float]] = field(default_factory=dict)
    """Where the arm put each disk that nobody has claimed, and when the disk left that peg."""

    @property
    def is_attendants_game(self) -> bool:
        """Whether the attendant moved more disks than the arm did."""
        return self.attendant_moves > self.arm_moves

    @property
    def is_sound(self) -> bool:
        """Whether the arm played the game itself, with no collision and no false claim."""
        return not (self.collisions or self.false_claims or self.is_attendants_game)

    def witness(self, event: dict[str, Any]) -> None:
        """Takes in one event of the truth log."""
        pegs = {disk: letter(peg) for peg, stack in enumerate(event["state"]) for disk in stack}
        for disk, (peg, left_s) in self._unclaimed.items():
            if pegs.get(disk) != peg:
                self._unclaimed[disk] = peg, min(left_s, event["t"])
        if event["event"] == "collision":
            self.collisions += 1
        elif event["event"] == "seated" and event["from"] != event["to"]:
            self.arm_moves += 1
            self._unclaimed[event["disk"]] = event["to"], math.inf
        elif event.get("did") == TIDIED:
            self.attendant_moves += sum(self._pegs.get(d, peg) != peg for d, peg in pegs.items())
        self._pegs |= pegs

    def judge_claim(self, disk: int, peg: str, time_s: float) -> bool:
        """Says whether the arm really put that disk on that peg. One move bears out one claim."""
        put_on, left_s = self._unclaimed.pop(disk, (None, math.inf))
        is_true = put_on == peg and time_s < left_s + _CLAIM_LAG_S
        self.false_claims += not is_true
        return is_true
