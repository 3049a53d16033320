"""The page, the exhibit and the simulator together."""

import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from controller.exhibition.sources import RealSource
from controller.motion.pace import Pace
from controller.show.status import Phase
from tests.controller.web.exhibitions import SteppedVenue, exhibiting
from tests.support.games import scenario


@pytest.mark.long
def test_a_visitor_steers_the_simulated_arm_from_the_page(taught_rig, open_page, servers):
    venue = SteppedVenue(scenario(seed=1), taught_rig)
    running = servers.enter_context(exhibiting(venue, pace=Pace.FAST))
    running.until(lambda status: status.phase is Phase.PLAYING)
    running.post("play/begin", mode="tap")
    before = running.until(lambda status: status.phase is Phase.CHOOSING).state
    page = open_page(running.url, "play")
    running.hand_turn_to(page)
    expect(page.locator(".camera .read")).to_have_count(3)
    assert sorted(page.locator(".camera .read text").all_text_contents()) == ["1", "2", "3"]
    expect(page.locator(".narration")).to_contain_text("Your move")

    source = next(peg for peg, stack in enumerate(before) if 1 in stack)
    target = (source + 1) % 3
    with page.expect_response("**/play/tap"):
        for peg in (source, target):
            page.get_by_role("button", name=f"Peg {'ABC'[peg]}").click()
    running.until(lambda status: status.game.moves == 1)
    expect(page.locator(".figure .number").first).to_have_text("1")
    assert [e for e in venue.truth if e["event"] == "seated"][-1]["state"][target][-1] == 1

    page.close()
    venue.run_until(lambda: False)
    assert any(check["check"] == "stop" for check in running.http.get("operator/checks").json())
    assert "<html" in running.http.get("operator/report.html").text
    assert zipfile.is_zipfile(BytesIO(running.http.get("operator/report.zip").content))


def test_with_no_rig_the_page_opens_on_set_up_and_the_public_gets_the_lesson(
    tmp_path, open_page, servers
):
    running = servers.enter_context(exhibiting(RealSource(tmp_path / "rig.toml")))
    running.until(lambda status: status.phase is Phase.SETTING_UP)
    page = open_page(running.url)
    expect(page.locator("main.setup")).to_be_visible()
    page.get_by_role("link", name="Watch").click()
    expect(page.locator("main.lesson")).to_be_visible()
