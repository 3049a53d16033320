"""The paper mat on a simulated station: teaching it, playing on it, and what is refused."""

import importlib.util

import numpy as np
import pytest

from calibration import mat
from calibration.errors import RigError
from calibration.rig.file import RigFile, preset_text
from controller.control.mover import Handling
from controller.control.stack_locator import in_arm_axes_mm
from controller.errors import InputError
from controller.motion.pace import Pace
from controller.puzzle import Move, apply_move
from controller.setup.pegs import with_taught_pegs
from controller.simulation.own_rig import own_station
from controller.simulation.page_controls import WorldControls
from controller.simulation.prompter import SimPrompter
from controller.simulation.scenario import measured_rig, parse_fault
from controller.simulation.station import calibrated_rig, station_in
from controller.station.arm_families import connect_mover, reachable_layout
from sim.people.attendant import Attendant
from sim.people.so101_calibrator import calibrator_for
from sim.transforms import placed
from sim.world import World
from tests.support.games import Game
from tests.support.long_cases import long_case
from tests.support.mat_games import MatRun, drift_mm, mat_scenario, play_on_mat

SEED = 11
_NO_MUJOCO = pytest.mark.skipif(not importlib.util.find_spec("mujoco"), reason="needs MuJoCo")


@pytest.fixture(scope="module")
def rig_file(tmp_path_factory):
    return calibrated_rig(mat_scenario(SEED, 2), tmp_path_factory.mktemp("mat") / "rig.toml")


def stack_exactly(world, stacks, off_mm=(0, 0)):
    board = world.board
    for axis_mm, stack in zip(board.axes_mm, stacks, strict=True):
        for level, disk in enumerate(stack):
            world.contacts.put(disk, placed((*(axis_mm + off_mm), board.level_mm(level))))


def off_mark_mm(world, disk):
    return world.board.nearest_peg(world.contacts.poses[disk][:3, 3])[1]


@pytest.mark.long
@_NO_MUJOCO
def test_a_game_under_mujoco_needs_no_help_and_leaves_the_disks_centred(rig_file):
    run = play_on_mat(mat_scenario(SEED, 2, physics=True), 1, Pace.FAST, rig_file)
    assert run.is_unaided
    assert not run.troubles
    assert np.linalg.norm(run.offsets_mm[-1], axis=1).max() < 3.5


@pytest.mark.long
def test_a_stack_far_off_its_mark_is_gripped_where_it_lies_and_set_down_centred(rig_file):
    game = Game(mat_scenario(SEED, 2), rig_file)
    stack_exactly(game.world, game.scenario.start, off_mm=(10, 3))
    game.play()
    assert [event["attempts"] for event in game.said("move")] == [1, 1, 1]
    assert not game.happened("collision")
    assert max(off_mark_mm(game.world, disk) for disk in (1, 2)) < 3.5


def test_the_arm_grips_nothing_that_the_camera_cannot_place(rig_file):
    world = World(mat_scenario(SEED, 2).setup)
    world.arrange(state := ((2, 1), (), ()))
    with station_in(world, rig_file) as station:
        _, mover = connect_mover(station)
        before = world.robot.joints.copy()
        for offset_mm in (None, np.array([400.0, 0, 0])):
            mover.locate_top = lambda stacks, peg, offset_mm=offset_mm: offset_mm
            assert mover.make(state, Move(1, 0, 2)) is Handling.NOT_GRIPPED
    assert world.robot.joints == pytest.approx(before, abs=0.5)


@pytest.mark.parametrize(
    "method", [{}, long_case({"jog": True}), long_case({"only_peg": 2})], ids=str
)
def test_each_way_of_teaching_reaches_the_top_of_the_tower_and_the_paper(method, rig_file):
    setup = mat_scenario(SEED).setup
    world = World(setup, day=3)
    with station_in(world, rig_file) as station:
        taught = with_taught_pegs(station, SimPrompter(calibrator_for(world)), **method)
    assert not world.truth_log.verdict.collisions

    world = World(setup, day=4)
    stack_exactly(world, state := ((), (), (5, 4, 3, 2, 1)))
    with station_in(world, taught) as station:
        _, mover = connect_mover(station, Pace.FAST)
        for move in (Move(1, 2, 0), Move(2, 2, 1)):
            assert mover.make(state, move) is Handling.PLACED
            state = apply_move(state, move)
    assert (world.truth_log.stacks(), world.truth_log.verdict.collisions) == (state, 0)
    # Each error is that of two taught places together.
    assert max(off_mark_mm(world, disk) for disk in (1, 2)) < 5.5


def test_the_simulated_person_cannot_judge_a_place_in_the_air():
    with pytest.raises(ValueError, match="in the air"):
        calibrator_for(World(mat_scenario(SEED).setup)).judge(0, 45)


@pytest.mark.long
def test_a_gantry_takes_plain_disks_from_the_mat_with_its_cup():
    assert play_on_mat(mat_scenario(SEED, 2, "grbl"), pace=Pace.FAST).is_unaided


def test_an_offset_on_the_mat_turns_with_the_mat():
    quarter_turned_mm = [np.array([-y_mm + 7, x_mm - 90, 3]) for x_mm, y_mm in mat.PLACES_MM]
    assert in_arm_axes_mm(np.array([5, 1]), quarter_turned_mm) == pytest.approx([-1, 5, 0])


def test_drift_is_noticed():
    steady_mm = np.random.default_rng(0).normal(0, 0.5, (200, 4, 2))
    creeping_mm = steady_mm + np.linspace(0, 3, 200)[:, None, None] * (1, 0)
    places = np.arange(800).reshape(200, 4) % 3
    game = Game.__new__(Game)
    game.scenario = mat_scenario(SEED)
    assert max(drift_mm(MatRun(game, 200, steady_mm, places), 60)) < 0.3
    assert min(drift_mm(MatRun(game, 200, creeping_mm, places), 60)) > 1


def test_lodge_is_refused_and_is_not_offered_on_the_page():
    with pytest.raises(InputError, match="cannot lodge on the mat, which has no pegs"):
        mat_scenario(SEED, faults=[parse_fault("lodge@1")])
    world = World(mat_scenario(SEED).setup)
    faults = WorldControls(world, Attendant(world)).faults
    assert "drop" in faults
    assert "lodge" not in faults


@pytest.mark.parametrize(
    ("arm", "puzzle", "refusal"),
    [
        ("al5d", {}, "the jaws must open to"),
        ("dobot", {"hole_diameter_mm": 9}, "Use disks with no holes"),
    ],
)
def test_a_tool_that_cannot_take_the_disks_is_refused(arm, puzzle, refusal, tmp_path):
    rig_file = measured_rig(mat_scenario(SEED, 3, arm), tmp_path / "rig.toml")
    with pytest.raises(RigError, match=refusal):
        reachable_layout(rig_file.changed({"puzzle": puzzle}).rig, 3)


def test_a_users_own_mat_rig_is_simulated_as_a_mat_with_their_disks(tmp_path):
    sizes = {"disk_diameters_mm": [25, 32, 39], "disk_thickness_mm": 12, "peg_length_mm": 36}
    rig_file = RigFile.from_text(tmp_path / "rig.toml", preset_text("mat"))
    setup, _ = own_station(rig_file.changed({"puzzle": sizes}), "so101", SEED, 3)
    board = World(setup).board
    assert (board.solid_pegs, board.design.disk_diameters_mm) == ((), (25, 32, 39))
    assert board.top_mm < 0.5
    assert np.abs(board.axes_mm - mat.PLACES_MM).max() < 8


@pytest.mark.parametrize(
    ("puzzle", "refusal"),
    [
        ({"pegs": 4}, "three places"),
        ({"peg_length_mm": 30}, "height of the tower"),
        ({"hole_diameter_mm": 29}, "less than the smallest disk"),
        ({"hole_diameter_mm": -1}, "hole_diameter_mm"),
        ({"mat": False}, "peg_diameter_mm"),
    ],
)
def test_a_mat_rig_with_impossible_sizes_is_refused(puzzle, refusal, tmp_path):
    rig_file = RigFile.from_text(tmp_path / "rig.toml", preset_text("mat"))
    with pytest.raises(RigError, match=refusal):
        rig_file.changed({"puzzle": puzzle})
