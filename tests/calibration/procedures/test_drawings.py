from xml.etree import ElementTree

import pytest

from calibration.cartesian.placement import describe_places
from calibration.procedures.hobby_servos import measure_servos
from calibration.procedures.placement_drawings import board_placement
from calibration.procedures.pose_drawings import drawing_for, tower
from calibration.procedures.questions import Chore, Guide, Job
from calibration.rig.file import RigFile, preset_text
from calibration.rig.models import MODELS, Family
from controller.station.arm_families import CARTESIAN

CARTESIAN_ARMS = [name for name, m in MODELS.items() if m.preset and m.family is Family.CARTESIAN]


def labels(drawing):
    return [each.text for each in ElementTree.fromstring(drawing).iter() if each.text]


def preset(arm):
    return RigFile.from_text(arm, preset_text(arm)).rig


def test_each_pose_has_a_drawing_of_its_own():
    poses = [Chore(Job.HOLD_MIDDLE, ""), Chore(Job.FOLD, "")]
    poses += [Chore(Job.STACK_TOWER, "", drawing=tower(on_mat=mat)) for mat in (False, True)]
    poses += [Chore(job, "", j) for job in (Job.TURN_JOINT, Job.PLUG_ONE_SERVO) for j in range(6)]
    poses += [Guide("", peg, height_mm) for peg in range(4) for height_mm in (0, 45)]
    drawings = [drawing_for(pose) for pose in poses]
    assert len(set(drawings)) == len(poses)
    assert all(len(ElementTree.fromstring(drawing)) for drawing in drawings)


@pytest.mark.parametrize("arm", CARTESIAN_ARMS)
def test_the_board_is_drawn_with_the_places_of_its_pegs(arm):
    rig = preset(arm)
    drawn = labels(board_placement(CARTESIAN.layout(rig)))
    assert {f"y {peg.foot_mm[1]:z.0f}" for peg in rig.pegs.values()} <= set(drawn)


def test_a_braccios_riser_is_named_and_drawn():
    rig = preset("braccio")
    assert "riser, with its foot 86 mm above" in describe_places(CARTESIAN.layout(rig))
    assert "86 mm" in labels(board_placement(CARTESIAN.layout(rig)))
    assert "70°" in labels(next(measure_servos(rig.servos, -86)).drawing)
