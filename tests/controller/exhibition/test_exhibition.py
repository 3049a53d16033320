"""The exhibition with its control thread and its server, and no browser."""

import shutil
import time
import zipfile
from dataclasses import dataclass
from io import BytesIO

import pytest

from calibration.rig.file import RigFile
from controller.errors import InputError
from controller.exhibition.exhibition import Exhibition
from controller.exhibition.sources import RealSource
from controller.motion.pace import Pace
from controller.motion.trajectory import PERIOD_S
from controller.show.commands import Adjust
from controller.show.status import Phase
from controller.simulation.station import station_in
from sim.world import World
from tests.controller.journal.days import day, tries
from tests.controller.web.exhibitions import TaughtVenue, exhibiting, stop_to_hold_s
from tests.support.games import scenario


def test_the_hold_is_on_the_wire_within_two_periods_of_the_request(taught_rig):
    # Just after a tick has checked the stop is the worst moment.
    assert stop_to_hold_s(taught_rig, into_period=0) <= 2 * PERIOD_S


def test_an_unforeseen_fault_latches_the_stop_and_the_page_outlives_it(
    taught_rig, tmp_path, mocker
):
    venue = RealSource(tmp_path / "rig.toml")
    working = TaughtVenue(scenario(seed=1), taught_rig).open_station()
    mocker.patch.object(venue, "open_station", side_effect=[ZeroDivisionError(), working])
    with exhibiting(venue) as running:
        running.until(lambda status: status.phase is Phase.STOPPED and running.exhibition.notices)
        assert "ZeroDivisionError" in running.http.get("operator/notices").json()[0]["en"]
        running.post("operator/press", button="clear-stop")
        assert running.until(lambda status: status.phase is Phase.PAUSED).state is None


def test_with_no_show_running_the_bundle_still_has_the_journal_and_the_named_rig(
    hanoi_home, tmp_path
):
    (tmp_path / "named.toml").write_text("format = 1\n")
    exhibition = Exhibition(RealSource(tmp_path / "named.toml"), print)
    with pytest.raises(InputError, match="no game has been played"):
        exhibition.report("html", "en")
    with day(hanoi_home / "journal.sqlite") as today:
        today.play(tries(2))
    names = zipfile.ZipFile(BytesIO(exhibition.report("zip", "en"))).namelist()
    assert {"events.jsonl", "saved/rig.toml"} <= set(names)


def test_a_check_with_no_show_running_names_what_it_waits_for(hanoi_home, tmp_path):
    exhibition = Exhibition(RealSource(tmp_path / "rig.toml"), print)
    with pytest.raises(InputError, match="still starting"):
        exhibition.checks()
    exhibition.stop.press()
    with pytest.raises(InputError, match="Clear the stop"):
        exhibition.checks()
    exhibition.needs_setup = True
    with pytest.raises(InputError, match="Finish the set-up"):
        exhibition.checks()


@dataclass
class RehearsedVenue(TaughtVenue):
    set_ups: int = 0

    def set_up(self, desk, stop):
        self.set_ups += 1


def test_the_exhibit_makes_way_for_the_set_up_and_comes_back_paused(taught_rig):
    venue = RehearsedVenue(scenario(seed=1), taught_rig)
    with exhibiting(venue) as running:
        running.post("operator/adjust", pace="fast")
        running.until(lambda status: status.phase is Phase.PLAYING)
        running.post("operator/setup/begin")
        status = running.until(lambda status: status.phase is Phase.PAUSED)
    assert (venue.set_ups, status.pace) == (1, Pace.FAST)
    assert venue.truth[-1]["event"] == "start"


def test_the_jaws_open_for_a_stop_in_the_middle_of_the_first_set_up(taught_rig, mocker):
    world = World(scenario(seed=1).setup)
    unfinished = taught_rig.changed({"teaching": None, "pegs": None, "vision": None})
    mocker.patch.object(
        RealSource, "open_station", side_effect=lambda: station_in(world, unfinished)
    )
    world.advance(2)  # A limp arm settles.
    before_deg = station_in(world, unfinished).connect_arm().state.joints_deg
    with exhibiting(RealSource(taught_rig.path)) as running:
        running.until(lambda status: status.phase is Phase.SETTING_UP)
        running.post("stop")
        asked_s = world.time_s
        running.post("play/press", button="open-jaws")
        running.until(lambda _: world.time_s > asked_s + 0.5)
    turned_deg = station_in(world, unfinished).connect_arm().state.joints_deg - before_deg
    assert turned_deg[5] > 5
    assert abs(turned_deg[:5]).max() < 2


@dataclass
class StopTestVenue(TaughtVenue):
    """Its set-up sits out a stop, as the stop's own test does."""

    jaws_opened: int = 0

    def set_up(self, desk, stop):
        stop.press()
        while not desk.is_abandoned:
            time.sleep(0.01)

    def open_jaws(self):
        self.jaws_opened += 1


def test_the_jaws_open_while_the_set_up_tests_the_stop(taught_rig):
    venue = StopTestVenue(scenario(seed=1), taught_rig)
    with exhibiting(venue) as running:
        running.post("operator/setup/begin")
        running.until(lambda _: running.exhibition.stop.pressed)
        running.post("play/press", button="open-jaws")
        running.until(lambda _: venue.jaws_opened == 1)
        assert running.exhibition.stop.pressed


def test_a_rig_that_lacks_its_picture_waits_for_the_operator(taught_rig, tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text(taught_rig.text, "utf-8")
    with exhibiting(RealSource(path, port=str(tmp_path / "no-such-port"))) as running:
        running.until(lambda status: status.phase is Phase.SETTING_UP)
        assert "needs that picture" in running.exhibition.notices[0]
        (reason,) = running.http.get("operator/setup").json()["notices"]
        assert "needs that picture" in reason["text"]["en"]
        shutil.copytree(taught_rig.path.parent / "rig-pictures", tmp_path / "rig-pictures")
        running.post("operator/press", button="start")
        running.until(lambda status: status.phase is Phase.OFFLINE)
        assert running.http.get("operator/setup").json()["notices"] == []


def test_a_missing_arm_is_waited_for_and_a_stop_outlasts_a_restart(taught_rig, tmp_path):
    taught_rig.save()
    venue = RealSource(taught_rig.path, port=str(tmp_path / "no-such-port"))
    with exhibiting(venue) as running:
        running.until(lambda status: status.phase is Phase.OFFLINE)
        assert "no-such-port" in running.http.get("operator/notices").json()[0]["en"]
        running.post("stop")
    with exhibiting(venue) as running:
        running.until(lambda status: status.phase is Phase.STOPPED and status.news)
        running.post("operator/press", button="clear-stop")
        running.until(lambda status: status.phase is Phase.OFFLINE)


def test_the_operators_settings_are_kept_in_the_rig_and_overrides_are_not(taught_rig, tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text(taught_rig.text, "utf-8")
    exhibition = Exhibition(RealSource(path, port="for-today"), print)
    for _ in range(2):
        exhibition.send(Adjust(Pace.FAST, hands_on_allowed=True, resumes_by_itself=False))
    rig = RigFile.load(path).rig
    kept = rig.exhibit
    assert (kept.pace, kept.hands_on, kept.resumes_by_itself) == ("fast", True, False)
    assert rig.arm == taught_rig.rig.arm
    assert len(list(tmp_path.glob("rig-earlier/*"))) == 1
