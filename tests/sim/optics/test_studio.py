from dataclasses import replace

import numpy as np
import pytest

from sim.optics.outlines import outline_mm
from sim.optics.studio.framing import HEIGHT_PX, VIEWPOINTS, WIDTH_PX, behind_camera, from_viewpoint
from sim.optics.studio.picture import Studio
from sim.optics.view import reference_view
from sim.scene import Aim, Block, Finish, Scene
from tests.sim.optics.scenes import BOARD, PEGS, disk, mid_move, pose
from tests.support.arms import Flight
from tests.support.long_cases import long_case

CAMERA = reference_view(np.random.default_rng(0))
BARE = Scene(BOARD, PEGS, ())


@pytest.fixture(scope="module")
def studio():
    return Studio(CAMERA)


def in_picture(camera_px, camera_box):
    left, top, width, _ = camera_box
    return (np.asarray(camera_px) + 0.5) * width / CAMERA.width_px + (left, top) - 0.5


def red_pixels(picture):
    return np.argwhere(picture[..., 2] > 1.4 * picture[..., 1] + 10)[:, ::-1]


@pytest.mark.parametrize("aim", [None, Aim((560.0, 30.0, 280.0), (190.0, -20.0, 60.0), 4.0)])
def test_a_disk_appears_where_the_cameras_box_says(aim):
    place_mm = (250, -105, 60)
    studio = Studio(CAMERA, BARE)
    picture = studio.picture(replace(BARE, rings=(disk(1, pose(*place_mm)),), aim=aim))
    camera = replace(CAMERA, **vars(aim)) if aim else CAMERA
    red_px = red_pixels(picture)
    assert picture.shape == (HEIGHT_PX, WIDTH_PX, 3)
    middle_px = (red_px.min(axis=0) + red_px.max(axis=0)) / 2
    expected_px = in_picture(camera.project(place_mm)[0], studio.camera_box)
    assert middle_px == pytest.approx(expected_px, abs=2)


def test_a_mat_with_no_pegs_is_framed_with_room_for_the_arm():
    view, _ = behind_camera(CAMERA, replace(BARE, pegs=()))
    wrists_px = view.project(np.add([peg.foot_mm for peg in PEGS], (0, 0, 200)))
    assert ((wrists_px > 0) & (wrists_px < (WIDTH_PX, HEIGHT_PX))).all()


@pytest.mark.parametrize("arm", ["so101", long_case("marlin")])
def test_the_whole_arm_is_in_every_view_as_it_plays(arm):
    flight, points_mm = Flight(arm), []
    world, at_rest = flight.world, flight.world.scene_now()

    def film():
        while True:
            points_mm.extend(map(outline_mm, world.scene_now().blocks))
            yield from world.pause(0.3)

    with flight.station:
        flight.connect().get_ready()
        world.begin(film())
        flight.move(0, 2)
        flight.move(0, 1)
    views = {name: from_viewpoint(name, at_rest) for name in VIEWPOINTS}
    views["camera"] = behind_camera(world.view_as_set_up, at_rest)[0]
    for name, view in views.items():
        seen_px = view.project(np.vstack(points_mm))
        assert (seen_px.min(axis=0) >= (160, 0)).all(), (name, seen_px.min(axis=0))
        assert (seen_px.max(axis=0) < (1120, HEIGHT_PX)).all(), (name, seen_px.max(axis=0))


def test_a_picture_does_not_depend_on_those_before_it(studio):
    studio.picture(mid_move(-20))
    assert (studio.picture(mid_move(15)) == Studio(CAMERA).picture(mid_move(15))).all()


def test_a_block_overhead_shades_the_disk_beneath_it(studio):
    scene = replace(BARE, rings=(disk(1, pose(240, 0, 9)),))
    roof = Block(pose(240 + 45, -57, 109), (70, 70, 6), (200, 200, 200))
    lit, shaded = studio.picture(scene), studio.picture(replace(scene, blocks=(roof,)))
    columns, rows = red_pixels(lit).T
    assert shaded[rows, columns, 2].mean() < 0.8 * lit[rows, columns, 2].mean()


def test_soft_and_round_blocks_lose_their_corners(studio):
    cube = Block(pose(200, 0, 120), (40, 40, 40), (220, 30, 30))
    sharp, drum, ball = (
        len(red_pixels(studio.picture(replace(BARE, blocks=(replace(cube, **look),)))))
        for look in ({}, {"is_round": True}, {"finish": Finish.SOFT})
    )
    assert sharp > drum > ball > 0.5 * sharp


def test_shapes_behind_the_camera_or_off_the_table_do_no_harm(studio):
    strays = [
        Block(pose(*at), (300, 50, 50), (220, 30, 30)) for at in [(900, 0, 500), (0, 5000, 30)]
    ]
    assert (studio.picture(replace(BARE, blocks=tuple(strays))) == studio.picture(BARE)).all()
    passing = Block(pose(560, 50, 200, about_y=-25), (500, 60, 60), (220, 30, 30), Finish.SOFT)
    assert len(red_pixels(studio.picture(replace(BARE, blocks=(passing,))))) > 20_000
