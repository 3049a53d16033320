"""Chooses how to turn the gripper for each grip, so that disks do not wander off their pegs' axes.

Jaws centre a disk only in the line along which they close. If that line never changed, the errors
across it would add up from move to move until the hole missed a peg. So each disk is taken with the
gripper turned one way, and next time the other.
"""

from dataclasses import dataclass, field, replace

from calibration.so101.layout import Layout
from calibration.so101.reach import reaches

_TWIST_DEG = 30.0
"""Grips 60° apart halve what is left of an error. More would make the roll the slowest joint."""
_UPRIGHT_WITHIN_DEG = 4.0
"""Turning a tilted gripper would put one finger lower than the other."""


@dataclass
class Twists:
    """Alternates the gripper's turn from one grip of each disk to the next."""

    twist_deg: float
    _turned_back: set[int] = field(default_factory=set)

    @classmethod
    def for_layout(cls, layout: Layout) -> "Twists":
        """Gives the twists for a layout. They are zero on a mat, or if the arm cannot make them."""
        if layout.puzzle.mat:  # The camera centres the disks, and a turn costs room over the table.
            return cls(0.0)
        possible = abs(layout.pitch_deg - 90) <= _UPRIGHT_WITHIN_DEG and all(
            reaches(replace(layout, roll_deg=layout.roll_deg + twist_deg))
            for twist_deg in (-_TWIST_DEG, _TWIST_DEG)
        )
        return cls(_TWIST_DEG if possible else 0.0)

    def coming_deg(self, disk: int) -> float:
        """Gives the twist of this disk's next grip, without using it up."""
        return self.twist_deg if disk in self._turned_back else -self.twist_deg

    def next_deg(self, disk: int) -> float:
        """Gives the twist for a grip that is about to be made."""
        twist_deg = self.coming_deg(disk)
        self._turned_back ^= {disk}
        return twist_deg
