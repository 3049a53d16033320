import io
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from controller.errors import DeviceError, InputError
from controller.journal.analysis.tries import Rate
from controller.journal.report.exports import export
from controller.motion.pace import Pace
from controller.show.events import Event
from controller.show.game import Programme
from controller.station.build_show import ready_show
from controller.station.journalling import default_journal_path, journalled
from tests.controller.journal.days import account, rows
from tests.support.games import Game, scenario


@pytest.fixture
def station(taught_rig):
    start = ((1,), (), (3, 2))
    with Game(scenario(1, start=start, faults=["miss-grasp@1"]), taught_rig).station as station:
        yield station


def ignore(event):
    pass


def test_a_simulated_game_is_accounted_for_and_leaves_the_users_home_alone(station, hanoi_home):
    heard = []
    with journalled(station, None, heard.append) as journal:
        ready_show(station, Programme(), Pace.FAST, journal).play()
        journal.flush()
        assert b"Simulated" in export(journal.path, "html")
        assert export(journal.path, "csv").count(b"\r\n") == 1 + len(heard)
        bundle = zipfile.ZipFile(io.BytesIO(export(journal.path, "zip")))
        summed = account(journal.path)
    assert (summed.games, summed.moves, summed.first_tries) == (1, 1, Rate(1, 1))
    picture, log = sorted(name for name in bundle.namelist() if "-retry." in name)
    assert picture.endswith(".png")
    assert b"> ff ff fe" in bundle.read(log)
    assert not hanoi_home.exists()
    assert not journal.path.exists()


def test_a_real_station_writes_under_its_home_and_records_what_ended_it(station, hanoi_home):
    with pytest.raises(DeviceError), journalled(replace(station, stand_ins=None), None, ignore):
        raise DeviceError("No servo answers.")
    summed = account(hanoi_home / "journal.sqlite")
    assert not summed.is_simulated
    assert "No servo answers." in summed.latest_surprises[-1].message


def test_simulated_days_in_one_file_follow_each_other(station, tmp_path):
    for _ in range(2):
        with journalled(station, tmp_path / "day.sqlite", ignore) as journal:
            journal(Event("game", ""))
            station.clock.sleep(5)
    first, second = rows(journal.path, "SELECT started_at, last_at FROM sessions")
    assert first[1] == pytest.approx(first[0] + 5, abs=0.01)
    assert second[0] > first[1]


def test_a_file_that_is_not_for_this_journal_is_refused_untouched(station, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with closing(sqlite3.connect(tmp_path / "other.sqlite")) as other:
        other.execute("CREATE TABLE pupils (name)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in (*before, tmp_path, tmp_path / "no" / "day.sqlite", default_journal_path()):
        with pytest.raises(InputError, match=r"--journal|--sim"), journalled(station, path, ignore):
            pass
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
