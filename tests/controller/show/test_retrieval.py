"""The arm puts a loose disk back, or says why it cannot."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.control.mover import Handling
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.motion.tabletop import Hindrance
from controller.puzzle import Move
from controller.show.commands import OperatorButton
from controller.show.retrieval import Retrieval
from controller.show.status import Phase
from controller.simulation import station
from controller.station.arm_families import connect_mover
from controller.vision.board import Board
from controller.vision.reading import Reading, Reason
from sim.contacts import landing
from sim.scene import Block
from sim.transforms import placed
from tests.controller.vision.intrusions import Film
from tests.controller.vision.scenes import Stage
from tests.support.arms import arm_scenario, rig_for
from tests.support.games import Game, scenario
from tests.support.long_cases import long_case
from tests.support.scripted_exhibit import Visit

NEARLY_DONE = ((1,), (), (3, 2))
BEFORE_B = (255, 30)


@pytest.fixture
def game(taught_rig):
    return Game(scenario(seed=1, start=NEARLY_DONE), taught_rig)


def lay(game, disk, x_mm, y_mm, tilt_deg=0):
    board, tilt_rad = game.world.board, math.radians(tilt_deg)
    up_mm = board.diameter_mm(disk) / 2 * math.sin(tilt_rad) + 5 * math.cos(tilt_rad)
    up_mm += board.top_mm * board.covers(np.array([x_mm, y_mm, 0]))
    game.world.contacts.put(disk, placed((x_mm, y_mm, up_mm), 0, tilt_rad, 1.2))
    return game


def assert_solved_alone(game, *causes):
    assert game.error is None
    assert game.world.truth_log.stacks() == ((), (), (3, 2, 1))
    assert game.happened("collision") == game.said("help") == []
    assert tuple(event["cause"] for event in game.said("retrieve")) == causes


def test_a_disk_on_its_edge_is_laid_flat_and_then_put_on_a_peg(game):
    assert_solved_alone(lay(game, 1, *BEFORE_B, tilt_deg=90).play(), "tilted", "dropped")


def test_a_disk_that_is_put_back_on_its_target_is_not_a_verified_move(game):
    def drop_it():
        while game.world.peg_at_work() is not None or game.world.contacts.held is None:
            yield
        lay(game, 1, *BEFORE_B)

    game.world.begin(drop_it())
    assert_solved_alone(game.play(), "dropped")
    assert (game.said("move"), game.summary["verified"]) == ([], 0)


def game_of_five(start, folder):
    plan = scenario(seed=1, disks=5, start=start)
    return Game(plan, station.calibrated_rig(plan, folder / "rig.toml"))


@pytest.mark.long
def test_a_disk_that_a_visitor_has_hidden_under_a_larger_one_is_uncovered(tmp_path, mocker):
    game = game_of_five(((2,), (1,), (5, 4, 3)), tmp_path)
    read = Board.read

    def unsure_of_a_covered_disk(board, image):
        if game.world.truth_of(image).state[1] == (1, 3):
            return Reading(Reason.CANNOT_TELL, "The disks on B do not show clearly.")
        return read(board, image)

    mocker.patch.object(Board, "read", unsure_of_a_covered_disk)

    def cover_it():
        while game.world.truth_log.carried != 2:
            yield
        game.world.move_top_disk(2, 1)

    game.world.begin(cover_it())
    assert game.play().summary["solved"]
    assert game.said("unstack")[0]["disk"] == 3
    assert game.said("help") == game.happened("collision") == []


@pytest.mark.long
def test_a_fallen_disk_that_leans_on_a_stack_is_not_taken_to_cover_it(tmp_path):
    game = game_of_five(((4,), (3, 2, 1), (5,)), tmp_path)
    leaning = placed((*(game.world.board.axes_mm[1] - (23, 8)), 25.9), 0, math.radians(51), 3.5)

    def drop_it():
        while game.world.peg_at_work() is not None or game.world.contacts.held is None:
            yield
        game.world.contacts.put(4, leaning)
        while not (game.said("retrieve") or game.said("unstack")):
            yield
        raise TimeoutError

    game.world.begin(drop_it())
    with pytest.raises(TimeoutError):
        game.play()
    assert [event["cause"] for event in game.said("retrieve")] == ["tilted"]


def test_a_lodged_disk_is_nudged_down(game):
    board = game.world.board
    towards_mm = np.append(board.axes_mm[2] + (-3, 4), 0)
    game.world.contacts.put(1, landing.lodged(board, 2, towards_mm, np.random.default_rng(0)))
    assert_solved_alone(game.play(), "lodged")


@pytest.mark.parametrize(
    ("place_mm", "why", "words"),
    [
        ((600, 400), Hindrance.OUT_OF_SIGHT, "The camera cannot see it"),
        ((60, 130), Hindrance.OUT_OF_REACH, "out of the arm's reach"),
    ],
)
def test_it_says_why_it_leaves_a_disk_to_a_person(game, place_mm, why, words):
    lay(game, 1, *place_mm).play()
    assert [event["why"] for event in game.said("help")] == [why]
    assert words in str(game.error)
    assert game.said("retrieve") == []


@pytest.mark.long
def test_it_gives_up_on_a_disk_that_it_cannot_get(game, mocker):
    mocker.patch("controller.control.joint_retriever.JointRetriever._take")
    lay(game, 1, *BEFORE_B).play()
    assert [event["attempt"] for event in game.said("retrieve")] == [1, 2, 3, 4, 5]
    assert game.said("help")[0]["why"] == Hindrance.KEEPS_FAILING


def test_the_stop_holds_an_arm_that_is_going_after_a_disk(game):
    angles_deg = []

    def press_stop():
        while game.mover is None or game.mover.action is not Action.GRIP:
            yield
        game.station.stop.press()
        for _ in range(2):
            yield from game.world.pause(0.5)
            angles_deg.append(game.world.arm.angles_deg)
        game.station.stop.clear()

    game.world.begin(press_stop())
    lay(game, 1, *BEFORE_B).play()
    assert angles_deg[1] == pytest.approx(angles_deg[0], abs=0.3)
    assert_solved_alone(game, "dropped", "dropped")


@pytest.mark.parametrize(
    ("place_mm", "is_in_the_way"), [long_case((268, 45), False), ((215, 25), True)]
)
def test_playing_without_a_disk_that_lies_in_view(game, mocker, place_mm, is_in_the_way):
    fetch = mocker.spy(Retrieval, "fetch")
    game.world.arrange(((2,), (), (3,)))
    mocker.patch("controller.control.board_reader.BoardReader._doing_without", _never_certain)
    lay(game, 1, *place_mm).play()
    assert fetch.call_count == 0
    assert game.summary["solved"] != is_in_the_way, game.error
    assert ("take it off the board" in str(game.error)) == is_in_the_way


def _never_certain(reader, reading):
    """As when the operator has given up disk 1, and it shows in line with a peg."""
    reader.written_off = frozenset([1])
    return replace(reading.unless_hidden or reading, certain=False)


def test_jaws_that_have_jammed_on_a_wider_disk_let_go_of_it(taught_rig):
    plan = scenario(seed=1, start=((5, 1), (4, 3, 2), ()), faults=["double-pick@1"])
    game = Game(plan, taught_rig)
    _, mover = connect_mover(game.station, Pace.GENTLE)
    assert mover.make(plan.start, Move(1, 0, 2)) is Handling.NOT_GRIPPED
    assert game.world.truth_log.stacks() == plan.start
    assert [event["cause"] for event in game.happened("contact")] == ["jam"]
    assert game.happened("collision") == []


@pytest.mark.long
def test_the_operator_can_give_up_a_disk_that_lies_in_view_and_is_not_asked_again(taught_rig):
    def script(visit):
        yield from visit.until_in(Phase.NEEDS_HELP, "off-peg")
        yield from visit.press(OperatorButton.DO_WITHOUT, then="solved")
        assert (3, 2) in visit.stacks
        assert (len(visit.said("help")), visit.said("retrieve")) == (1, [])

    visit = Visit(scenario(seed=1, start=((2, 1), (3,), ())), taught_rig)
    lay(visit, 1, 60, 130)
    visit.run(script)


def test_it_does_not_reach_for_a_disk_beside_something_unknown(game):
    game.world.visitor = (Block(placed((252, 58, 10)), (16, 16, 12), (20, 130, 140)),)
    lay(game, 1, *BEFORE_B).play()
    assert [event.get("why", event) for event in game.said("help")] == [Hindrance.OBSTRUCTED]
    assert game.said("retrieve") == []


@pytest.mark.long
@pytest.mark.parametrize(
    "misled",
    [
        Reading(Reason.OBSTRUCTED, "Something is in the way."),
        Reading(Reason.ILLEGAL_STACK, "Disk 3 lies on disk 1.", ((), (), (1, 3, 2)), certain=True),
    ],
    ids=lambda reading: reading.reason,
)
def test_a_dropped_disk_is_fetched_although_it_has_misled_the_reader(game, mocker, misled):
    read = Board.read

    def misread(board, frame):
        if game.happened("dropped") and not game.said("retrieve"):
            return misled
        return read(board, frame)

    def drop_it():
        while game.world.peg_at_work() is not None or game.world.contacts.held is None:
            yield
        lay(game, 1, *BEFORE_B)

    mocker.patch.object(Board, "read", misread)
    game.world.begin(drop_it())
    assert_solved_alone(game.play(), "dropped")


def test_a_disk_at_the_edge_of_the_picture_is_not_a_new_hand_each_time_the_arm_starts():
    film = Film(Stage.reference(3, disks=3))
    film.frame(is_holding=False)
    fallen = cv2.ellipse(film.image.copy(), (12, 100), (13, 10), 0, 0, 360, (50, 60, 220), -1)
    seen = []
    for is_holding in [False, *[True] * 40, False, False]:
        film.now_s += 0.1
        seen.append(film.show(fallen, is_holding))
    assert seen[0]
    assert not any(seen[2:])


@pytest.mark.long
def test_a_gantry_puts_back_a_disk_that_lies_flat():
    plan = replace(arm_scenario("grbl", attendant=True), start=NEARLY_DONE)
    game = Game(plan, rig_for("grbl"))

    def drop_it():
        while game.world.peg_at_work() is not None or game.world.contacts.held is None:
            yield
        game.world.contacts.put(1, placed((175, -40, game.world.board.level_mm(0))))

    game.world.begin(drop_it())
    assert_solved_alone(game.play(), "dropped")


@pytest.mark.long
def test_a_disk_that_fell_against_a_peg_is_not_taken_to_be_on_it(game, mocker):
    read = Board.read

    def misread(board, frame, *more):
        if game.happened("dropped") and not game.said("retrieve"):
            return Reading(Reason.SETTLED, "Seated.", NEARLY_DONE, certain=True)
        return read(board, frame, *more)

    def drop_it():
        while game.world.peg_at_work() is not None or game.world.contacts.held is None:
            yield
        lay(game, 1, *np.add(game.world.board.axes_mm[0], (16, 12)))

    mocker.patch.object(Board, "read", misread)
    game.world.begin(drop_it())
    assert_solved_alone(game.play(), "dropped")
