import re
import shutil
from datetime import date
from pathlib import Path

import pytest

from calibration.messages import Message
from controller.journal.analysis.tries import Rate, Side, rate_at
from controller.journal.analysis.uptime import Standing
from controller.journal.reader import reading
from controller.journal.report.bundle import as_bundle
from controller.journal.report.exports import export
from controller.show.status import Phase
from tests.controller.journal.days import MORNING, account, day, rows, tries

MOVE = {"disk": 2, "from": "A", "to": "C"}
HOUR_S = 3600


def test_a_miss_is_laid_to_the_peg_where_it_happened_and_counted_once(path):
    with day(path) as today:
        today.tell("move", **MOVE, attempts=1)
        for attempt in (1, 2, 3):
            today.tell("retry", **MOVE, attempt=attempt, cause="not-gripped")
        today.tell("help", cause="stuck", during=MOVE)
        today.tell("retry", **MOVE, attempt=1, cause="put-back")
        today.tell("help", cause="off-peg", during=MOVE)
        today.tell("help", cause="not-seated", during=MOVE)
        today.tell("help", cause="off-peg")  # A visitor's doing.
        today.tell("help", cause="bumped", during=MOVE)
    summed = account(path)
    assert summed.first_tries == Rate(3, 4)
    assert rate_at(summed.tries, Side.PICKING_UP, "A") == Rate(1, 4)
    assert rate_at(summed.tries, Side.PUTTING_DOWN, "C") == Rate(2, 3)


def test_downtime_is_laid_to_its_cause_with_the_countdown_that_follows(path):
    with day(path) as today:
        today.spend(7, "starting")
        for _ in range(2):
            today.spend(100, "playing")
            today.spend(10, "holding", "hand")
            today.spend(3, "countdown")
        today.spend(60, "offline", "arm")
        today.spend(20, "holding", "abandoned")
        today.spend(5, "new-phase", "new-cause")
        today.spend(500, "resting", "closed")
    summed = account(path)
    assert summed.downtime() == [
        ("The arm is not answering.", [60]),
        ("Something is in the play area.", [13, 13]),
        ("A visitor left their game, and the arm is waiting for a button.", [20]),
        ("New-phase: new-cause", [5]),
    ]
    assert (summed.time_s(Standing.UP), summed.time_s(Standing.OFF)) == (200, 507)


def test_a_spell_that_crosses_midnight_is_shared_between_the_days(path):
    with day(path) as today:
        today.spend(14 * HOUR_S, "playing")
        today.spend(3 * HOUR_S, Phase.STOPPED, "door")
        today.spend(HOUR_S, "playing")
    downtimes = [account(path, date(2027, 3, number)).downtime() for number in (1, 2)]
    assert downtimes == [
        [("The door was opened, which stopped the arm.", [hours * HOUR_S])] for hours in (1, 2)
    ]
    assert str(account(path).period) == "2027-03-01 to 2027-03-02"


@pytest.mark.parametrize(
    ("closed", "back_after_s", "down_s"), [(0, 600, 500), (1, 600, 0), (0, 24 * HOUR_S, 0)]
)
def test_a_kill_is_downtime_unless_it_was_the_end_of_the_day(path, closed, back_after_s, down_s):
    for start_at in (MORNING, MORNING + back_after_s):
        with day(path, start_at=start_at) as today:
            today.spend(100, "playing")
    rows(path, f"UPDATE sessions SET simulated = 0, closed = {closed}")
    assert account(path, None, 2).time_s(Standing.DOWN) == down_s


def test_setting_the_computers_clock_makes_no_downtime(path):
    with day(path) as today:
        today.spend(10, "offline", "arm")
        today.journal._simulated_from += 2 * HOUR_S
        today.play(tries(2))
    assert account(path).time_s(Standing.DOWN) == 10


def test_a_journal_in_format_1_always_opens_and_can_be_added_to(path):
    """Never write this file anew: it stands for the journals that users have."""
    shutil.copy(Path(__file__).parents[1] / "format-1.sqlite", path)
    summed = account(path)
    assert (summed.games, summed.moves, summed.first_tries) == (1, 31, Rate(1, 31))
    assert summed.downtime() == [("The arm is not answering.", [40])]
    with reading(path) as reader:
        bundle = as_bundle(reader, summed)
    for name in (b"rig.toml", b"rig-pictures/1.png", b"-retry.png", b"-offline.txt"):
        assert name in bundle
    with day(path, start_at=summed.sessions[0].last_at + 1) as today:
        today.play(tries(2))
    assert (len(rows(path, "SELECT * FROM moves")), today.heard) == (33, [])


def test_a_clock_that_is_set_back_past_midnight_hides_no_run_and_keeps_their_order(path):
    with day(path) as first:
        first.spend(10, "playing")
        first.journal._simulated_from -= 12 * HOUR_S
        first.play(tries(2))
    with day(path, start_at=MORNING - 13 * HOUR_S) as second:
        second.play(tries(3))
    rows(path, "UPDATE sessions SET simulated = 0")
    summed = account(path)
    assert summed.moves == 5
    assert [session.started_at for session in summed.sessions] == [MORNING, MORNING - 13 * HOUR_S]


def test_measuring_after_a_bump_is_not_running(path):
    with day(path) as today:
        today.spend(100, "playing")
        today.tell("bump")
        today.t_s += 85
        today.tell("realigned")
        today.t_s += 15
    assert account(path).downtime() == [("The arm is measuring the board after a bump.", [85])]


def test_the_heat_chart_reaches_a_warning_that_came_between_two_samples(path):
    with day(path) as today:
        today.play(tries(30))
        today.tell("resting", cause="heat", temperature_c=58)
    assert ">60 °C<" in export(path, "html").decode()


def test_the_report_is_in_the_readers_language_down_to_its_events(path):
    with day(path) as today:
        today.play(tries(3))
        today.tell("warning", Message("The show goes on unrecorded."))
    page = export(path, "html", "zh").decode()
    body = re.sub(r"<style>.*?</style>|<footer.*|<[^>]*>", " ", page, flags=re.DOTALL)
    assert re.findall(r"[A-Za-z]{3,}", body) == []
    assert "The show goes on unrecorded." in export(path, "html").decode()
