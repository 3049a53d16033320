"""What the camera saw of the markers, and how the rig file keeps it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tomlkit

from calibration.auto.detection import Sightings
from calibration.auto.estimate import board_ids
from calibration.geometry import Vector
from calibration.rig.schema import Rig


@dataclass(frozen=True)
class Evidence:
    """The markers' corners as the camera saw them: the board's once, the gripper's in each pose."""

    size_px: tuple[int, int]
    board_px: Sightings
    joints_deg: Vector
    """A row of readings for each pose in which the gripper's marker was seen."""
    hand_px: Vector

    def as_rig_section(self, servo_calibration: list[list[int]]) -> dict[str, Any]:
        return {
            "width_px": self.size_px[0],
            "height_px": self.size_px[1],
            "servo_calibration": servo_calibration,
            "board_ids": list(self.board_px),
            "board_px": _rows(np.array(list(self.board_px.values()))),
            "hand_deg": _rows(self.joints_deg),
            "hand_px": _rows(self.hand_px),
        }


def stored_evidence(rig: Rig) -> Evidence | None:
    """Gives the rig's sightings, unless the servos or the board have changed since."""
    kept = rig.markers
    if not (kept and rig.teaching and rig.puzzle):
        return None
    same_board = set(kept.board_ids) <= set(board_ids(rig.puzzle.pegs))
    if not same_board or kept.servo_calibration != rig.teaching.servo_calibration:
        return None
    return Evidence(
        (kept.width_px, kept.height_px),
        dict(zip(kept.board_ids, np.reshape(kept.board_px, (-1, 4, 2)), strict=True)),
        np.array(kept.hand_deg),
        np.reshape(kept.hand_px, (-1, 4, 2)),
    )


def _rows(values: Vector) -> Any:
    rows = tomlkit.array().multiline(True)
    rows.extend(values.reshape(len(values), -1).round(3).tolist())
    return rows
