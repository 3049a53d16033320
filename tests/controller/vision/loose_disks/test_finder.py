"""Loose disks are found in the simulator's pictures, and compared with where it has put them."""

import math

import numpy as np
import pytest

from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout_from_rig import survey
from controller.motion.tabletop import ArmFrame
from controller.station.build_show import learned_board, taught_bump_detector
from controller.station.station import fresh_frame
from controller.vision.loose_disks.camera_fit import fit_camera
from controller.vision.loose_disks.finder import find_disk
from sim.transforms import placed
from tests.support.games import Game, scenario

STACKS = ((2,), (), (3,))


@pytest.fixture(scope="module")
def look(taught_rig):
    layout, board = survey(taught_rig.rig), learned_board(taught_rig)
    taught = taught_bump_detector(taught_rig, [peg.foot_mm for peg in layout.pegs])
    arm_frame = ArmFrame(layout.pegs, np.array([PAN_AXIS_X_MM, 0]))

    def look(pose, *, markers=True):
        """Gives disk 1 as found, and how far out that is. Both frames are laid on the pegs."""
        game = Game(scenario(seed=1, start=STACKS), taught_rig)
        game.world.contacts.put(1, pose)
        game.station.clock.sleep(1)
        frame = fresh_frame(game.station, game.station.connect_camera())
        markers_px = taught.markers_px if markers else {}
        camera = fit_camera(arm_frame, layout.puzzle, taught.pegs_px, markers_px, (640, 480), board.model)
        tabletop = camera.tabletop(STACKS)
        if (disk := find_disk(1, board.disk_colours(frame), camera, tabletop)) is None:
            return None, math.inf
        believed, true = tabletop.places_mm @ [1, 1j], game.world.board.axes_mm @ [1, 1j]
        turn = np.vdot(believed - believed.mean(), true - true.mean())
        place = (complex(*disk.centre_mm[:2]) - believed.mean()) * turn / abs(turn) + true.mean()
        return disk, abs(place - complex(*pose[:2, 3]))

    return look


@pytest.mark.parametrize(
    ("centre_mm", "tilt_deg"),
    [((250, -30, 9), 0), ((180, 5, 9), 0), ((125, 60, 5), 0), ((245, 40, 19), 90)],
    ids=["on a marker", "behind a peg", "on the table", "on edge"],
)
def test_a_disk_is_found_where_it_lies(look, centre_mm, tilt_deg):
    disk, off_mm = look(placed(centre_mm, 0, math.radians(tilt_deg), 1.3))
    assert off_mm < min(2.5, 3 * disk.error_mm)
    assert disk.tilt_deg == pytest.approx(tilt_deg, abs=8)


def test_without_markers_the_stated_error_is_larger_and_still_true(look):
    pose = placed((260, -30, 9))
    disk, off_mm = look(pose, markers=False)
    assert look(pose)[0].error_mm < disk.error_mm
    assert off_mm < 3 * disk.error_mm


def test_a_disk_that_is_not_in_the_picture_is_not_found(look):
    assert look(placed((700, 500, 5)))[0] is None
