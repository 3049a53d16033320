import sys
import zipfile
from io import BytesIO
from types import SimpleNamespace

import pytest

from controller.errors import InputError
from controller.exhibition.sources import RealSource
from controller.motion.pace import Pace
from controller.show.status import Phase, Status
from controller.technician import services
from controller.technician.alerts import delivery, outages
from controller.technician.alerts.delivery import Address, AlertSender
from controller.technician.alerts.outages import Alert
from controller.technician.services import Services
from controller.web.live.snapshot import snapshot_of
from tests.controller.technician.samples import SECRET, webhook
from tests.controller.web.exhibitions import TaughtVenue, exhibiting
from tests.support.games import scenario

PLAYING, OFFLINE = Status(Phase.PLAYING), Status(Phase.OFFLINE, "camera")
DROPPED = Status(Phase.NEEDS_HELP, "off-peg")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def day(tmp_path):
    """Gives the letters that are sent while the show spends so many seconds in each status."""
    show, letters = SimpleNamespace(is_open=True, is_being_set_up=False), []
    watched = Services(show, tmp_path, tmp_path / "rig.toml", None)
    watched.alert_sender = SimpleNamespace(
        send=lambda letter: letters.append(f"{letter.title} / {letter.body}")
    )

    def passing(*spells):
        letters.clear()
        for show.status, seconds in spells:
            for _ in range(seconds):
                watched.watch(1)
        return letters

    passing.show, passing.installation = show, watched.installation
    return passing


def test_staff_hear_once_that_a_person_is_needed_and_once_that_it_is_over(day):
    assert day((DROPPED, 9), (PLAYING, 60)) == []
    assert day((DROPPED, 600), (PLAYING, 5), (DROPPED, 20), (PLAYING, 600)) == [
        "Tower of Hanoi: A person is needed / A disk is out of place.",
        "Tower of Hanoi: The show is running again / It was down for about 10 minutes.",
    ]


def test_a_cable_that_keeps_dropping_out_is_one_outage(day):
    day.installation.change({"title": "Hall {2}", "alert_after_minutes": 2})
    assert day((OFFLINE, 110), (PLAYING, 60)) == []
    assert day(*[(OFFLINE, 50), (PLAYING, 10)] * 20) == [
        "Hall {2}: The show is down / It has not played for 2 minutes. The camera is not answering."
    ]


def test_nobody_is_called_to_an_exhibit_that_is_waiting_or_closed(day):
    assert day((Status(Phase.WAITING), 3600), (Status(Phase.RESTING, "closed"), 3600)) == []
    day.show.is_open = False
    assert day((OFFLINE, 3600), (DROPPED, 3600)) == []
    day.show.is_open = True
    assert len(day((DROPPED, 11))) == 1


def test_a_failed_alert_is_tried_again_and_one_that_hangs_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(delivery, "RETRIES_AFTER_S", [0])
    alert_sender = AlertSender(lambda: addresses)
    with webhook(None) as (silent, _), webhook(500) as (flaky, arrived):
        addresses = [
            Address(key=url[-20:], service="", added="2026-03-02", url=url)
            for url in (f"{silent}?rto=300", flaky)
        ]
        alert_sender.send(Alert("Title", "Text", True))
        assert [arrived.get(timeout=120)["message"] for _ in range(2)] == ["Text"] * 2
        assert addresses[0].key not in alert_sender.outcomes
        alert_sender.give_up()


def test_a_sender_that_never_ends_is_killed(monkeypatch, tmp_path):
    (stuck := tmp_path / "stuck.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(delivery, "_PROGRAM", stuck)
    monkeypatch.setattr(delivery, "LONGEST_SEND_S", 0.2)
    address = Address(key="a", service="", added="2026-03-02", url="")
    assert not AlertSender(list).try_once(Alert("Title", "Text", True), address)


def test_a_refusal_quotes_no_address(day, tmp_path):
    for url in (f"nonsense://{SECRET}", SECRET):
        with pytest.raises(InputError, match="not an address") as refusal:
            day.installation.add_address(url)
        assert SECRET not in str(refusal.value)
    (tmp_path / "alerts.json").write_text(f'[{{"url": "{SECRET}"}}]')
    day.installation.refresh()
    assert SECRET not in day.installation.problems["alerts.json"]


def test_an_alert_arrives_from_a_running_show_and_its_secret_goes_nowhere_else(
    taught_rig, hanoi_home, monkeypatch, mocker, capfd
):
    monkeypatch.setattr(outages, "PERSON_AFTER_S", 0)
    monkeypatch.setattr(services, "_PERIOD_S", 0.05)
    station = TaughtVenue(scenario(seed=1, speed=1.0), taught_rig).open_station()
    mocker.patch.object(RealSource, "open_station", return_value=station)
    with (
        webhook(None) as (url, arrived),
        exhibiting(RealSource(taught_rig.path), pace=Pace.FAST) as running,
    ):
        running.post("operator/technician/add-address", url=f"{url}?rto=300")
        running.post("stop")
        alert = arrived.get(timeout=120)
        assert (alert["title"], alert["message"]) == (
            "Tower of Hanoi: A person is needed",
            "The stop was pressed.",
        )
        running.until(lambda status: status.phase is Phase.STOPPED and status.news)
        assert running.http.get("status").json() | {"state": None} == {
            "phase": "stopped",
            "state": None,
            "reason": "button",
            "message": "The stop was pressed.",
            "needs_person": True,
        }

        # The webhook has not answered, and the arm plays on regardless.
        running.post("operator/press", button="clear-stop")
        running.until(lambda status: status.move)
        assert running.exhibition.services.alert_sender.outcomes == {}

        bundle = zipfile.ZipFile(BytesIO(running.http.get("operator/report.zip").content))
        seen = [bundle.read(name) for name in bundle.namelist()]
        seen += [
            running.http.get(path).content
            for path in ("status", "operator/technician", "operator/notices")
        ]
        seen.append(repr(snapshot_of(running.exhibition)).encode())
        running.post("stop")
    seen += [text.encode() for text in capfd.readouterr()]
    assert not any(SECRET.encode() in each for each in seen)
    holders = [
        path
        for path in hanoi_home.rglob("*")
        if path.is_file() and SECRET.encode() in path.read_bytes()
    ]
    assert [path.name for path in holders] == ["alerts.json"]
    assert sys.platform == "win32" or holders[0].stat().st_mode & 0o077 == 0
