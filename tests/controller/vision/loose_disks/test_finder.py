"""Loose disks are found in the simulator's pictures, and compared with where it has put them."""

import math

import numpy as np
import pytest

from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout_from_rig import survey
from controller.motion.tabletop import ArmFrame
from controller.simulation import station as simulation
from controller.station.build_show import learned_board, taught_bump_detector
from controller.station.station import fresh_frame
from controller.vision.loose_disks.camera_fit import fit_camera
from controller.vision.loose_disks.finder import find_disk
from controller.vision.loose_disks.obstacles import find_obstacles
from controller.vision.loose_disks.stack_check import StackCheck
from sim.scene import Block
from sim.transforms import placed
from tests.support.games import Game, scenario

STACKS = ((2,), (), (3,))


@pytest.fixture(scope="module")
def station(taught_rig):
    return fitted(taught_rig)


def fitted(taught_rig):
    """Gives the reader, the taught picture and a camera fitted with and without the markers."""
    layout, board = survey(taught_rig.rig), learned_board(taught_rig)
    taught = taught_bump_detector(taught_rig, [peg.foot_mm for peg in layout.pegs])
    arm_frame = ArmFrame(layout.pegs, np.array([PAN_AXIS_X_MM, 0]))
    cameras = {
        bool(seen): fit_camera(
            arm_frame, layout.puzzle, taught.pegs_px, seen, (640, 480), board.model
        )
        for seen in (taught.markers_px, {})
    }
    return board, taught.picture, cameras


def photographed(taught_rig, pose, stacks=STACKS, things=()):
    game = Game(scenario(seed=1, start=stacks), taught_rig)
    game.world.contacts.put(1, pose)
    game.world.visitor = things
    game.station.clock.sleep(1)
    return game, fresh_frame(game.station, game.station.connect_camera())


@pytest.fixture(scope="module")
def look(taught_rig, station):
    board, _, cameras = station

    def look(pose, *, markers=True):
        """Gives disk 1 as found, and how far out that is. Both frames are laid on the pegs."""
        (game, frame), camera = photographed(taught_rig, pose), cameras[markers]
        tabletop = camera.tabletop(STACKS)
        if (disk := find_disk(1, frame, board.disk_colours(frame), camera, tabletop)) is None:
            return None, math.inf
        believed, true = tabletop.places_mm @ [1, 1j], game.world.board.axes_mm @ [1, 1j]
        turn = np.vdot(believed - believed.mean(), true - true.mean())
        place = (complex(*disk.centre_mm[:2]) - believed.mean()) * turn / abs(turn) + true.mean()
        return disk, abs(place - complex(*pose[:2, 3]))

    return look


@pytest.mark.parametrize(
    ("centre_mm", "tilt_deg"),
    [
        ((250, -30, 9), 0),
        ((180, 5, 9), 0),
        ((125, 60, 5), 0),
        ((245, 40, 19), 90),
        ((152, -35, 9), 0),
    ],
    ids=["on a marker", "behind a peg", "on the table", "on edge", "overhanging"],
)
def test_a_disk_is_found_where_it_lies(look, centre_mm, tilt_deg):
    disk, off_mm = look(placed(centre_mm, 0, math.radians(tilt_deg), 1.3))
    assert off_mm < min(2.5, 3 * disk.error_mm)
    assert disk.tilt_deg == pytest.approx(tilt_deg, abs=8)


def test_a_disk_that_faces_the_camera_is_told_from_its_mirror_image(look):
    """Standing almost on its edge, it would have the same outline."""
    disk, off_mm = look(placed((224, 90, 15), 0, math.radians(25), 0.3))
    assert disk.tilt_deg == pytest.approx(25, abs=8)
    assert max(off_mm, disk.error_mm) < 2


def test_without_markers_the_stated_error_is_larger_and_still_true(look):
    pose = placed((260, -30, 9))
    disk, off_mm = look(pose, markers=False)
    assert look(pose)[0].error_mm < disk.error_mm
    assert off_mm < 3 * disk.error_mm


@pytest.mark.long
def test_a_disk_that_bridges_two_stacks_is_found_on_top_of_them(tmp_path):
    stacks = ((4,), (5,), (2, 1))
    plan = scenario(seed=1, disks=5, start=stacks)
    game = Game(plan, rig_file := simulation.calibrated_rig(plan, tmp_path / "rig.toml"))
    game.world.contacts.put(3, placed((*game.world.board.axes_mm[:2].mean(axis=0), 19)))
    game.station.clock.sleep(1)
    frame = fresh_frame(game.station, game.station.connect_camera())
    board, _, cameras = fitted(rig_file)
    tabletop = cameras[True].tabletop(stacks)
    disk = find_disk(3, frame, board.disk_colours(frame), cameras[True], tabletop)
    assert math.dist(disk.centre_mm[:2], tabletop.places_mm[:2].mean(axis=0)) < 2.5
    assert disk.centre_mm[2] == pytest.approx(15, abs=1)


def test_a_disk_that_is_not_in_the_picture_is_not_found(look):
    assert look(placed((700, 500, 5)))[0] is None


@pytest.mark.parametrize(
    ("stacks", "is_shown"), [(STACKS, True), (((3,), (), (2,)), False), (((), (), (3, 2)), False)]
)
def test_stacks_behind_a_fallen_disk_are_confirmed_only_if_true(
    taught_rig, station, stacks, is_shown
):
    board, _, cameras = station
    _, frame = photographed(taught_rig, placed((236, -72, 19), 0, math.pi / 2), stacks)
    colours = board.disk_colours(frame)
    assert StackCheck(colours, cameras[True]).shows(STACKS) == is_shown


@pytest.mark.parametrize("colour", [None, (30, 30, 34), (60, 150, 200), (170, 110, 60)])
def test_a_thing_on_the_board_is_an_obstacle_and_shadows_are_none(taught_rig, station, colour):
    board, taught, cameras = station
    camera, tabletop = cameras[True], cameras[True].tabletop(STACKS)
    things = (Block(placed((190, 35, 10)), (20, 20, 12), colour),) if colour else ()
    _, frame = photographed(taught_rig, placed((250, -30, 9)), things=things)
    disk = find_disk(1, frame, board.disk_colours(frame), camera, tabletop)
    colours_then = board.disk_colours(taught)
    found_mm = find_obstacles(frame, taught, colours_then, disk, camera, tabletop)
    assert bool(len(found_mm)) == bool(colour)
    assert (np.linalg.norm(found_mm - (190, 35), axis=1) < 35).all()
