"""Any arm on the simulator, driven with no camera and judged by the truth."""

from pathlib import Path

from calibration.rig.file import RigFile, preset_text
from controller.cli.station_options import SimulatedArm
from controller.simulation.arm_under_test import ArmUnderTest as Flight
from controller.simulation.arm_under_test import arm_scenario, rig_for
from controller.station.arm_families import CARTESIAN

__all__ = ["ARMS", "CARTESIAN_ARMS", "Flight", "arm_scenario", "preset_layout", "rig_for"]

ARMS = [str(arm) for arm in SimulatedArm]
CARTESIAN_ARMS = ARMS[1:]
ONE_ARM_PER_DRIVER = ["so101", "pca9685", "grbl", "marlin", "dobot", "mycobot"]
"""Calibrating an arm of hobby servos is slow, so the default run shares just one."""


def preset_layout(arm, /, **changes):
    rig_file = RigFile.from_text(Path("rig.toml"), preset_text(arm))
    return CARTESIAN.layout(rig_file.changed(changes).rig)
