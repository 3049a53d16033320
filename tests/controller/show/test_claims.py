"""The arm claims a move only if it was felt or seen to carry the disk."""

import pytest

from controller.show.commands import OperatorButton
from controller.show.status import Phase
from controller.vision.reading import Reading, Reason
from tests.support.live_show import LiveShow, TrueBoard
from tests.support.long_cases import long_case

A, B, C = range(3)


def begin_first_move(show):
    show.start()
    show.until(lambda: show.status.move or show.status.phase is Phase.NEEDS_GO_AHEAD)
    if not show.status.move:
        show.press(OperatorButton.GO_AHEAD)
        show.until(lambda: show.status.move)


@pytest.mark.parametrize("arm", ["so101", long_case("dobot")])
@pytest.mark.parametrize("delay_s", [0.0, 0.4, 0.8])
def test_a_missed_disk_that_an_unseen_hand_moves_is_not_claimed(arm, delay_s):
    with LiveShow(arm) as show:
        world = show.world
        begin_first_move(show)
        show.strike("miss-grasp")
        show.until(lambda: any(event.get("name") == "miss-grasp" for event in show.truth))
        show.until(lambda: world.peg_at_work() is None)
        show.wait(delay_s)
        show.until(lambda: world.truth_log.stacks()[C] or world.move_top_disk(A, C))
        show.until(lambda: show.said("move"))
        assert not world.truth_log.verdict.false_claims
        assert show.said("move")[0].details["disk"] == 2


def test_a_disk_is_not_lowered_on_a_stack_that_has_changed_during_the_carry():
    with LiveShow("dobot") as show:
        world = show.world
        begin_first_move(show)
        show.until(lambda: world.contacts.held and world.peg_at_work() is None)
        assert world.move_top_disk(A, C)
        show.until(lambda: show.said("set-down") and world.is_clear())
        assert world.truth_log.stacks() == ((3,), (), (2, 1))
        assert not [event for event in show.truth if event["event"] in ("contact", "collision")]


def test_moves_are_verified_though_the_arm_hides_the_board_whenever_it_is_over_it(mocker):
    read = TrueBoard.read
    with LiveShow("dobot") as show:
        world = show.world

        def read_from_above(board, moment):
            if world.board.nearest_peg(show.tool_mm)[1] < 40:
                return Reading(Reason.OBSTRUCTED, "The arm is in the way.")
            return read(board, moment)

        mocker.patch.object(TrueBoard, "read", read_from_above)
        begin_first_move(show)
        show.until(lambda: len(show.said("move")) == 2)
        assert world.truth_log.verdict.arm_moves == 2
        assert not show.said("set-down")
        assert not world.truth_log.verdict.false_claims


def test_the_arm_crosses_during_a_slow_look_and_stays_above_the_tips_until_it_has_verified(mocker):
    mocker.patch("controller.simulation.station._READING_CHARGE_S", 1.5)
    with LiveShow("so101") as show:
        world = show.world
        begin_first_move(show)
        show.until(lambda: world.truth_log.verdict.arm_moves and world.is_clear())
        show.until(lambda: show.said("move") or not world.is_clear())
        assert world.is_clear()
        assert world.board.nearest_peg(show.tool_mm)[0] == A
