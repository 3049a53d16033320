import json
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from calibration.rig.file import RigFile
from calibration.rig_history import earlier_rigs
from controller.exhibition.sources import RealSource
from controller.show.status import Phase
from controller.station.stop_listeners import listening
from controller.technician.backup import unpacking
from controller.technician.installation import Installation
from controller.web.access.pin import PinFile
from tests.controller.technician.samples import logo, po
from tests.controller.web.exhibitions import TaughtVenue, exhibiting
from tests.support.commands import hanoi
from tests.support.games import Game, scenario

OLD_JOURNAL = Path(__file__).parents[1] / "journal" / "format-1.sqlite"


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".show.lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def station(hanoi_home, taught_rig):
    """The data folder, with everything that a station can have."""
    shutil.copytree(taught_rig.path.parent / "rig-pictures", hanoi_home / "rig-pictures")
    rig_file = replace(taught_rig, path=hanoi_home / "rig.toml")
    rig_file.save()
    rig_file.changed({"exhibit": {"pace": "fast"}}).save()
    rig_file.save_copy(hanoi_home / "rig-draft.toml")
    installation = Installation(hanoi_home)
    installation.change({"title": "Ours"})
    installation.set_logo(logo())
    installation.add_language("fr.po", po(("shell", "Watch", "Voir")))
    PinFile().set("2718")
    shutil.copy(OLD_JOURNAL, hanoi_home / "journal.sqlite")
    return hanoi_home


@pytest.fixture
def backup(station, tmp_path):
    assert hanoi("backup", tmp_path / "backup.zip").status == 0
    return tmp_path / "backup.zip"


@pytest.mark.long
def test_a_backup_restores_a_station_into_an_empty_folder_and_it_plays(
    station, backup, tmp_path, monkeypatch
):
    before, report = files_in(station), hanoi("report", "--html", tmp_path / "report.html").out
    shutil.rmtree(station)
    monkeypatch.setenv("HANOI_HOME", str(home := tmp_path / "another computer"))
    assert hanoi("restore", backup).status == 0

    assert files_in(home) | {"journal.sqlite": None} == before | {"journal.sqlite": None}
    assert hanoi("report", "--html", tmp_path / "report.html").out == report != ""
    assert (
        sys.platform == "win32"
        or (backup.stat().st_mode | (home / "pin").stat().st_mode) & 0o077 == 0
    )
    game = Game(scenario(seed=1), RigFile.load(home / "rig.toml")).play()
    assert (game.error, game.summary["verified"]) == (None, 7)
    assert game.world.truth_log.stacks() == ((), (), (3, 2, 1))


def test_a_restore_keeps_what_it_replaces_and_the_latches_and_the_pin(station, backup):
    RigFile.load(station / "rig.toml").changed({"exhibit": {"pace": "gentle"}}).save()
    installation = Installation(station)
    installation.change({"title": "Newer"})
    installation.add_language("de.po", po(("shell", "Watch", "Sehen")))
    PinFile().set("3141")
    for name in ("stopped", "paused", "journal.sqlite-journal"):
        (station / name).touch()
    before = files_in(station)
    assert "The stop is pressed" in hanoi("restore", backup).out

    (kept,) = (station / "replaced").iterdir()
    after, aside = files_in(station), files_in(kept)
    assert all(data in (after.get(name), aside.get(name)) for name, data in before.items())
    assert {"stopped", "paused"} <= after.keys()
    assert {"languages/de.po", "journal.sqlite-journal"} <= aside.keys() - after.keys()
    assert (Installation(station).settings.title, PinFile().matches("3141")) == ("Ours", True)
    assert RigFile.load(station / "rig.toml").rig.exhibit.pace == "fast"
    assert earlier_rigs(station / "rig.toml")[0].path.read_bytes() == before["rig.toml"]


def test_a_stop_travels_with_the_backup_and_a_replaced_rig_starts_paused(station, tmp_path):
    (station / "stopped").touch()
    hanoi("backup", tmp_path / "b.zip")
    (station / "stopped").unlink()
    hanoi("restore", tmp_path / "b.zip")
    assert {"stopped", "paused"} <= files_in(station).keys()


def rewritten(backup, changes):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(backup, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (members | changes).items():
            if data is not None:
                archive.writestr(name, data(members[name]) if callable(data) else data)


def link():
    member = zipfile.ZipInfo("languages/de.po")
    member.external_attr = 0o120777 << 16
    return member


ODD = {
    "parent": ({"../outside": b"x"}, "no part of a backup"),
    "deep parent": ({"rig-pictures/../../outside.png": b"x"}, "no part of a backup"),
    "backslash": ({"rig-pictures\\..\\..\\outside.png": b"x"}, "no part of a backup"),
    "device": ({"rig-pictures/nul.png": b"x"}, "no part of a backup"),
    "latch": ({"stopped": b""}, "no part of a backup"),
    "twice": ({"languages/FR.po": b""}, "no part of a backup"),
    "link": ({link(): b"../pin"}, "no part of a backup"),
    "no manifest": ({"hanoi-backup.json": None}, "not a backup"),
    "bad manifest": ({"hanoi-backup.json": b"[[]]"}, "damaged"),
    "newer": ({"hanoi-backup.json": json.dumps({"format": 2}), "novel": b""}, "newer hanoi-arm"),
    "bad rig": ({"rig.toml": b"format = "}, "rig.toml cannot be used"),
    "picture elsewhere": (
        {"rig.toml": lambda rig: rig.replace(b'"rig-p', b'"../rig-p')},
        "needs a picture",
    ),
    "bad settings": ({"exhibit.toml": b"accent = 'url(x)'"}, "exhibit.toml cannot be used"),
    "bad journal": ({"journal.sqlite": lambda data: data[: len(data) // 2]}, "journal is damaged"),
}
HUGE = {
    "large member": lambda: {"exhibit.toml": b" " * 5000},
    "bomb": lambda: {"journal.sqlite": bytes(40_000_000), "rig.toml": None},
    "many members": lambda: {f"rig-earlier/{n}.toml": b"" for n in range(1001)},
    "long list": lambda: {f"{n}{'x' * 60_000}": b"" for n in range(20)},
}


def assert_refused(station, backup, words):
    before = files_in(station)
    ended = hanoi("restore", backup)
    assert (ended.status, words in " ".join(ended.err.split())) == (2, True), ended.err
    assert files_in(station) == before
    assert not list(station.glob(".restore-*"))


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_archive_changes_nothing(station, backup, kind):
    rewritten(backup, ODD[kind][0])
    assert_refused(station, backup, ODD[kind][1])


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_archive_is_refused_before_anything_is_unpacked(station, backup, kind, mocker):
    if kind == "bomb":
        backup.write_bytes(b"PK\5\6" + bytes(18))
    rewritten(backup, HUGE[kind]())
    unpacked = mocker.spy(unpacking.shutil, "copyfileobj")
    assert_refused(station, backup, "holds more than any backup")
    assert not unpacked.called


def test_a_file_that_is_cut_short_spoilt_or_no_zip_changes_nothing(station, backup):
    data = backup.read_bytes()
    middle = len(data) // 2
    for spoilt, words in [
        (data[:middle], "damaged"),
        (data[:middle] + bytes(9) + data[middle + 9 :], "damaged"),
        (b"", "not a backup"),
    ]:
        backup.write_bytes(spoilt)
        assert_refused(station, backup, words)
    assert_refused(station, backup.parent, "not a backup")


def test_a_restore_that_fails_half_way_is_undone(station, backup, mocker):
    Installation(station).change({"title": "Newer"})
    RigFile.load(station / "rig.toml").changed({"exhibit": {"pace": "gentle"}}).save()
    (station / "paused").touch()
    mocker.patch("shutil.copy2", side_effect=OSError(28, "No space left on device"))
    assert_refused(station, backup, "the station is as it was")


def test_a_backup_overwrites_only_a_backup_and_leaves_damaged_files_out(station, backup):
    assert hanoi("backup", station / "rig.toml").status == 2
    (station / "languages" / "fr (1).po").write_text("")
    (station / "journal.sqlite").write_text("spoilt")
    assert "languages/fr (1).po and journal.sqlite" in hanoi("backup", backup).out
    assert hanoi("restore", backup).status == 0


def test_a_rig_from_elsewhere_brings_its_pictures(station, tmp_path):
    shutil.move(station / "rig-pictures", tmp_path / "photos")
    (other := tmp_path / "other.toml").write_text(
        (station / "rig.toml").read_text("utf-8").replace("rig-pictures", "photos"), "utf-8"
    )
    assert "needs the picture" in " ".join(hanoi("backup", tmp_path / "b.zip").err.split())
    assert hanoi("backup", tmp_path / "b.zip", "--rig", other).status == 0
    assert hanoi("restore", tmp_path / "b.zip").status == 0
    restored = RigFile.load(station / "rig.toml")
    assert all((station / picture.file).is_file() for picture in restored.rig.vision.pictures)


def test_a_rehearsal_takes_the_look_and_nothing_of_the_real_arm(station, backup):
    assert hanoi("restore", backup, "--rehearsal").status == 0
    assert files_in(station / "rehearsal").keys() == {"exhibit.toml", "logo.png", "languages/fr.po"}


def test_no_restore_happens_under_a_program_that_drives_the_arm(station, backup):
    with listening(station / "stopped"):
        assert "driving the arm" in hanoi("restore", backup).err
    assert not (station / "replaced").exists()


def test_a_running_show_restores_only_by_its_page_and_stays_stopped(station, backup, mocker):
    def open_station(source):
        return TaughtVenue(
            scenario(seed=1, speed=1.0), RigFile.load(source.rig_path)
        ).open_station()

    mocker.patch.object(RealSource, "open_station", open_station)
    (station / "journal.sqlite").unlink()
    with exhibiting(RealSource(station / "rig.toml")) as running:
        running.post("stop")
        running.until(lambda status: status.news)
        running.post("operator/adjust", pace="gentle")
        running.post("operator/technician/settings", title="Newer")
        assert "A show is running" in hanoi("restore", backup).err

        ticket = running.http.post("operator/upload/backup", content=backup.read_bytes()).json()[
            "ticket"
        ]
        assert running.exhibition.installed["title"] == "Newer"
        running.post("operator/technician/restore", ticket=ticket)
        assert (
            running.http.post("operator/technician/restore", json={"ticket": ticket}).status_code
            == 400
        )
        status = running.until(lambda status: status.news)
        assert (status.phase, status.pausing, status.pace) == (Phase.STOPPED, True, "fast")
        assert running.exhibition.installed["title"] == "Ours"
        running.post("operator/press", button="clear-stop")
        running.until(lambda status: status.phase is Phase.PAUSED)
        running.post("operator/press", button="start")
        running.until(lambda status: status.move)
        running.post("stop")


def test_a_new_computer_that_awaits_its_set_up_can_restore_from_the_page(station, backup, tmp_path):
    shutil.rmtree(station)
    with exhibiting(RealSource(station / "rig.toml", str(tmp_path / "no-such-port"))) as running:
        running.until(lambda status: status.phase is Phase.SETTING_UP)
        checked = running.http.post("operator/upload/backup", content=backup.read_bytes()).json()
        restored = running.post("operator/technician/restore", ticket=checked["ticket"])
        assert restored.json() == {"kept_in": None}
        assert running.until(lambda status: status.phase is Phase.OFFLINE).pausing
        assert running.exhibition.installed["title"] == "Ours"
