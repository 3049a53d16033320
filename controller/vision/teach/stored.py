"""Adds a taught picture to a rig file."""

from pathlib import Path

import cv2

from calibration.rig.file import RigFile
from calibration.rig.schema import required
from controller.vision.reading import Image, Stacks

MOST_PICTURES = 20
_LASTING = 2
"""The clicks belong to the first picture, and the fit may start from the second."""


def with_taught_picture(rig_file: RigFile, image: Image, state: Stacks) -> RigFile:
    """Stores a picture beside the rig, and returns the rig with it, unsaved.

    When the rig is full, the oldest picture that the fit does not start from makes way.
    """
    pictures = [each.model_dump() for each in required(rig_file.rig.vision, "vision").pictures]
    name = rig_file.keep_picture(cv2.imencode(".png", image)[1].tobytes())
    if all(each["file"] != name for each in pictures):
        pictures.append({"file": name, "state": [list(stack) for stack in state]})
    kept = pictures[:_LASTING] + pictures[_LASTING:][_LASTING - MOST_PICTURES :]
    return rig_file.changed({"vision": {"pictures": kept}})


def keep_taught_picture(rig_path: Path, image: Image, state: Stacks) -> None:
    """Adds a picture to the rig as it is on disk, which may have been edited since it was loaded."""
    with_taught_picture(RigFile.load(rig_path), image, state).save()
