"""Disks that are on no stack, and the parts of the arm that only they bring near the table."""

from dataclasses import replace

import numpy as np
import pytest

from sim.bodies.so101_links import So101Body
from sim.contacts import loose
from sim.contacts.disk import Disk
from sim.contacts.interface import Drive
from sim.transforms import placed
from sim.unavoidable_contact import Excuses
from tests.sim.contacts.bench import KIT, STIFFNESS_NM_PER_DEGREE, TOY, Bench
from tests.sim.contacts.test_rules import world  # noqa: F401


def test_a_disk_is_taken_from_the_board(world):  # noqa: F811
    bench = Bench(world, stack=())
    bench.go(-40, 60, 70, 50)
    bench.put(3, -40, 40, 5)
    bench.wait(0.1)
    bench.take(3)
    bench.carry(-40, 40, 30)
    assert bench.centre_mm(3)[2] == pytest.approx(35, abs=1.5)
    assert not bench.strikes


def test_a_finger_that_lands_on_a_loose_disk_is_a_collision(world):  # noqa: F811
    bench = Bench(world, stack=())
    bench.go(-40, 52, 70, 60)
    bench.put(5, -40, 40, 5)
    bench.wait(0.1)
    bench.go(z_mm=4)
    bench.wait(0.1)
    assert "a finger struck disk 5" in bench.strikes


def test_the_wrist_collides_too(world):  # noqa: F811
    bench = Bench(world, TOY, stack=())
    # The gripper points up, clear of everything, while the shoulder lowers the wrist on a peg.
    for lift_deg in np.arange(20, 80, 0.5):
        angles_deg = np.array([0, lift_deg, -25, -90, 0, 0.0])
        frames = So101Body().frames(angles_deg)
        drive = Drive(angles_deg, frames, STIFFNESS_NM_PER_DEGREE, np.full(6, 1.86), guided=False)
        if strikes := bench.contacts.step(0.02, drive).strikes:
            break
    assert strikes
    assert all("wrist" in strike or "forearm" in strike for strike in strikes)


def test_a_disk_bounces_in_mujoco_and_then_lies_still():
    pytest.importorskip("mujoco")
    bench, heights_mm = Bench("physics", stack=()), []
    bench.go(0, -40, 90, 40)
    bench.put(3, 20, 45, 66)
    for _ in range(60):
        bench.wait(0.02)
        heights_mm.append(bench.centre_mm(3)[2] - 5)
    assert 8 < max(heights_mm[6:]) < 30
    assert np.ptp(heights_mm[-10:]) == 0


@pytest.mark.parametrize("fence_mm", [0, 14])
def test_the_simple_worlds_disks_land_in_every_way_and_never_inside_anything(fence_mm):
    board, rng = Bench("simple", replace(KIT, fence_mm=fence_mm)).board, np.random.default_rng(0)
    seated = [Disk(5, 54, 10, placed((*board.axes_mm[1], 9)), 1)]
    disk = Disk(1, 30, 10, placed((*(board.axes_mm[1] - (5, 55)), 70)), None)
    poses = np.array([loose.dropped(board, disk, np.pi / 2, seated, rng) for _ in range(80)])
    assert all(loose.overlap_mm(board, disk, pose, seated) <= 0 for pose in poses)
    assert set(np.digitize(poses[:, 2, 2], [0.1, 0.97])) == {0, 1, 2}
    rolled_away = max(board.nearest_peg(pose[:3, 3])[1] for pose in poses) > 200
    assert rolled_away == (not fence_mm)


@pytest.mark.parametrize(("past_edge_mm", "tips"), [(-3, False), (5, True), (20, False)])
def test_a_disk_whose_centre_is_past_the_boards_edge_tips_onto_the_table(past_edge_mm, tips):
    board, disk = Bench("simple", KIT).board, Disk(1, 30, 10, placed((0, 0, 0)), None)
    place_mm = board.slab.pose @ (board.slab.size_mm[0] / 2 + past_edge_mm, 0, 0, 1)
    disk.pose = loose.resting(board, disk, place_mm, [])
    assert (disk.tilt_rad > 0.1) == tips
    lowest_mm = disk.centre_mm[2] - disk.half_height_mm
    assert lowest_mm == pytest.approx(board.top_mm * (past_edge_mm < 0), abs=0.5)


def test_a_jam_is_excused_only_for_as_long_as_opening_takes():
    excuses, strike = Excuses(), "disk 5 struck the side of peg A"
    excuses.jaws_jammed(10)
    assert excuses.cause_of("a finger struck disk 4", 10.1) is None
    assert excuses.cause_of(strike, 10.1) == "jam"
    assert not excuses.has_outlasted(strike, 10.5)
    assert excuses.has_outlasted(strike, 10.7)
    assert excuses.cause_of(strike, 10.7) is None
