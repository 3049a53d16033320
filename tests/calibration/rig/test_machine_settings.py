import numpy as np
import pytest

from calibration.errors import RigError
from calibration.rig.dobot import Reach
from controller.arms.gcode import settings
from sim.devices.dobot_motion import LITE, MAGICIAN
from tests.support.steppers import preset


def test_commands_are_taken_as_people_write_them():
    rig = preset("grbl", gcode={"grip": " m03s1000 ; pump\nM08", "release": ["M5", "m9"]})
    assert settings.tool_commands(rig, 0, gripping=True) == ["M3 S1000", "M8"]
    assert settings.tool_commands(rig, 0, gripping=False) == ["M5", "M9"]


@pytest.mark.parametrize(
    ("model", "section", "reason"),
    [
        ("grbl", {"grip": "G0 Z-50"}, "as one M command"),
        ("grbl", {"grip": "M8 !"}, "as one M command"),
        ("grbl", {"grip": "M٨"}, "as one M command"),
        ("grbl", {"grip": []}, "grip"),
        ("grbl", {"grip": "M9"}, "must differ"),
        ("grbl", {"grip": "M106 S255"}, "does not switch a tool on grbl"),
        ("grbl", {"grip": "M8 X5"}, "does not switch a tool"),
        ("grbl", {"grip": "M3 S1 S2"}, "does not switch a tool"),
        ("marlin", {"grip": "M104 S250"}, "does not switch a tool on marlin"),
        ("marlin", {"grip": "M280 P0 S{jaws}"}, "needs jaw_values"),
        ("marlin", {"rest_mm": [110, 230, 100]}, "Y would be 230.0"),
        ("marlin", {"low_mm": [0, 0, 300]}, "must be less"),
    ],
)
def test_a_gcode_section_that_could_do_harm_is_refused(model, section, reason):
    with pytest.raises(RigError, match=reason):
        settings.settings(preset(model, gcode=section))


def test_a_dobot_must_be_able_to_reach_its_rest():
    with pytest.raises(RigError, match="it is too far from the arm"):
        preset("dobot", dobot={"rest_mm": [400, 0, 0]})


@pytest.mark.parametrize(("variant", "model"), [("magician", MAGICIAN), ("lite", LITE)])
def test_the_emulator_takes_every_point_that_is_thought_to_be_in_reach(variant, model):
    reach = Reach(preset("dobot", dobot={"variant": variant}).dobot)
    points_mm = np.random.default_rng(0).uniform((-100, -400, -200), (400, 400, 200), (3000, 3))
    allowed = [point for point in points_mm.tolist() if not reach.problem_at(np.array(point))]
    assert 100 < len(allowed) < 1500
    for x, y, z in allowed:
        joints_deg = model.joints((x, y, z, np.degrees(np.arctan2(y, x))))
        assert model.pose(joints_deg)[:3] == pytest.approx((x, y, z))
