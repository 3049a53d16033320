import json

import numpy as np
import pytest

from calibration.errors import UnreachableError
from calibration.so101 import gripper
from calibration.so101.encoders import ServoScale
from calibration.so101.kinematics import MAKER_LIMITS_DEG, ArmModel, GripperPose
from sim.bodies.so101_links import HAND, So101Body
from sim.transforms import applied


def test_both_kinematics_match_the_poses_that_mujoco_computed(shared):
    vectors = json.loads((shared / "devices/vectors/so101-fk.json").read_text())
    for pose in vectors["poses"]:
        joints_deg, wanted_mm = (
            np.array(pose["joints_deg"]),
            pytest.approx(pose["position_mm"], abs=0.02),
        )
        on_the_table = (0, 0, 2.4)
        assert ArmModel().forward(joints_deg).point_mm - on_the_table == wanted_mm
        frame = So101Body().frames(joints_deg)[HAND]
        assert applied(frame, np.array([-7.9, -0.218121, -98.1274])) - on_the_table == wanted_mm
        assert frame[:3, :3] * (-1, 1, -1) == pytest.approx(
            np.array(pose["rotation_rows"]), abs=1e-4
        )


def test_the_closed_form_agrees_with_the_simulators_chain_about_where_a_disk_is_held():
    for joints_deg in np.random.default_rng(1).uniform(*MAKER_LIMITS_DEG.T, (200, 6)):
        chain_mm = applied(
            So101Body().frames(joints_deg)[HAND], np.array([-7.9 + 21, -0.218, -98.127])
        )
        assert ArmModel().forward(joints_deg, 21).point_mm == pytest.approx(chain_mm, abs=0.02)


def test_inverse_undoes_forward():
    rng = np.random.default_rng(2)
    for _ in range(200):
        model = ArmModel(rng.uniform(-5, 5, 6))
        joints_deg = rng.uniform([-100, -20, -50, -20, -150, 0], [100, 50, 30, 60, 150, 60])
        assert model.inverse(model.forward(joints_deg, 15)) == pytest.approx(joints_deg, abs=1e-6)


@pytest.mark.parametrize(
    ("point_mm", "cause"), [((600, 0, 50), "too far"), ((214, 0, 110), "wrist_flex would be at")]
)
def test_an_unreachable_pose_says_why(point_mm, cause):
    with pytest.raises(UnreachableError, match=cause):
        ArmModel().inverse(GripperPose(np.array(point_mm, float), 7.9, 90, -87, 10))


@pytest.mark.parametrize(("jaw_deg", "gap_mm"), [(-10, 2), (0, 16), (20, 45), (40, 71)])
def test_the_jaws_gap_is_as_the_meshes_give_it(jaw_deg, gap_mm):
    assert gripper.gap_mm(jaw_deg) == pytest.approx(gap_mm, abs=0.6)
    assert gripper.jaw_deg(gripper.gap_mm(jaw_deg)) == pytest.approx(jaw_deg)


def test_an_owners_lerobot_calibration():
    ranges = [(746, 3477), (822, 3211), (901, 3110), (849, 3216), (135, 3984), (1975, 3565)]
    scale = ServoScale([(-1365, *pair) for pair in ranges])
    assert scale.to_deg([2048] * 5 + [1975])[[0, 5]] == pytest.approx([-5.58, -11], abs=0.01)
    assert scale.to_ticks(np.full(6, 300.0)) == [high for _, high in ranges]
