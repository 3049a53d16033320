"""Several visitors at one exhibit, on simulated time."""

import pytest

from controller.puzzle import Rules
from controller.show import turns, visitor_games
from controller.show.commands import Begin, FromVisitor, OperatorButton, Tap, VisitorButton
from controller.show.status import Game, Mode, Phase
from controller.show.turns import LONGEST_QUEUE, Turn
from tests.support.live_show import LiveShow

TOWER = ((3, 2, 1), (), ())


@pytest.fixture
def show(taught_rig, mocker):
    # Three disks on three pegs can meet the quota only from some scattered positions.
    mocker.patch("controller.station.build_show.rules_offered", return_value=tuple(Rules))
    with LiveShow("so101", rig_file=taught_rig) as live:
        live.start().until_in(Phase.PLAYING)
        yield live


def send(show, visitor, *commands):
    for command in commands:
        show.exhibit.send(FromVisitor(visitor, command))
    show.wait(0.1)


def steer(show, visitor):
    send(show, visitor, Begin(Mode.TAP, fresh_tower=True))
    show.until(lambda: show.status.phase is Phase.CHOOSING and show.status.game.moves == 0)


def test_a_game_is_its_owners_and_passes_on_after_idleness(show, mocker):
    mocker.patch.object(visitor_games, "ABANDONED_WITH_QUEUE_AFTER_S", 4)
    show.exhibit.send(FromVisitor("first", Begin(Mode.TAP, fresh_tower=True)))
    send(show, "second", Begin(Mode.SCRAMBLE))
    show.until_in(Phase.CHOOSING)
    assert (show.status.turn.player, show.status.turn.queue) == ("first", ("second",))

    send(show, "second", Tap(0, 1), VisitorButton.HINT, VisitorButton.FINISH, Begin(Mode.ATTRACT))
    send(show, "first", Begin(Mode.TURNS))
    assert show.travel_mm(1) < 1
    assert (show.status.mode, show.status.hint, show.status.idle_left_s) == (Mode.TAP, None, 3)

    show.until(lambda: show.status.turn.player == "second", 5)
    assert (show.status.mode, show.status.turn.has_begun) == (Mode.ATTRACT, False)
    send(show, "second", Begin(Mode.SCRAMBLE))
    show.until_in(Phase.YOUR_TURN)
    send(show, "first", VisitorButton.DONE)
    show.wait(1)
    assert show.status.phase is Phase.YOUR_TURN


def test_a_busy_player_is_timed_only_while_others_wait_and_the_show_runs(show, mocker):
    mocker.patch.object(turns, "LONGEST_TURN_S", 2)
    steer(show, "first")
    show.wait(3)
    show.press(OperatorButton.PAUSE)
    send(show, "second", VisitorButton.JOIN)
    show.wait(3)
    assert show.status.turn.left_s > 1.5
    show.press(OperatorButton.START)
    show.until(lambda: show.status.turn.player == "second", 10)


def test_the_operator_ends_a_game_or_an_offer_even_while_paused(show):
    steer(show, "first")
    send(show, "second", VisitorButton.JOIN)
    show.press(OperatorButton.PAUSE)
    show.press(OperatorButton.END_GAME)
    assert (show.status.mode, show.status.turn.player) == (Mode.ATTRACT, "second")
    show.press(OperatorButton.END_GAME)
    assert (show.status.turn, show.status.phase) == (Turn(), Phase.PAUSED)
    claimed = len(show.said("move"))
    show.press(OperatorButton.START)
    show.until(lambda: len(show.said("move")) > claimed, 15)
    assert len(show.said("abandoned")) == 1


def test_ending_a_game_on_the_real_board_does_not_set_the_arm_going(show):
    show.kill()
    show.start().exhibit._resumes_unasked = False  # As on a real station.
    show.until_in(Phase.PLAYING)
    send(show, "first", Begin(Mode.SCRAMBLE))
    show.until_in(Phase.YOUR_TURN)
    show.press(OperatorButton.END_GAME)
    assert show.travel_mm(5) < 1
    assert show.phase == (Phase.HOLDING, "abandoned")
    show.press(OperatorButton.START)
    show.until_in(Phase.COUNTDOWN, longest_s=2)


def test_an_offer_that_nobody_takes_passes_on_and_the_queue_is_bounded():
    turn = Turn()
    for visitor in [*range(100), 1]:
        turn = turn.joined(str(visitor))
    assert (turn.player, len(set(turn.queue)), len(turn.queue)) == ("0", *[LONGEST_QUEUE] * 2)
    turn = turn.left_by("1").after(turns.OFFER_S - 1, is_game_on=False)
    assert turn.after(0, is_game_on=False).player == "0"
    assert turn.after(1, is_game_on=False).after(0, is_game_on=False).player == "2"


def test_moves_tapped_ahead_are_judged_in_order_and_a_stop_drops_them(show):
    steer(show, "first")
    send(show, "first", Tap(0, 2))
    show.until(lambda: show.status.move)
    send(show, "first", Tap(0, 1), Tap(0, 1), Tap(2, 1))
    show.until(lambda: show.said("illegal"))
    assert show.said("illegal")[0].details["cause"] == "larger-on-smaller"
    assert (show.world.now.state, show.status.taps) == (((3,), (2,), (1,)), ())

    send(show, "first", Tap(2, 1), Tap(0, 2))
    show.stop.press()
    show.until_in(Phase.STOPPED, "button")
    show.wait(0.1)
    assert show.status.taps == ()


@pytest.mark.long
def test_a_fresh_tower_is_built_uncounted_and_the_arms_finish_is_marked(show):
    show.until(lambda: show.said("move"))
    steer(show, "first")
    assert show.world.now.state == TOWER
    send(show, "first", Tap(1, 0))
    send(show, "first", Begin(Mode.SCRAMBLE))
    assert show.status.game == Game()
    assert "illegal" not in [event.name for _, event in show.status.news]

    by_hand = [Tap(0, 2), Tap(1, 0), Tap(1, 2), Tap(0, 2)]
    show.until_in(Phase.YOUR_TURN)
    for ending, is_marked in [([VisitorButton.FINISH], True), (by_hand, None)]:
        show.world.arrange(((3,), (2, 1), ()))
        send(show, "first", Begin(Mode.TAP))
        show.until_in(Phase.CHOOSING)
        send(show, "first", *ending)
        show.until_in(Phase.SOLVED)
        assert show.said("solved")[-1].details.get("finished_by_arm") is is_marked


def test_finishing_at_a_dead_end_is_refused_and_undo_leads_out(show):
    send(show, "first", Begin(Mode.SCRAMBLE))
    show.until_in(Phase.YOUR_TURN)
    show.world.arrange(((3,), (2, 1), ()))
    send(show, "first", Begin(Mode.TAP, Rules.QUOTA))
    show.until_in(Phase.CHOOSING)
    send(show, "first", Tap(1, 2), Tap(2, 1))
    show.until(lambda: show.status.game.moves == 2 and show.status.phase is Phase.CHOOSING)
    send(show, "first", VisitorButton.FINISH)
    show.until(lambda: show.said("illegal") and show.status.phase is Phase.CHOOSING, 10)
    assert show.said("illegal")[-1].details["cause"] == "no-way"
    assert (show.status.mode, show.status.game.moves_left) == (Mode.TAP, 0)
    while not show.status.game.moves_left:
        send(show, "first", VisitorButton.UNDO)
        show.until_in(Phase.CHOOSING)
    assert not show.status.finished_by_arm
