"""Which loose disks an arm that cannot turn its tool may go for."""

import numpy as np
import pytest

from controller.motion.cartesian_loose_grips import CartesianLooseGrips
from controller.motion.tabletop import ArmFrame, Hindrance, LooseDisk, NoGripError, Tabletop
from tests.support.arms import preset_layout


def test_a_level_gripper_does_not_reach_through_a_peg_for_a_disk_beyond_it():
    layout = preset_layout("eezybot")
    frame = ArmFrame(layout.pegs, np.zeros(2))
    grips = CartesianLooseGrips(layout, frame, Tabletop(layout.puzzle, frame.places_mm, ((),) * 3))
    middle_mm = np.append(frame.places_mm[1], layout.puzzle.disk_thickness_mm / 2)

    between_mm = np.append(frame.places_mm[1:].mean(axis=0), middle_mm[2])
    over_mm, _ = grips.taking(LooseDisk(1, between_mm))
    assert over_mm[:2] == pytest.approx(between_mm[:2])
    with pytest.raises(NoGripError, match=Hindrance.WEDGED):
        grips.taking(LooseDisk(1, np.add(middle_mm, (40, 0, 0))))
