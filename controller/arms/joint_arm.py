"""What the show asks of an arm that is driven joint by joint. No call waits for motion."""

from dataclasses import dataclass
from typing import Protocol

from calibration.geometry import Vector


@dataclass(frozen=True)
class ArmState:
    """The joints' angles and the servos' temperatures, as last read."""

    joints_deg: Vector
    temperatures_c: tuple[float, ...]
    fresh: bool = True
    """False if a reply was lost, so that some joint's reading is an earlier one."""

    @property
    def hottest_c(self) -> float:
        return max(self.temperatures_c)


class JointArm(Protocol):
    """Drives an arm that reports its joints, and takes a target for each in every tick."""

    @property
    def limits_deg(self) -> Vector:
        """Gives the lowest and highest angle that each joint may be sent to."""

    @property
    def calibration(self) -> list[list[int]]:
        """Gives the settings from which the joint readings take their meaning.

        Taught poses hold only while these stay the same.
        """

    @property
    def warnings(self) -> list[str]:
        """Lists what is amiss with the arm but does not stop it from playing."""

    @property
    def bad_exchanges(self) -> int:
        """Counts the replies that were lost or damaged."""

    @property
    def found_powered(self) -> bool:
        """Says whether any of the arm's servos was switched on when this driver was made."""

    @property
    def found_sag_deg(self) -> Vector:
        """Gives each goal less its joint's reading at the last `energize`, or 0 if it was limp."""

    def read(self) -> ArmState: ...

    def energize(self) -> Vector:
        """Switches the servos on to hold the present pose and any disk. Returns the goals now in force."""

    def command(self, joints_deg: Vector) -> None:
        """Sends the arm towards these angles, which must be near the last ones."""

    def go_limp(self, *, keep_grip: bool = False) -> None:
        """Switches the servos' torque off, except for the jaw's if `keep_grip` is set."""

    def close(self) -> None:
        """Closes the port. The arm stays as it is."""
