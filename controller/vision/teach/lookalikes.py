"""Warns, at set-up, of what will be hard to tell apart from this view."""

import numpy as np

from calibration.messages import Message, counted, listed
from controller.vision.geometry import Seat
from controller.vision.model import Model
from controller.vision.tilt import levels_to_tip

_STEEP_DEG = 58
_OVERHEAD_DEG = 78
"""From higher than this, a disk that leans has much the same outline as one that lies flat."""


def unsafe_view(model: Model) -> list[str]:
    """Returns the reason, if a disk lodged on a peg's tip could not be told from a seated one."""
    top = Seat(1, 0, tuple(range(model.disks, 1, -1)))
    if model.layout.elevation_deg < _OVERHEAD_DEG or not levels_to_tip(model.layout, top):
        return []
    message = Message(
        "The camera looks almost straight down, so it cannot tell a seated disk from one that is "
        "stuck on a peg's tip. Lower it to about 30 degrees above the board, and teach it again."
    )
    return [message]


def warnings_for(model: Model) -> tuple[str, ...]:
    """Returns each thing that may make pictures be refused, with what to change."""
    warnings = []
    if twins := (np.flatnonzero(model.twinned) + 1).tolist():
        warnings.append(
            Message(
                "Disks {disks} are alike in colour, and will be told apart by size alone. "
                "If pictures are refused, colour their edges, or light the board from one side.",
                disks=listed(twins),
            )
        )
    if camouflaged := (np.flatnonzero(model.camouflaged) + 1).tolist():
        warnings.append(
            counted(
                "Disk {disks} looks much like the board, and will be found by outline alone. "
                "If pictures are refused, put a sheet of another colour on the board.",
                "Disks {disks} look much like the board, and will be found by outline alone. "
                "If pictures are refused, put a sheet of another colour on the board.",
                len(camouflaged),
                disks=listed(camouflaged),
            )
        )
    if model.disks > 1 and model.layout.elevation_deg > _STEEP_DEG:
        warnings.append(
            Message(
                "The camera looks steeply down, so one disk can hide another. "
                "If pictures are refused, lower it to about 30 degrees above the board."
            )
        )
    return tuple(warnings)
