from dataclasses import replace

import cv2
import numpy as np
import pytest

from sim.optics.lens import Lens
from sim.optics.room import Room, Surface
from sim.optics.view import View, reference_view
from sim.scene import Block, Peg, Ring, Scene
from tests.sim.optics.scenes import BOARD, BOARD_TOP_MM, FEET, PEGS, arm, mid_move, pose
from tests.support.long_cases import long_case

VIEW = reference_view(np.random.default_rng(0))
BARE = Room(
    surface=Surface.PLAIN,
    table_colour=(120, 120, 120),
    backdrop_colour=(120, 120, 120),
    colour_cast=(1, 1, 1),
    noise=0,
    blur_px=0,
    vignetting=0,
    exposure_drift=0,
)
GREY_BOARD = replace(BOARD, colour=(150, 150, 150))
EMPTY = Scene(GREY_BOARD, (), ())

# Each shape has its own hue, which shading leaves alone.
HUES = [(220, 0, 0), (220, 220, 0), (0, 220, 0), (0, 220, 220), (0, 0, 220), (220, 0, 220)]
TANGLE = Scene(
    GREY_BOARD,
    (Peg((200, 0, 4), 55, 8, 0, HUES[0]),),
    (
        Ring(pose(203, -2, 9), 54, 10, 16, HUES[1]),
        Ring(pose(198, 3, 19), 42, 10, 16, HUES[2]),
        Ring(pose(200, 2, 52, about_x=25), 36, 10, 16, HUES[3]),
    ),
    (
        Block(pose(200, -25, 40, about_z=20), (14, 8, 50), HUES[4]),
        Block(pose(195, 10, 30, about_x=50, about_z=-30), (10, 90, 8), HUES[5]),
    ),
)


def shoot(scene, view=VIEW, room=BARE, time_s=0.0, seed=0):
    return Lens(view, np.random.default_rng(seed), room).picture(scene, time_s)


def grey_at(picture, point_mm, view=VIEW):
    x, y = np.rint(view.project([point_mm])[0]).astype(int)
    return picture[y, x].mean()


def contains(shape, points):
    if isinstance(shape, Peg):
        x, y, z = (points - shape.foot_mm).T
        return (np.hypot(x, y) < shape.diameter_mm / 2) & (z > 0) & (z < shape.length_mm)
    own = (points - shape.pose[:3, 3]) @ shape.pose[:3, :3]
    if isinstance(shape, Block):
        return (np.abs(own) < np.divide(shape.size_mm, 2)).all(axis=1)
    across = 2 * np.hypot(own[:, 0], own[:, 1])
    within = np.abs(own[:, 2]) < shape.thickness_mm / 2
    return within & (across > shape.hole_mm) & (across < shape.diameter_mm)


def first_met(shapes, view, step):
    """By walking along each ray in short steps: an index into `shapes`, or -1."""
    x, y = (part[::step, ::step] for part in view.rays())
    rays = np.dstack([x, y, np.ones_like(x)]).reshape(-1, 3) @ view.axes
    met = np.full(len(rays), -1)
    for t in np.linalg.norm(np.subtract(view.eye_mm, view.target_mm)) + np.arange(55, -55, -0.5):
        for index, shape in enumerate(shapes):
            met[contains(shape, view.eye_mm + t * rays)] = index
        met[view.eye_mm[2] + t * rays[:, 2] < BOARD_TOP_MM] = -1
    return met.reshape(x.shape)


@pytest.mark.parametrize(
    "eye_mm",
    [
        (600, 0, 30),
        long_case((200, 0, 430)),
        (480, 200, 230),
        long_case((-60, -250, 200)),
        long_case((200, 400, 90)),
    ],
)
def test_shapes_hide_each_other_as_a_walk_along_each_ray_finds(eye_mm):
    view = View(eye_mm, (200, 0, 30), 900, 240, 240, distortion=-0.3)
    expected = first_met([*TANGLE.pegs, *TANGLE.rings, *TANGLE.blocks], view, step=3)
    hue, saturation, _ = cv2.split(cv2.cvtColor(shoot(TANGLE, view), cv2.COLOR_BGR2HSV)[::3, ::3])
    drawn = np.where(saturation > 100, np.rint(hue / 30) % 6, -1)
    labels, square = np.float32(expected), np.ones((3, 3))
    off_edges = cv2.dilate(labels, square) == cv2.erode(labels, square)
    assert len(np.unique(expected)) == 7
    assert (drawn == expected)[off_edges].all()
    assert (drawn == expected).mean() > 0.97


@pytest.mark.parametrize("corner", [(150, -110), (250, 105)])
def test_a_disk_is_drawn_where_it_projects_through_the_distortion(corner):
    view = View((200, 0, 400), (200, 0, 0), 800, distortion=-0.25)
    wafer = Ring(pose(*corner, 4.2), 12, 0.2, 1, (255, 0, 0))
    picture = shoot(replace(EMPTY, rings=(wafer,)), view).astype(np.float32)
    moments = cv2.moments(np.maximum(picture[..., 2] - picture[..., 0], 0))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert centre == pytest.approx(view.project([(*corner, 4.3)])[0], abs=0.2)


def test_a_sleeve_that_reaches_in_from_behind_the_camera_is_seen():
    view = View((500, 0, 100), (200, 0, 100), 700)
    sleeve = Block(pose(500, 40, 100), (400, 40, 40), (0, 200, 0))
    picture = shoot(replace(EMPTY, blocks=(sleeve,)), view)
    green = picture[240, :, 1] > 2 * picture[240, :, 0].astype(int)
    assert np.flatnonzero(green).tolist() == list(range(390, 640))


@pytest.mark.parametrize("height_mm", [4, 14], ids=["on the board", "on a disk"])
def test_a_shadow_falls_away_from_the_light(height_mm):
    disk = Ring(pose(200, 0, 9), 54, 10, 2, (150,) * 3)
    scene = replace(EMPTY, rings=(disk,) if height_mm > BOARD_TOP_MM else ())
    spot, clear = np.array([210, 0, height_mm]), (200, -100, 4)
    overhead = Block(pose(*(spot + 150 * BARE.towards_light)), (30, 30, 30), (200,) * 3)
    lit, shaded = shoot(scene), shoot(replace(scene, blocks=(overhead,)))
    kept = grey_at(shaded, spot) / grey_at(lit, spot)
    assert kept == pytest.approx(1 - BARE.shadow_depth, abs=0.03)
    assert grey_at(shaded, clear) == grey_at(lit, clear)


def test_a_picture_owes_nothing_to_the_ones_before():
    lens = Lens(replace(VIEW, roll_deg=9), np.random.default_rng(0), BARE)
    lens.picture(mid_move(0), 0)
    lens.view = VIEW
    lens.picture(replace(mid_move(5), board=replace(BOARD, pose=pose(190, 9, 2))), 0)
    lens.picture(mid_move(-20), 0)
    assert np.array_equal(lens.picture(mid_move(10), 0), shoot(mid_move(10)))


def test_a_run_repeats_from_its_seed_but_no_frame_repeats():
    def run(seed):
        rng = np.random.default_rng(seed)
        lens = Lens(reference_view(rng).scaled(0.25), rng, Room.drawn(rng))
        return [lens.picture(mid_move(), 0).tobytes() for _ in range(5)]

    assert run(1) == run(1) != run(2)
    assert len(set(run(1))) == 5


def test_noise_is_as_strong_as_the_room_says():
    noise = shoot(EMPTY, room=replace(BARE, noise=4)).astype(float) - shoot(EMPTY)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 4), abs=0.1)


def test_dimming_and_vignetting():
    normal = shoot(EMPTY)
    assert shoot(replace(EMPTY, brightness=0.2)).mean() == pytest.approx(normal.mean() / 5, abs=1)
    kept = shoot(EMPTY, room=replace(BARE, vignetting=0.3)) / normal
    assert (kept[240, 320, 1], kept[-1, -1, 1]) == pytest.approx((1, 0.7), abs=0.02)


def test_exposure_and_white_balance_drift_slowly():
    lens = Lens(VIEW.scaled(0.1), np.random.default_rng(0), replace(BARE, exposure_drift=0.1))
    blue, green, red = np.array([cv2.mean(lens.picture(EMPTY, t))[:3] for t in range(300)]).T
    assert 0.08 < np.ptp(green) / green.mean() < 0.22
    assert np.ptp(red / blue) > 0.05
    assert np.abs(np.diff(green)).max() / green.mean() < 0.02


def test_drawn_rooms_vary_and_all_render():
    rng = np.random.default_rng(0)
    rooms = [Room.drawn(rng) for _ in range(30)]
    scene = Scene(BOARD, PEGS, (), arm(0))
    greys = [
        grey_at(shoot(scene, VIEW.scaled(0.2), r), (200, 145, 0), VIEW.scaled(0.2)) for r in rooms
    ]
    assert {room.surface for room in rooms} == set(Surface)
    assert min(greys) < 50 < 150 < max(greys)


def test_a_peg_narrows_to_its_tip():
    view = View((600, 0, 40), (FEET[1][0], 0, 40), 2000)
    picture = shoot(replace(EMPTY, pegs=(replace(PEGS[1], colour=(0, 0, 220)),)), view)
    widths = (picture[..., 0] > 2 * picture[..., 2].astype(int)).sum(axis=1)
    rows = view.project([(FEET[1][0], 0, z) for z in (30, 57, 60)])[:, 1].astype(int)
    shaft, taper, above = widths[rows] * (600 - FEET[1][0]) / 2000
    assert shaft == pytest.approx(8, abs=0.3)
    assert 0 == above < taper < 4
