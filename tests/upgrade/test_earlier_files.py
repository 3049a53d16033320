"""The files in `2d4b0cf/` were written by that commit. They stand for users' files: never rewrite them.

Each rig was calibrated on the simulator, with seed 5 and two disks. Its picture was then cropped and
posterised, to be small. The journal is of two games on the SO-101, with a missed grip and a pulled
cable, and the spreadsheet is what that commit's `hanoi report --csv` made of it.
"""

import csv
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest

from calibration.rig.file import RigFile
from controller.puzzle import tower
from controller.simulation.scenario import Scenario, setup_for
from tests.calibration.test_format_1 import holds
from tests.support.commands import hanoi
from tests.support.games import Game
from tests.support.long_cases import long_case

FILES = Path(__file__).with_name("2d4b0cf")


@pytest.mark.parametrize("arm", ["so101", "braccio", "grbl", long_case("dobot")])
def test_a_rig_opens_whole_and_plays_on_the_station_that_it_was_made_for(arm):
    rig_file, start = RigFile.load(FILES / f"{arm}.toml"), tower(2, 0, 3)
    assert holds(rig_file.rig.model_dump(), tomllib.loads(rig_file.text))
    station = Scenario(setup_for(5, "kit", start, arm), start, attendant=True)  # To allow homing.
    game = Game(station, rig_file).play()
    assert game.error is None
    assert game.world.truth_log.stacks() == tower(2, 2, 3)
    assert (len(game.said("move")), game.said("retry"), game.happened("collision")) == (3, [], [])


def events_in(path):
    """Leaves out the time, which is local."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[1:] for row in csv.reader(file)]


def test_the_journal_gives_every_event_figure_and_picture_that_it_gave(tmp_path):
    journal = shutil.copy(FILES / "journal.sqlite", tmp_path)
    sheet, bundle = tmp_path / "events.csv", tmp_path / "bundle.zip"
    result = hanoi("report", "--journal", journal, "--csv", sheet, "--bundle", bundle)
    assert events_in(sheet) == events_in(FILES / "journal.csv")
    figures = [line[18:] for line in result.out.splitlines()[1:7]]
    assert figures == ["2", "6", "83.3%", "5.1 s", "92%", "0"]
    with zipfile.ZipFile(bundle) as files:
        names = " ".join(files.namelist())
    for name in ("rig.toml", "rig-pictures/1.png", "-retry.png", "-offline.txt"):
        assert name in names
    assert Path(journal).read_bytes() == (FILES / "journal.sqlite").read_bytes()
