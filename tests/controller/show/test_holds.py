"""Whatever held the arm still holds it, and a button is obeyed promptly or refused."""

import shutil
from dataclasses import replace

import pytest

from calibration.rig.file import RigFile
from controller.control.board_reader import Sight
from controller.control.mover import Posture
from controller.show.commands import Begin, OperatorButton, TruePosition
from controller.show.observer import Observer
from controller.show.status import Mode, Phase
from controller.station.port_lock import ArmInUseError
from controller.vision.reading import Reading, Reason
from tests.support.live_show import NIGHT, NOON, LiveShow, TrueBoard

STILL_MM = 1.5


@pytest.fixture
def show(taught_rig):
    """An SO-101, which keeps its position through a restart and so could move at once."""
    with LiveShow("so101", rig_file=taught_rig, hands_on=True) as show:
        yield show


@pytest.fixture
def _short_stay(mocker):
    """A still hand leaves after 25 seconds, for tests that only wait for it to go."""
    mocker.patch("sim.people.visitor._STILL_STAYS_S", (25.0, 25.0))


def mid_move(show):
    show.until(lambda: show.world.contacts.held)
    show.wait(0.4)


def parked(show):
    show.start().until(lambda: show.status.move)
    show.press(OperatorButton.PARK)
    show.until_in(Phase.PAUSED)


def assert_counts_down_then_plays(show):
    show.until_in(Phase.COUNTDOWN, longest_s=4)
    assert show.travel_mm(2.8) < STILL_MM
    assert show.travel_mm(3) > 20


@pytest.mark.parametrize(
    ("button", "posture"),
    [(OperatorButton.PAUSE, Posture.POWERED), (OperatorButton.PARK, Posture.PARKED)],
)
def test_a_pause_or_a_park_outlasts_a_restart_and_the_page_says_which(show, button, posture):
    mid_move(show.start())
    assert show.status.posture is Posture.HOLDING_DISK
    show.press(button)
    show.until_in(Phase.PAUSED)
    assert show.status.posture is posture
    show.wait(1)
    assert show.restart().travel_mm(8) < STILL_MM
    assert (show.status.phase, show.status.posture) == (Phase.PAUSED, posture)
    show.exhibit.send(OperatorButton.START)
    assert_counts_down_then_plays(show)
    assert_counts_down_then_plays(show.restart())


def test_a_disk_in_the_jaws_is_still_shown_after_a_stop_and_a_restart(show):
    mid_move(show.start())
    show.stop.press()
    show.wait(1)
    show.restart().wait(1)
    assert (show.status.phase, show.status.posture) == (Phase.STOPPED, Posture.HOLDING_DISK)


@pytest.mark.usefixtures("_short_stay")
def test_killed_in_a_visitors_turn_it_waits_for_a_clear_board_and_counts_down(show):
    show.start().wait(0.5)
    show.press(Begin(Mode.SCRAMBLE))
    show.until_in(Phase.YOUR_TURN)
    show.strike("still-hand")
    show.wait(2)
    assert show.restart().travel_mm(10) < STILL_MM
    assert show.phase == (Phase.HOLDING, "hand")
    show.until(lambda: not show.world.visitor, 120)
    assert show.phase == (Phase.COUNTDOWN, None) or show.travel_mm(0.5) < STILL_MM
    show.until(lambda: show.said("move"))


def test_a_second_show_that_has_waited_for_the_port_starts_paused(show):
    def in_use_at_first(open_link):
        def open_when_free():
            if show.world.time_s < 3:
                raise ArmInUseError("COM3")
            return open_link()

        return open_when_free

    show.wrap_link = in_use_at_first
    show.start().wait(2)
    assert show.travel_mm(10) < STILL_MM
    assert show.status.phase is Phase.PAUSED
    assert "Another program" in show.said("warning")[-1].message


def test_where_no_latch_can_be_kept_it_says_so_and_starts_paused(show, tmp_path):
    (tmp_path / "file").touch()
    show.folder = tmp_path / "file" / "home"  # Even root can write nothing there.
    show.start().wait(0.5)
    show.press(OperatorButton.START)
    mid_move(show)
    show.stop.press()
    show.wait(1)
    assert "could not be saved" in show.said("warning")[-1].message
    assert show.restart().travel_mm(8) < STILL_MM
    assert show.status.phase is Phase.PAUSED
    assert "starts paused" in show.said("warning")[-1].message


def test_one_move_pressed_while_closed_is_refused_and_not_kept_for_the_morning(show):
    parked(show)
    show.wall_time = NIGHT
    show.press(OperatorButton.STEP)
    assert "closed" in show.said("refused")[-1].message
    show.wait(5)
    show.wall_time = NOON
    assert show.travel_mm(8) < STILL_MM


@pytest.mark.usefixtures("_short_stay")
def test_one_move_that_a_hand_holds_up_lapses(show):
    parked(show)
    show.press(OperatorButton.STEP)
    show.strike("still-hand")
    show.until(lambda: show.said("refused"))
    show.until(lambda: not show.world.visitor, 120)
    assert show.travel_mm(8) < STILL_MM
    assert show.status.phase is Phase.PAUSED


def test_a_pause_while_it_measures_after_a_bump_begins_at_the_next_pose(taught_rig):
    with LiveShow("so101", rig_file=taught_rig, real_vision=True) as show:
        show.start().wait(1)
        show.strike("bump-board")
        show.until(lambda: show.said("bump"))
        show.wait(5)
        show.press(OperatorButton.PAUSE)
        assert (show.status.phase, show.status.pausing) == (Phase.PLAYING, True)
        show.until_in(Phase.PAUSED, longest_s=5)
        assert show.travel_mm(1) < STILL_MM
        assert (show.world.truth_log.grips, show.said("realigned")) == (0, [])


def test_waiting_to_carry_on_outlasts_a_restart_and_obeys_park(taught_rig):
    with LiveShow("so101", rig_file=taught_rig, resumes_by_itself=False) as show:
        for _ in range(2):
            mid_move(show.start() if not show.events else show)
            show.strike("hand")
            show.until_in(Phase.HOLDING, "button")
            if not show.said("summary"):
                assert show.restart().travel_mm(6) < STILL_MM
                show.press(OperatorButton.START)
                show.until(lambda: show.status.move)
        show.press(OperatorButton.PARK)
        show.until_in(Phase.PAUSED)
        assert (show.status.posture, show.world.contacts.held) == (Posture.PARKED, None)


def test_park_while_stopped_says_why_not_and_is_not_kept(show):
    mid_move(show.start())
    show.stop.press()
    show.wait(1)
    show.press(OperatorButton.PARK)
    assert "Clear the stop" in show.said("refused")[-1].message
    show.press(OperatorButton.CLEAR_STOP)
    assert show.travel_mm(6) < STILL_MM


def test_a_still_hand_holds_the_arm_until_the_operator_says_that_it_is_none(show):
    mid_move(show.start())
    show.strike("still-hand")
    show.wait(3)
    assert show.travel_mm(40) < STILL_MM
    show.exhibit.send(OperatorButton.GO_AHEAD)
    assert_counts_down_then_plays(show)


def test_the_stations_check_looks_afresh_while_paused(show):
    parked(show)
    show.world.arrange(((3,), (), (1,)))
    look = show.exhibit.look_afresh()
    show.until(look.done, 2)
    assert look.result().reading.loose_disks == (2,)


def test_the_operators_position_teaches_a_refusing_camera_but_verifies_no_move(show, mocker):
    show.start().until(lambda: show.status.move)
    refusal = mocker.patch.object(TrueBoard, "read", return_value=Reading(Reason.CANNOT_TELL, "?"))
    teach = mocker.patch("controller.control.board_reader.BoardReader.teach")
    teach.side_effect = lambda state: mocker.stop(refusal)
    show.until_in(Phase.NEEDS_HELP, "unreadable")
    truth = show.world.truth_log.stacks()
    show.press(TruePosition(truth))
    show.until(lambda: teach.called, 2)
    show.wait(0.1)
    teach.assert_called_once_with(truth)
    assert (len(show.said("taught")), show.said("move")) == (1, [])
    show.until(lambda: show.said("move"))
    assert show.said("move")[0].details["disk"] == 2


def test_a_false_position_is_refused_and_a_true_one_is_saved(taught_rig, tmp_path, mocker):
    shutil.copytree(taught_rig.path.parent, tmp_path / "rig")
    rig_file = replace(taught_rig, path=tmp_path / "rig" / "rig.toml")
    rig_file.save()
    refused = Sight(None, Reading(Reason.CANNOT_TELL, "It cannot tell."))
    refusal = mocker.patch.object(Observer, "_look_patiently", return_value=refused)
    with LiveShow("so101", rig_file=rig_file, real_vision=True) as show:
        show.world.arrange(((3,), (2,), (1,)))
        show.start().until_in(Phase.NEEDS_HELP, "unreadable")
        mocker.stop(refusal)
        show.exhibit.send(TruePosition(((3, 2, 1), (), ())))
        show.until(lambda: show.said("refused"), 5)
        show.exhibit.send(TruePosition(((3,), (2,), (1,))))
        show.until(lambda: show.said("taught"), 5)
    pictures = RigFile.load(rig_file.path).rig.vision.pictures
    assert [picture.state for picture in pictures[1:]] == [[[3], [2], [1]]]
