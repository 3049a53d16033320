"""The page with several visitors: whose game it is, the queue, and the way in from a phone."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from controller.puzzle import Rules
from controller.show.commands import VisitorButton
from controller.show.status import Game, Mode, Phase
from controller.show.turns import Turn
from controller.web.routes import list_routes
from controller.web.routes.join_routes import join_url
from tests.controller.web.crowd import Crowd, exhibit_for_a_crowd
from tests.controller.web.stages import FakeStage, serving
from tests.controller.web.viewer import Viewer


@pytest.mark.long
def test_three_visitors_at_once_and_one_taps_at_random(taught_rig, open_page, servers):
    venue, running = servers.enter_context(exhibit_for_a_crowd(taught_rig, 1, in_real_time=False))
    running.until(lambda status: status.phase is Phase.PLAYING)
    pages = [open_page(running.url, "play", (390, 720)) for _ in range(3)]
    crowd = Crowd(venue, running, pages, seed=1)
    for page in pages:
        expect(page.locator(".board")).to_be_visible()
    for page in pages:
        crowd.ask_for_a_turn(page)
    crowd.unleash()
    for page in crowd.careful:
        crowd.play_with_care(page)
    assert crowd.settle()["taps"] > 20
    complaints = crowd.restless.complaints
    complaints[:] = [said for said in complaints if "409 (Conflict)" not in said]


def test_anothers_game_can_only_be_watched_queued_for_and_stopped():
    stage = FakeStage(simulated=True)
    stage.set(phase=Phase.YOUR_TURN, mode=Mode.TURNS, turn=Turn("another", has_begun=True))
    with (
        serving(stage, list_routes.router(stage)) as url,
        httpx.Client(base_url=f"{url}api/", trust_env=False) as http,
    ):
        for path, body in [
            *(("play/press", {"button": name}) for name in ("done", "hint", "undo", "finish")),
            *((path, {"source": 0, "target": 1}) for path in ("play/tap", "sim/move")),
            ("play/begin", {"mode": "attract"}),
            ("play/list", {"text": "A C"}),
            ("sim/fault", {"name": "drop"}),
            ("sim/put-right", {}),
        ]:
            assert http.post(path, json=body).json()["code"] == "not-yours"
        for button in ("join", "open-jaws"):
            http.post("play/press", json={"button": button}).raise_for_status()
        http.post("stop")
    assert stage.commands == [VisitorButton.JOIN, VisitorButton.OPEN_JAWS]
    assert (stage.controls.deeds, stage.stop.pressed) == ([], True)


def test_rules_that_are_the_same_on_three_pegs_have_one_name():
    stage = FakeStage()
    with serving(stage) as url, Viewer(url) as viewer:
        assert viewer.status["rules_offered"] == ["classic", "twisted", "cyclic", "quota"]
        stage.set(pegs=4)
        assert viewer.until(lambda status: status["pegs"] == 4)["rules_offered"] == list(Rules)


def test_the_words_for_a_dead_end_and_for_the_arms_finish(visit):
    stage = FakeStage()
    game = Game(1, Rules.QUOTA, moves=3, shortest=6, can_undo=True)
    stage.set(phase=Phase.CHOOSING, mode=Mode.TAP, game=game)
    page = visit(stage=stage, view="play")
    expect(page.locator(".narration")).to_contain_text("Press Undo")
    page.get_by_role("button", name="Peg A").click()
    expect(page.locator(".peg.lit")).to_have_count(1)
    stage.set(phase=Phase.SOLVED, game=replace(game, moves=6), finished_by_arm=True)
    expect(page.locator(".narration")).to_have_text(
        "The arm finished it: 6 moves in allThere is no shorter way."
    )
    expect(page.locator(".peg.lit")).to_have_count(0)


def test_the_wall_shows_a_code_that_a_phone_can_read(open_page, servers):
    stage = FakeStage()
    stage.set(phase=Phase.CHOOSING, mode=Mode.TAP, turn=Turn("one", ("two",), has_begun=True))
    url = servers.enter_context(serving(stage, listening_on="exhibit.test"))
    page = open_page(url, size=(1366, 650))
    expect(page.locator(".words")).to_contain_text("A visitor is playing")
    expect(page.locator(".join")).to_contain_text("One visitor is waiting")
    expect(page.locator(".join img")).to_have_js_property("complete", True)
    shot = np.frombuffer(page.locator(".join img").screenshot(), np.uint8)
    code = cv2.resize(cv2.imdecode(shot, cv2.IMREAD_GRAYSCALE), None, fx=3, fy=3)
    wanted = f"{url.replace('127.0.0.1', 'exhibit.test')}#play"
    assert cv2.QRCodeDetector().detectAndDecode(code)[0] == wanted


@pytest.mark.parametrize(
    ("listening_on", "reached_at", "own", "url"),
    [
        ("127.0.0.1", "127.0.0.1", ["192.168.1.5"], None),
        ("0.0.0.0", "127.0.0.1", ["127.0.0.1"], None),
        ("0.0.0.0", "127.0.0.1", ["172.17.0.1", "10.0.0.5"], "http://10.0.0.5:80/#play"),
        ("0.0.0.0", "10.1.1.1", ["192.168.1.5", "10.1.1.1"], "http://10.1.1.1:80/#play"),
    ],
)
def test_the_address_to_join_at(mocker, listening_on, reached_at, own, url):
    ips = [SimpleNamespace(ip=each, is_IPv6=False) for each in own]
    mocker.patch("ifaddr.get_adapters", return_value=[SimpleNamespace(ips=ips)])
    assert join_url(listening_on, reached_at, 80) == url
