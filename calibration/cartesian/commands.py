"""The three things that a Cartesian arm can be told to do."""

from dataclasses import dataclass
from typing import TypeAlias

from calibration.geometry import Vector


@dataclass(frozen=True)
class LinearMove:
    point_mm: Vector
    speed_mm_s: float

    def as_json(self) -> dict[str, object]:
        point_mm, speed_mm_s = self.point_mm.round(2).tolist(), round(self.speed_mm_s, 1)
        return {"command": "go", "point_mm": point_mm, "speed_mm_s": speed_mm_s}


@dataclass(frozen=True)
class Grip:
    gap_mm: float
    """Between jaws. A cup or a magnet has no use for it."""

    def as_json(self) -> dict[str, object]:
        return {"command": "grip", "gap_mm": self.gap_mm}


@dataclass(frozen=True)
class Release:
    gap_mm: float

    def as_json(self) -> dict[str, object]:
        return {"command": "release", "gap_mm": self.gap_mm}


Command: TypeAlias = LinearMove | Grip | Release
