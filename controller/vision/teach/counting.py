"""Checks that a taught tower has as many disks as a person says.

Any tower can be fitted with any number of disks: rims and shadows make up for those that are not
there. So the fit is compared with fits of other numbers, and only a plain difference is refused.
"""

import numpy as np

from calibration.messages import Message, counted
from controller.errors import InputError
from controller.vision.model import Model, model_of
from controller.vision.reading import Image, Stacks
from controller.vision.teach.first_picture import fit_layout
from controller.vision.teach.perspective import Clicks

_REAL_SHARE = 0.5
"""A real disk adds at least this share of what the tower's other disks do to the fit's score."""
_MOST_MISCOUNTED = 4


def check_count(image: Image, stacks: Stacks, clicks: Clicks, claimed: Model) -> None:
    """Raises `InputError` if the picture shows a tower of more disks, or of fewer."""
    if sum(map(bool, stacks)) > 1:
        return

    def tower_of(disks: int) -> Model:
        tower = tuple(tuple(range(disks, 0, -1)) if stack else () for stack in stacks)
        return model_of(image, fit_layout(image, tower, clicks))

    said = claimed.disks
    if _is_neat(claimed):
        if _is_neat(taller := tower_of(said + 1)) and _adds_real_disks(claimed, taller):
            raise InputError(
                Message(
                    "The picture shows more disks than the {said} that were given. "
                    "Give the right number, or take the others off the board.",
                    said=said,
                )
            )
        return
    shorter = map(tower_of, range(said - 1, max(said - 1 - _MOST_MISCOUNTED, 0), -1))
    if (neat := next(filter(_is_neat, shorter), None)) and not _adds_real_disks(neat, claimed):
        raise InputError(
            counted(
                "The picture shows {count} disk, not {said}. Give that number, or add the others.",
                "The picture shows {count} disks, not {said}. Give that number, or add the others.",
                neat.disks,
                said=said,
            )
        )


def _is_neat(model: Model) -> bool:
    """Says whether each disk has a clear outline and an even share of the tower, all to itself."""
    is_even = model.fit.gaps.min() > 0.5
    # In a painted set, two neighbours of one colour are likely the top and the wall of one disk.
    twins = np.diag(np.minimum(model.alike, model.alike.T), 1) > 0.5
    return bool(is_even and model.traced.min() > 0.7 and (twins.all() or not twins.any()))


def _adds_real_disks(shorter: Model, taller: Model) -> bool:
    gain = (taller.fit.score - shorter.fit.score) / (taller.disks - shorter.disks)
    return gain > _REAL_SHARE * shorter.fit.score / shorter.disks
