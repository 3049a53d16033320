"""Builds the hand watch for a rig, and keeps what the operator has declared to be scenery."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from calibration.files import write_atomically
from calibration.geometry import Vector
from calibration.rig.file import RigFile
from calibration.rig.schema import Peg, Puzzle, Rig, Vision
from calibration.so101.kinematics import ArmModel
from controller.errors import InputError
from controller.vision.capture.pictures import read_picture
from controller.vision.hand_watch.arm_zone import LONGEST_REACH_MM, ArmZone
from controller.vision.hand_watch.watch import HandWatch, Surroundings
from controller.vision.reading import Image

_USUAL_LATENCY_S = 0.3
_REACHES_MM = {"dobot": 340.0, "mycobot": 280.0}
"""The makers' figures, for the arms whose size is fixed."""


def hand_watch_for(rig_file: RigFile, latency_s: float | None = None) -> HandWatch:
    """Returns a watch that knows as much of the empty scene and of the arm as the rig does.

    `latency_s` is the camera's, if the caller knows it better than the rig.
    """
    known = surroundings_of(rig_file)
    if latency_s is not None:
        known = replace(known, latency_s=latency_s)

    def keep(picture: Image) -> None:
        # If it cannot be kept, the operator is merely asked again at the next start.
        if vision := rig_file.rig.vision:
            with suppress(OSError):
                write_atomically(
                    _accepted_path(rig_file, vision), cv2.imencode(".png", picture)[1].tobytes()
                )

    return HandWatch(known, keep)


def surroundings_of(rig_file: RigFile) -> Surroundings:
    """Returns what a rig says of the empty scene, the pegs and the arm."""
    rig = rig_file.rig
    latency_s = (rig.camera and rig.camera.latency_s) or _USUAL_LATENCY_S
    if rig.vision is None:
        return Surroundings(latency_s=latency_s)
    scenes = [read_picture(rig_file.picture_path(picture.file)) for picture in rig.vision.pictures]
    size_px = scenes[0].shape[1], scenes[0].shape[0]
    with suppress(InputError):
        scenes.append(read_picture(_accepted_path(rig_file, rig.vision)))
    pegs = (np.array(rig.vision.pegs_px) / (size_px * 2)).tolist()
    return Surroundings(scenes, pegs, _arm_zone(rig, rig.vision, size_px), latency_s)


def _accepted_path(rig_file: RigFile, vision: Vision) -> Path:
    """Returns the file for the picture that the operator last declared free of hands.

    It is named after the first picture, so that teaching the camera afresh leaves it behind.
    """
    first = rig_file.picture_path(vision.pictures[0].file)
    return first.with_name(f"{first.stem}-scenery.png")


def _arm_zone(rig: Rig, vision: Vision, size_px: tuple[int, int]) -> ArmZone | None:
    if not (rig.puzzle and rig.pegs and len(rig.pegs) == len(vision.pegs_px)):
        return None
    feet_mm = np.array([_foot_mm(peg, rig.puzzle) for peg in rig.pegs.values()])
    pegs_mm = np.stack([feet_mm, np.add(feet_mm, (0, 0, rig.puzzle.peg_length_mm))], axis=1)
    travel_mm = (rig.gcode.low_mm, rig.gcode.high_mm) if rig.gcode else None
    settings = rig.gcode or rig.dobot or rig.servos
    rest_mm = np.array(settings.rest_mm) if settings else None
    reach_mm = _REACHES_MM.get(rig.arm.model if rig.arm else "", LONGEST_REACH_MM)
    pegs_px = np.reshape(vision.pegs_px, (-1, 2, 2))
    return ArmZone(pegs_mm, pegs_px, size_px, rest_mm, travel_mm, reach_mm)


def _foot_mm(peg: Peg, puzzle: Puzzle) -> Vector:
    """Returns a peg's foot in the frame in which the control loop gives the tool's point."""
    if peg.foot_mm is not None:
        return np.array(peg.foot_mm, float)
    return ArmModel().forward(np.array(peg.low_deg), puzzle.diameter_mm(1) / 2).point_mm
