"""Paints the board's grain, and its own shadow, which never moves."""

from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from sim.optics.backdrop import table_place_mm, wood_grain
from sim.optics.outlines import outline_mm
from sim.optics.rays import Rays
from sim.optics.room import Room
from sim.optics.sprites import Sprite
from sim.optics.view import Field, Picture, View
from sim.scene import Block, Finish


def with_board_shadow(
    table: Picture, nearness: Field, board: Block, view: View, rays: Rays, room: Room
) -> Picture:
    light = room.towards_light
    height_mm = float(outline_mm(board)[:, 2].max())
    x_mm, y_mm = table_place_mm(view, rays, nearness)
    slide_x_mm, slide_y_mm = (light[:2] / light[2] * height_mm * 0.7).tolist()
    u_mm, v_mm = _on_board_mm(board, x_mm + slide_x_mm, y_mm + slide_y_mm)
    outside_mm = np.maximum(
        np.abs(u_mm) - float(board.size_mm[0]) / 2, np.abs(v_mm) - float(board.size_mm[1]) / 2
    )
    fade_mm = 1 + room.shadow_softness_mm / 2 + height_mm / 4
    shade = 1 - room.shadow_depth * 1.2 * np.exp(-np.clip(outside_mm / fade_mm, 0, 20))
    return _shaded(table, shade)


def grained(sprite: Sprite, board: Block, view: View, rays: Rays, room: Room) -> Sprite:
    if board.finish is Finish.PAPER:
        return sprite
    nearness = np.maximum(sprite.nearness, 1e-4)
    u_mm, v_mm = _on_board_mm(board, *table_place_mm(view, rays.within(sprite.window), nearness))
    if board.size_mm[1] > board.size_mm[0]:
        u_mm, v_mm = v_mm, u_mm
    grain = wood_grain(u_mm, v_mm, np.random.default_rng(room.pattern_seed + 1))
    return replace(sprite, colour=_shaded(sprite.colour, 1 + 0.026 * grain))


def _on_board_mm(board: Block, x_mm: Field, y_mm: Field) -> tuple[Field, Field]:
    (xx, xy, _, x0), (yx, yy, _, y0) = board.pose[:2].tolist()
    return (x_mm - x0) * xx + (y_mm - y0) * yx, (x_mm - x0) * xy + (y_mm - y0) * yy


def _shaded(colour: Picture, shade: Field) -> Picture:
    return cast(Picture, cv2.multiply(colour, cv2.merge([shade] * 3), dtype=cv2.CV_8U))
