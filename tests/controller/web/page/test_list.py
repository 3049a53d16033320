"""A pupil's list of moves on the page, and Esc."""

import httpx
import pytest
from playwright.sync_api import expect

from controller.motion.pace import Pace
from controller.show.commands import OperatorButton
from controller.show.status import Mode, Phase
from controller.web.access.pin import Gate, PinFile
from controller.web.routes import list_routes
from tests.controller.web.exhibitions import SteppedVenue, exhibiting
from tests.controller.web.stages import FakeStage, serving
from tests.support.games import scenario


@pytest.mark.long
def test_a_faulty_list_plays_up_to_its_mistake_and_shows_why(taught_rig, open_page, servers):
    venue = SteppedVenue(scenario(seed=1), taught_rig)
    running = servers.enter_context(exhibiting(venue, pace=Pace.FAST))
    running.until(lambda status: status.game.moves == 1)
    running.post("play/begin", mode="tap")
    running.until(lambda status: status.phase is Phase.CHOOSING)
    running.post("play/list", text="A B")
    status = running.until(
        lambda s: (s.mode, s.phase, s.game.moves) == (Mode.LIST, Phase.CHOOSING, 1)
    )
    assert status.state == ((3, 2), (1,), ())
    page = open_page(running.url, "play")
    expect(page.locator(".narration")).to_contain_text("A visitor is playing")
    running.hand_turn_to(page)
    expect(page.locator(".narration")).to_contain_text("ended too soon")

    page.get_by_role("button", name="Play my list").click()
    page.get_by_role("textbox").fill("0 2\n<img> big one\n0 2")
    page.get_by_role("button", name="Play the list").click()
    expect(page.locator(".fault")).to_contain_text("Line 2: '<img> big one' is not a move")
    page.complaints.pop()

    page.get_by_role("textbox").fill("My towers\n0 2\n0 2\n0 1")
    with page.expect_response("**/play/list"):
        page.get_by_role("button", name="Play the list").click()
    running.until(lambda status: status.phase is Phase.PLAYING)
    running.until(lambda status: status.phase is Phase.CHOOSING)
    expect(page.locator(".narration")).to_contain_text("Move 2 of the list is not allowed")
    expect(page.locator(".narration")).to_contain_text("smaller disk 1 on C")
    assert [e for e in venue.truth if e["event"] == "seated"][-1]["state"] == [[3, 2], [], [1]]
    page.get_by_role("button", name="Play my list").click()
    assert page.get_by_role("textbox").evaluate("box => box.selectionStart") == 14


def test_a_list_that_cannot_be_played_begins_no_game():
    stage = FakeStage()
    with serving(stage, list_routes.router(stage)) as url:

        def refusal(text):
            reply = httpx.post(f"{url}api/play/list", json={"text": text}, trust_env=False)
            assert reply.status_code == 400
            return reply.json()["said"]["en"]

        assert "no moves" in refusal(" ")
        assert "This is a program" in refusal("import os\nos.system('true')")
        assert "is not a move" in refusal("0 2\n<img> big one\n0 2")
        assert "250 moves at most" in refusal("ab ba\n" * 126)
        stage.set(phase=Phase.STOPPED)
        assert "just now" in refusal("A to C")
    assert stage.commands == []


def test_esc_says_that_it_stopped_the_arm_and_the_demo_clears_it_in_one_press(visit):
    stage = FakeStage(simulated=True)
    page = visit(view="play", stage=stage)
    expect(page.locator(".cards")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#alarm")).to_contain_text("Esc was pressed")
    expect(page.locator(".narration")).to_contain_text("The Esc key was pressed")
    assert stage.stop.pressed
    with page.expect_response("**/operator/press"):
        page.get_by_role("button", name="Clear the stop").click()
    assert stage.commands == [OperatorButton.CLEAR_STOP]

    PinFile().set("2468")
    locked = visit(view="play", stage=stage, gate=Gate(PinFile()))
    expect(locked.locator("#alarm")).to_contain_text("member of staff")
    locked.wait_for_load_state("networkidle")
    expect(locked.get_by_role("button", name="Clear the stop")).to_have_count(0)
