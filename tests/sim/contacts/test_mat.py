"""What disks do on the paper mat, where no peg holds them. Both worlds must agree."""

import importlib.util

import numpy as np
import pytest

from calibration import mat
from sim.boards import DESIGNS
from sim.world import Setup, World
from tests.sim.contacts.bench import PEG, Bench

MAT = DESIGNS["mat"]
_NO_MUJOCO = pytest.mark.skipif(not importlib.util.find_spec("mujoco"), reason="needs MuJoCo")


@pytest.fixture(params=["simple", pytest.param("physics", marks=_NO_MUJOCO)])
def world(request):
    return request.param


def push(bench, disk, by_mm):
    """Sweeps the closed fingers sideways into a disk's rim, at the height of its middle."""
    _, y_mm, z_mm = bench.centre_mm(disk)
    rim_mm = y_mm + bench.board.diameter_mm(disk) / 2
    bench.go(0, rim_mm + 25, z_mm - 1, 4)
    bench.go(y_mm=rim_mm + 12 - by_mm, speed_mm_s=60)
    bench.wait(0.5)


def test_a_disk_stays_as_far_off_centre_as_it_was_set_down(world):
    bench = Bench(world, MAT, (4, 2))
    bench.hover(2, 9, 0)
    bench.carry(9, 0, MAT.disk_thickness_mm)
    bench.let_go()
    assert bench.stack == (4, 2)
    assert bench.centre_mm(2)[:2] == pytest.approx((9, 0), abs=1.5)
    assert not bench.strikes


def test_a_disk_that_has_dropped_on_the_paper_comes_to_rest(world):
    bench = Bench(world, MAT, (1,))
    bench.hover(1, 0, 0)
    bench.carry(0, 0, 2)
    bench.let_go()
    before_mm = bench.centre_mm(1)
    bench.wait(1.5)
    assert bench.centre_mm(1) == pytest.approx(before_mm, abs=0.05)


def test_a_pushed_disk_slides_and_takes_the_one_on_it_along(world):
    bench = Bench(world, MAT, (5, 1))
    push(bench, 5, by_mm=9)
    assert bench.stack == (5, 1)
    assert bench.centre_mm(5)[1] < -4
    assert bench.centre_mm(1)[1] < -4


def test_a_disk_that_is_pushed_past_the_edge_of_the_one_beneath_falls_off(world):
    bench = Bench(world, MAT, (2, 1))
    push(bench, 1, by_mm=40)
    assert bench.stack == (2,)
    assert bench.centre_mm(1)[2] < MAT.disk_thickness_mm


def test_a_disk_that_is_pushed_off_its_place_is_on_no_stack(world):
    bench = Bench(world, MAT, (3,))
    push(bench, 3, by_mm=25)
    assert bench.truth_log.stacks() == ((), (), ())


def test_fingers_that_go_too_low_strike_the_table_through_the_paper(world):
    bench = Bench(world, MAT, ())
    bench.go(0, 20, 10, 40)
    bench.go(z_mm=-3)
    bench.wait(0.2)
    assert bench.strikes in ({"the hand struck the table"}, {"the hand struck the board"})


def test_a_person_leaves_each_disk_some_millimetres_off():
    offsets_mm = []
    for seed in range(8):
        world = World(Setup(seed, MAT))
        world.arrange(((), (4, 3, 2, 1), ()))
        assert world.truth_log.stacks()[PEG] == (4, 3, 2, 1)
        offsets_mm.append(world.contacts.poses[1][:2, 3] - world.board.axes_mm[PEG])
    assert 3 < np.linalg.norm(offsets_mm, axis=1).mean() < 8


def test_the_simulated_print_is_the_mat_that_is_drawn_but_never_exactly():
    board = World(Setup(3, MAT)).board
    printed = {decal.number: decal.pose[:2, 3] for decal in board.stickers.lying_on(board.slab)}
    simulated = np.vstack([board.axes_mm, [printed[marker.id] for marker in mat.MARKERS]])
    drawn = np.vstack([mat.PLACES_MM, [marker.centre_mm[:2] for marker in mat.MARKERS]])
    simulated_mm, drawn_mm = (
        np.linalg.norm(points[:, None] - points, axis=2) for points in (simulated, drawn)
    )
    assert 0 < np.abs(simulated_mm - drawn_mm).max() < 2
    assert np.abs(simulated - drawn).max() < 8


def test_the_mat_fits_the_part_of_a_sheet_that_printers_reach():
    with_borders_mm = [
        marker.centre_mm + (marker.corners_mm - marker.centre_mm) * 8 / 6 for marker in mat.MARKERS
    ]
    from_centre_mm = np.abs(np.vstack(with_borders_mm)[:, :2] - mat.SHEET_CENTRE_MM)
    assert (2 * from_centre_mm.max(axis=0) < mat.PRINTABLE_MM).all()
