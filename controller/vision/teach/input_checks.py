"""Checks what a person gives to teach from, before any time is spent on it."""

from collections.abc import Sequence

import numpy as np

from calibration.messages import Message
from controller.errors import InputError
from controller.puzzle import peg_name
from controller.vision.geometry import Floats
from controller.vision.reading import Image, Stacks

_PEGS, _DISKS = range(3, 9), range(1, 11)
_CLOSEST_FEET_PX = 20


def check_states(states: Sequence[Stacks], pegs: int) -> None:
    """Raises `InputError` unless all are legal positions of one set that the camera can read."""
    if not states:
        raise InputError(
            Message("There is no picture to learn the board from. Give one of the tower.")
        )
    if pegs not in _PEGS:
        raise InputError(
            Message(
                "The camera reads 3 to 8 pegs, not {pegs}. Click each peg's foot and tip.",
                pegs=pegs,
            )
        )
    disks = sum(map(len, states[0]))
    if disks not in _DISKS:
        raise InputError(
            Message(
                "The camera reads 1 to 10 disks, not {disks}. Teach it with that many.", disks=disks
            )
        )
    for number, stacks in enumerate(states, start=1):
        try:
            check_position(stacks, disks, pegs)
        except InputError as error:
            raise InputError(
                Message("Picture {number}: {fault}", number=number, fault=str(error))
            ) from None


def check_position(stacks: Stacks, disks: int, pegs: int) -> None:
    """Raises `InputError` unless it is a legal position of that many disks on that many pegs."""
    if len(stacks) != pegs:
        raise InputError(
            Message(
                "The position has {given} pegs, but {pegs} were clicked. Give every peg in both.",
                given=len(stacks),
                pegs=pegs,
            )
        )
    complete = sorted(disk for stack in stacks for disk in stack) == list(range(1, disks + 1))
    if not complete or any(list(stack) != sorted(stack, reverse=True) for stack in stacks):
        raise InputError(
            Message(
                "The position is not a legal one of disks 1 to {disks}. Teach with the same disks "
                "in every picture, and none on a smaller one.",
                disks=disks,
            )
        )


def check_clicks(points: Floats, image: Image) -> None:
    """Raises `InputError` for clicks that cannot be right. They are pegs x (foot, tip) x (x, y)."""
    height, width = image.shape[:2]
    for peg, ends in enumerate(points):
        for end, (x, y) in zip((Message("foot"), Message("tip")), ends, strict=True):
            if not (-1 <= x <= width and -1 <= y <= height):
                raise InputError(
                    Message(
                        "The {end} of peg {peg}, at {place}, is outside the {width} x {height} "
                        "picture. Click it again. For a tip out of view, click where the peg leaves.",
                        end=end,
                        peg=peg_name(peg),
                        place=f"{x:g},{y:g}",
                        width=width,
                        height=height,
                    )
                )
    apart = np.linalg.norm(points[:, None, 0] - points[:, 0], axis=-1)
    close = np.triu(apart < max(_CLOSEST_FEET_PX, 0.02 * max(width, height)), 1)
    if close.any():
        first, second = map(peg_name, np.argwhere(close)[0].tolist())
        raise InputError(
            Message(
                "The feet of pegs {first} and {second} are almost in one place. Click them again, "
                "or move the camera closer and square on to the row of pegs.",
                first=first,
                second=second,
            )
        )
