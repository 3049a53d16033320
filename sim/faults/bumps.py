"""Bumps the board and the camera, and puts them back."""

import math
from dataclasses import replace

import numpy as np

from sim.boards import Board
from sim.optics.view import View
from sim.transforms import inverse, placed, within_ball
from sim.world import World

_BOARD_MM, _BOARD_DEG = 15.0, 5.0
_CAMERA_MM, _CAMERA_DEG = 10.0, 3.0
_PUT_BACK_SHARE = 0.02
"""The share of a bump that is left, since nobody puts a thing back exactly."""


def bumped_board(home: Board, rng: np.random.Generator, share: float = 1.0) -> Board:
    """Gives the board slid and turned, with no peg further from its place than the clamp allows."""
    about_middle = placed(np.append(home.axes_mm.mean(axis=0), 0))
    while True:
        turn_rad = share * math.radians(rng.uniform(-_BOARD_DEG, _BOARD_DEG))
        knock = placed(np.append(within_ball(rng, share * _BOARD_MM, 2), 0), yaw_rad=turn_rad)
        board = home.knocked(about_middle @ knock @ inverse(about_middle))
        if np.linalg.norm(board.axes_mm - home.axes_mm, axis=1).max() <= _BOARD_MM:
            return board


def bumped_view(home: View, rng: np.random.Generator, share: float = 1.0) -> View:
    """Gives the camera shifted and turned a little from where it was set up."""
    shift_mm = within_ball(rng, share * _CAMERA_MM)
    right_deg, down_deg, roll_deg = within_ball(rng, share * _CAMERA_DEG).tolist()
    swing_mm = math.dist(home.eye_mm, home.target_mm) * np.radians([right_deg, down_deg])
    return replace(
        home,
        eye_mm=tuple((home.eye_mm + shift_mm).tolist()),
        target_mm=tuple((home.target_mm + shift_mm + swing_mm @ home.axes[:2]).tolist()),
        roll_deg=home.roll_deg + roll_deg,
    )


def put_back(world: World, rng: np.random.Generator) -> None:
    """Has a person put the board and the camera back, very nearly where they were."""
    world.move_board(bumped_board(world.board_as_clamped, rng, _PUT_BACK_SHARE))
    world.move_camera(bumped_view(world.view_as_set_up, rng, _PUT_BACK_SHARE))
    world.note("person", did="put the board and the camera back")
