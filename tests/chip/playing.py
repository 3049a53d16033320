"""A whole game in which the simulated joints follow the pulses on the simulated chip's pins."""

from dataclasses import replace

from controller.simulation import station
from tests.chip.chip import Chip
from tests.support.games import Game
from tests.support.servo_arms import rebuilt, servo_scenario


def play_on_chip(build, folder, arm, disks, faults=(), start=None):
    """The arm is measured and taught on the emulator, which must therefore agree with the chip."""
    scenario, chip = servo_scenario(arm, seed=1, disks=disks, faults=faults), Chip(build)
    rig_file = station.calibrated_rig(scenario, folder / "rig.toml")
    with rebuilt(arm, chip):
        return Game(replace(scenario, start=start or scenario.start), rig_file).play(), chip
