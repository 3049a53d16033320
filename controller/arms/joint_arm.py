"""What the show asks of an arm. No call waits for motion."""

from dataclasses import dataclass
from typing import Protocol

from calibration.geometry import Vector


@dataclass(frozen=True)
class ArmState:
    joints_deg: Vector
    temperatures_c: tuple[float, ...]
    fresh: bool = True
    """False if a reply was lost, so that some joint's reading is an earlier one."""

    @property
    def hottest_c(self) -> float:
        return max(self.temperatures_c)


class JointArm(Protocol):
    @property
    def limits_deg(self) -> Vector:
        """Gives the lowest and highest angle that each joint may be sent to."""

    @property
    def calibration(self) -> list[list[int]]:
        """Gives the settings from which the joint readings take their meaning.

        Taught poses hold only while these stay the same.
        """

    @property
    def warnings(self) -> list[str]: ...

    @property
    def bad_exchanges(self) -> int: ...

    @property
    def found_powered(self) -> bool:
        """Says whether any of the arm's servos was switched on when this driver was made."""

    def read(self) -> ArmState: ...

    def energize(self) -> Vector:
        """Holds the present pose, and any disk in the jaws. Returns the goals now in force."""

    def command(self, joints_deg: Vector) -> None:
        """Sends the arm towards these angles, which must be near the last ones."""

    def go_limp(self, *, keep_grip: bool = False) -> None: ...

    def close(self) -> None:
        """Closes the port. The arm stays as it is."""
