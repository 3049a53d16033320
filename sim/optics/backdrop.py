"""Draws what lies behind everything: the table, the room beyond it, and the grain of wood."""

import math
from typing import cast

import cv2
import numpy as np

from sim.optics.rays import Rays, unit_clip
from sim.optics.room import Room, Surface
from sim.optics.view import Field, Picture, View

_FARTHEST_MM = 5000.0


def empty_room(view: View, room: Room, rays: Rays) -> tuple[Picture, Field]:
    """Gives the colour and nearness of each pixel with nothing on the table."""
    rng = np.random.default_rng(room.pattern_seed)
    nearness = np.maximum(
        rays.linear(-view.axes[:, 2] / max(view.eye_mm[2], 1e-3)), 1 / _FARTHEST_MM
    )
    x_mm, y_mm = table_place_mm(view, rays, nearness)
    from_x_mm, from_y_mm = x_mm - float(view.target_mm[0]), y_mm - float(view.target_mm[1])

    # The lamp makes a pool of light around the game.
    pool = 0.72 + 0.34 / (1 + (from_x_mm**2 + from_y_mm**2) / 330.0**2)
    shade = _pattern(room.surface, x_mm, y_mm, rng) * pool
    table = cv2.merge([cv2.convertScaleAbs(shade, alpha=c) for c in room.table_colour[::-1]])
    for _ in range(room.clutter):
        _drop_something(cast(Picture, table), view, rng)

    off_table_mm = np.maximum(np.abs(from_x_mm), np.abs(from_y_mm) / 2) - room.table_edge_mm
    beyond = cv2.GaussianBlur((off_table_mm > 0).astype(np.float32), (0, 0), view.width_px / 300)
    picture = cv2.blendLinear(_far_wall(view, room, rng), table, beyond, 1 - beyond)
    return cast(Picture, picture), nearness


def table_place_mm(view: View, rays: Rays, nearness: Field) -> tuple[Field, Field]:
    """Gives the world's x and y of what each pixel sees."""
    x, y = (rays.linear(view.axes[:, i]) / nearness + float(view.eye_mm[i]) for i in range(2))
    return x, y


def wood_grain(along_mm: Field, across_mm: Field, rng: np.random.Generator) -> Field:
    """Gives streaks that vary about zero, with a standard deviation near 1."""
    across_mm = across_mm + 3.5 * _noise(along_mm / 110, across_mm / 45, rng)
    bands = _noise(along_mm / 260, across_mm / 7, rng)
    return 0.8 * bands + 0.7 * _noise(along_mm / 45, across_mm / 1.3, rng)


def _pattern(surface: Surface, x_mm: Field, y_mm: Field, rng: np.random.Generator) -> Field:
    angle = rng.uniform(0, math.pi)
    along_mm = x_mm * math.cos(angle) + y_mm * math.sin(angle)
    across_mm = y_mm * math.cos(angle) - x_mm * math.sin(angle)
    shade = 1 + 0.012 * _noise(along_mm / 90, across_mm / 60, rng)
    if surface is Surface.WOOD:
        shade += rng.uniform(0.04, 0.11) * wood_grain(along_mm, across_mm, rng)
    elif surface is not Surface.PLAIN:
        shade += 0.016 * _noise(along_mm / 5, across_mm / 0.9, rng)
        shade += 0.016 * _noise(along_mm / 0.9, across_mm / 5, rng)
    if surface is Surface.CHECKED:
        period_mm, depth = rng.uniform(20, 70), rng.uniform(0.1, 0.3)
        for place_mm in (along_mm, across_mm):
            shade *= 1 - depth * unit_clip(0.5 + 4 * np.sin(place_mm * (math.tau / period_mm)))
    return shade


def _noise(u: Field, v: Field, rng: np.random.Generator) -> Field:
    """Gives smooth noise with features one unit across."""
    tile = rng.standard_normal((128, 128), np.float32)
    return cast(Field, cv2.remap(tile, u, v, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP))


def _drop_something(table: Picture, view: View, rng: np.random.Generator) -> None:
    """Paints a leaflet, a pen or a coaster on the table, in any colour that a disk might have."""
    corners = int(rng.choice([4, 4, 24]))
    turn = (np.arange(corners) + 0.5) * math.tau / corners
    length_mm = rng.uniform(12, 90)
    width_mm = length_mm * rng.uniform(0.06, 1) if corners == 4 else length_mm
    flat = (length_mm * np.cos(turn) + 1j * width_mm * np.sin(turn)) * np.exp(
        1j * rng.uniform(0, 7)
    )
    flat += complex(*view.target_mm[:2]) + complex(*rng.uniform(-380, 380, 2))
    colour = rng.integers(15, 240, 3).tolist()
    pixels = view.project(np.column_stack([flat.real, flat.imag, np.zeros(corners)]))
    if (np.abs(pixels) < 30_000).all():
        cv2.fillConvexPoly(table, (pixels * 16).astype(np.int32), colour, cv2.LINE_AA, 4)


def _far_wall(view: View, room: Room, rng: np.random.Generator) -> Picture:
    """Paints the wall small and enlarges it, which puts it out of focus."""
    folds = 1 + 0.07 * cv2.resize(rng.standard_normal((2, 40)), (160, 120))
    wall = np.clip(folds[..., None] * room.backdrop_colour[::-1], 0, 255).astype(np.uint8)
    for _ in range(room.clutter):
        box = (*rng.integers(-10, (160, 90)).tolist(), *rng.integers(4, 40, 2).tolist())
        cv2.rectangle(wall, box, rng.integers(15, 240, 3).tolist(), cv2.FILLED)
    soft = cv2.GaussianBlur(wall, (0, 0), 1.2)
    return cast(Picture, cv2.resize(soft, (view.width_px, view.height_px)))
