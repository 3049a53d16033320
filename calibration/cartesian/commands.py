"""The three things that a Cartesian arm can be told to do."""

from dataclasses import dataclass
from typing import TypeAlias

from calibration.geometry import Vector


@dataclass(frozen=True)
class LinearMove:
    """Moves the tool to a point at a given speed."""

    point_mm: Vector
    speed_mm_s: float

    def as_json(self) -> dict[str, object]:
        point_mm, speed_mm_s = self.point_mm.round(2).tolist(), round(self.speed_mm_s, 1)
        return {"command": "go", "point_mm": point_mm, "speed_mm_s": speed_mm_s}


@dataclass(frozen=True)
class Grip:
    """Closes the jaws, or switches the cup or the magnet on."""

    gap_mm: float
    """The gap between the jaws. A cup or a magnet ignores it."""

    def as_json(self) -> dict[str, object]:
        return {"command": "grip", "gap_mm": self.gap_mm}


@dataclass(frozen=True)
class Release:
    """Opens the jaws, or switches the cup or the magnet off."""

    gap_mm: float

    def as_json(self) -> dict[str, object]:
        return {"command": "release", "gap_mm": self.gap_mm}


Command: TypeAlias = LinearMove | Grip | Release
