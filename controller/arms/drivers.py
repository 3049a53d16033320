"""The driver for each model of arm that moves in straight lines."""

from calibration.cartesian.hobby_servo_kinematics import servo_kinematics
from calibration.rig.models import MODELS
from controller.arms.cartesian_arm import CartesianDriver
from controller.arms.dobot.driver import DobotArm, dobot_reach
from controller.arms.gcode import settings as gcode
from controller.arms.gcode.grbl import GrblArm
from controller.arms.gcode.marlin import MarlinArm
from controller.arms.hobby_servos.driver import ServoArm
from controller.arms.mycobot.driver import MyCobotArm
from controller.arms.mycobot.reach import mycobot_reach
from controller.arms.plugin_driver import plugin_driver
from firmware_protocol import dobot, register_map

_HOBBY_SERVOS = CartesianDriver(servo_kinematics, lambda rig: register_map.BAUD, ServoArm)

CARTESIAN_DRIVERS: dict[str, CartesianDriver] = {
    "grbl": CartesianDriver(gcode.workspace, gcode.baud, GrblArm),
    "marlin": CartesianDriver(gcode.workspace, gcode.baud, MarlinArm),
    "dobot": CartesianDriver(dobot_reach, lambda rig: dobot.BAUD, DobotArm),
    "mycobot": CartesianDriver(mycobot_reach, lambda rig: mycobot_reach(rig).baud, MyCobotArm),
    **{name: _HOBBY_SERVOS for name, model in MODELS.items() if model.section == "servos"},
    **{name: plugin_driver(model.plugin) for name, model in MODELS.items() if model.plugin},
}
