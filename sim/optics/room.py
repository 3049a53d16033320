"""Describes the surroundings, and the quality of the camera that looks at them."""

import colorsys
import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from sim.scene import Rgb


class Surface(StrEnum):
    PLAIN = "plain"
    WOOD = "wood"
    CLOTH = "cloth"
    CHECKED = "checked"


@dataclass(frozen=True)
class Room:
    """The table, the light and the camera's flaws.

    By default it is an exhibition table under a slate cloth, softly lit from the front left.
    """

    surface: Surface = Surface.CLOTH
    table_colour: Rgb = (104, 122, 140)
    backdrop_colour: Rgb = (44, 52, 66)
    table_edge_mm: float = 520.0
    """How far the table reaches beyond the point the camera looks at."""
    clutter: int = 0
    """How many things lie flat on the table; as many again stand out of focus behind it."""
    pattern_seed: int = 0
    light_azimuth_deg: float = -44.0
    """Where the light comes from, anticlockwise from +x."""
    light_elevation_deg: float = 56.0
    shadow_depth: float = 0.36
    """The share of the light that comes straight from the lamp."""
    shadow_softness_mm: float = 3.0
    colour_cast: tuple[float, float, float] = (1.02, 1.0, 0.97)
    """Gains of red, green and blue."""
    noise: float = 2.0
    """The sensor's standard deviation in grey levels, in normal light."""
    blur_px: float = 0.55
    vignetting: float = 0.24
    """The share of the light lost in the corners."""
    exposure_drift: float = 0.07
    """The most that exposure wanders, as a share. White balance wanders half as far."""

    @property
    def towards_light(self) -> NDArray[np.float64]:
        azimuth = math.radians(self.light_azimuth_deg)
        elevation = math.radians(self.light_elevation_deg)
        level = math.cos(elevation)
        return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Room":
        """Draws any room at random: dark or pale, bare or cluttered, in soft or hard light."""
        surface = list(Surface)[rng.choice(len(Surface), p=[0.25, 0.4, 0.25, 0.1])]
        if surface is Surface.WOOD:
            table_colour = _colour(rng, hue=(0.05, 0.11), saturation=(0.25, 0.65))
        else:
            table_colour = _colour(rng, hue=(0, 1), saturation=(0, rng.choice([0.12, 0.7])))
        warmth = rng.uniform(-0.12, 0.14)
        return cls(
            surface=surface,
            table_colour=table_colour,
            backdrop_colour=_colour(rng, hue=(0, 1), saturation=(0, 0.45)),
            table_edge_mm=rng.uniform(250, 800),
            clutter=int(rng.integers(4, 30)) if rng.random() < 0.4 else 0,
            pattern_seed=int(rng.integers(2**32)),
            light_azimuth_deg=rng.uniform(-180, 180),
            light_elevation_deg=rng.uniform(30, 85),
            shadow_depth=rng.uniform(0.15, 0.55),
            shadow_softness_mm=math.exp(rng.uniform(math.log(0.6), math.log(9))),
            colour_cast=(1 + warmth, rng.uniform(0.96, 1.04), 1 - warmth),
            noise=rng.uniform(1, 5),
            blur_px=rng.uniform(0.45, 1.1),
            vignetting=rng.uniform(0.05, 0.4),
            exposure_drift=rng.uniform(0.03, 0.12),
        )


def _colour(
    rng: np.random.Generator, hue: tuple[float, float], saturation: tuple[float, float]
) -> Rgb:
    shares = colorsys.hsv_to_rgb(
        rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(0.1, 0.93)
    )
    red, green, blue = (round(255 * share) for share in shares)
    return red, green, blue
