"""Makes the camera's peg A the arm's: the arm points at it, and the person finds it in a picture."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.messages import Message
from calibration.procedures.arm_requests import JointProcedure, Present
from calibration.procedures.questions import Choose, Dialogue
from calibration.procedures.so101_nudge_pegs import opened_for
from calibration.rig.schema import PEG_NAMES
from calibration.so101.layout import Layout

_Clicks = TypeVar("_Clicks")
_WIDTH_PX = 960
_BELOW_FOOT_PX = 60


def point_at_peg_a(layout: Layout) -> JointProcedure[None]:
    diameter_mm = layout.puzzle.diameter_mm(1)
    yield opened_for(diameter_mm)
    yield Present(layout, 0, layout.carry_height_mm, diameter_mm)


def ask_order(clicks: Sequence[_Clicks]) -> Dialogue[list[_Clicks] | None]:
    """Asks which peg the gripper is over, and gives the clicks in order from that one.

    Gives None if it is neither the first nor the last of them.
    """
    options = {
        name: Message("The one marked {name}", name=name) for name in PEG_NAMES[: len(clicks)]
    }
    choice = yield Choose(
        "peg-a", Message("In that picture, which peg is the gripper over?"), options
    )
    return {"A": list(clicks), PEG_NAMES[len(clicks) - 1]: list(reversed(clicks))}.get(choice)


def draw_letters(frame: NDArray[np.uint8], clicks: Sequence[Sequence[float]]) -> NDArray[np.uint8]:
    """Gives an enlarged picture with each clicked peg marked by its letter."""
    zoom = _WIDTH_PX / frame.shape[1]
    picture = np.asarray(cv2.resize(frame, None, fx=zoom, fy=zoom), np.uint8)
    for name, peg_px in zip(PEG_NAMES, np.rint(np.array(clicks) * zoom), strict=False):
        foot_x, foot_y, tip_x, tip_y = map(int, peg_px)
        x, y = foot_x, min(foot_y + _BELOW_FOOT_PX, len(picture) - 24)
        cv2.line(picture, (x, y), (foot_x, foot_y), (255, 255, 255), 2, cv2.LINE_AA)
        cv2.line(picture, (foot_x, foot_y), (tip_x, tip_y), (255, 255, 255), 2, cv2.LINE_AA)
        cv2.circle(picture, (x, y), 22, (36, 32, 30), cv2.FILLED, cv2.LINE_AA)
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(picture, name, (x - 10, y + 10), font, 1, (255, 255, 255), 2, cv2.LINE_AA)
    return picture
