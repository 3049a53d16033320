"""Calibration by markers on the simulator, and the truth to hold it against."""

from dataclasses import dataclass, field
from unittest import mock

import numpy as np

from calibration.procedures import arm_requests
from calibration.so101 import gripper
from calibration.so101.layout_from_rig import survey
from controller.setup.auto import with_auto_calibration
from controller.setup.check.run import check_station
from controller.setup.runners.joint import carry_out
from controller.simulation.station import measured_rig, playing_world, station_in
from controller.station.arm_families import JOINT
from sim.bodies.so101_links import FINGER_FACE_X_MM, HAND
from sim.transforms import applied
from sim.world import World

_DISK_MM = 42


@dataclass
class Bench:
    """A simulated station on which to run one procedure."""

    scenario: object
    rig_file: object
    truth: list = field(default_factory=list)

    def __post_init__(self):
        self.world = playing_world(self.scenario, self.truth.append)
        self.station = station_in(self.world, self.rig_file)

    @classmethod
    def untaught(cls, scenario, folder):
        return cls(scenario, measured_rig(scenario, folder / "rig.toml"))

    def auto(self):
        with self.station:
            return with_auto_calibration(self.station)

    def check(self, **options):
        with JOINT.driving(self.station, taught=True) as loop:
            return check_station(self.station, loop, **options)

    @property
    def collisions(self):
        return [event["what"] for event in self.truth if event["event"] == "collision"]


def true_errors_mm(scenario, rig_file, layout=None, board=None):
    """From each peg's tip to where the layout holds a disk for it, less the scatter of one try."""
    world, layout = World(scenario.setup, day=7), layout or survey(rig_file.rig)
    world.move_board(board or world.board)
    height_mm = layout.puzzle.peg_length_mm + 3

    def visit():
        errors_mm = []
        yield arm_requests.SetJaw(gripper.jaw_deg(_DISK_MM))
        for peg, axis_mm in enumerate(world.board.axes_mm):
            read_deg = yield arm_requests.Present(layout, peg, height_mm, _DISK_MM)
            short_deg = layout.model.inverse(layout.gripper_at(peg, height_mm, _DISK_MM)) - read_deg
            frame = world.arm.body.frames(world.arm.angles_deg + short_deg)[HAND]
            grip_mm = applied(frame, np.array([FINGER_FACE_X_MM + _DISK_MM / 2, 0, -98.1]))
            errors_mm.append(float(np.linalg.norm(grip_mm[:2] - axis_mm)))
        return errors_mm

    with mock.patch("sim.bodies.so101_arm.SCATTER_DEG", 0), station_in(world, rig_file) as station:
        return carry_out(visit(), station.connect_arm(), prompter=None)


def shifted(rig_file, shifts_mm):
    """A rig whose pegs are wrong by so much, from A onwards."""
    shifts = [{"shift_mm": [float(mm) for mm in shift_mm]} for shift_mm in shifts_mm]
    return rig_file.changed({"pegs": dict(zip("ABCD", shifts, strict=False))})
