"""How fast the arm may move. The limits hold for every joint, the jaw included."""

from enum import StrEnum


class Pace(StrEnum):
    """The speeds at which the arm can play."""

    GENTLE = "gentle"
    FAST = "fast"

    @property
    def speed_deg_s(self) -> float:
        return {Pace.GENTLE: 90.0, Pace.FAST: 180.0}[self]

    @property
    def speed_mm_s(self) -> float:
        """Gives the top speed of a Cartesian arm's tool."""
        return {Pace.GENTLE: 120.0, Pace.FAST: 240.0}[self]

    @property
    def acceleration_deg_s2(self) -> float:
        return {Pace.GENTLE: 400.0, Pace.FAST: 900.0}[self]
