# ruff: noqa: RUF001
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.check_verdict import CheckVerdict
from calibration.kit.sheets import mat_sheet
from calibration.messages import Message
from calibration.procedures.puzzle_sizes import DISK_SIZES, Toy, mat_from, sizes_form, toy_from
from calibration.procedures.questions import Choose, Chore, Display, Job, Jog, Say, Undo
from controller.prompter import put
from controller.simulation.rehearsal import rehearse_from_page
from controller.translation import translated
from controller.web import setup_routes
from sim.people.so101_calibrator import So101Calibrator
from sim.world import World
from tests.controller.web.operating import click_picture, control_thread, questions
from tests.controller.web.stages import FakeStage
from tests.support.games import scenario
from tests.support.page_user import TAP_TWICE
from tests.support.skipped_check import judge_as


def asked(desk, question):
    def wait():
        assert not desk.is_abandoned
        time.sleep(0.01)

    return put(question, desk, wait)


@pytest.fixture
def begin(visit, servers):
    """Runs `set_up(desk)` behind the page, and presses Begin."""

    def begun(set_up, **options):
        desk, result = servers.enter_context(control_thread(set_up))
        page = visit(setup_routes.router(desk), view="setup", reduced_motion="reduce", **options)
        page.locator(".asked .primary").click()
        return page, desk, result

    return begun


@pytest.mark.long
def test_a_whole_calibration_from_no_rig_at_all(begin, monkeypatch):
    judge_as(CheckVerdict.PASS, monkeypatch)
    station, stage = scenario(seed=1, disks=2), FakeStage(simulated=True)
    page, desk, result = begin(
        lambda desk: rehearse_from_page(desk, station, stage.stop), stage=stage
    )
    expect(page.locator(".pictures canvas")).to_be_visible()
    page.route("**/live.jpg", lambda route: route.fulfill(status=204))  # They cost the most.

    kinds = []
    for question in questions(page, desk):
        kinds.append(kind := question["kind"])
        if kind == "choose":
            options = list(dict(question["options"]))
            page.click(f"button[value={'ring' if 'ring' in options else options[0]}]")
        elif kind == "write":
            page.get_by_role("textbox").fill("2")
            page.keyboard.press("Enter")
        elif kind == "mark":
            page.reload()
            click_picture(
                page, np.reshape(So101Calibrator(World(station.setup)).click_pegs(), (-1, 2))
            )
            page.get_by_role("button", name="Confirm").click()
        elif kind == "jog" and kinds.count("jog") == 1:
            page.get_by_role("button", name="Left").click()
        else:
            page.click({"confirm": ".asked .primary", "press-stop": "#stop"}.get(kind, ".delegate"))

    assert result.result(), desk.as_json()["outcome"]
    assert set(kinds) == {
        "choose",
        "confirm",
        "press-stop",
        "noticed",
        "guide",
        "jog",
        "write",
        "mark",
    }
    expect(page.locator(".findings li")).to_have_count(3)
    expect(page.locator(".pictures img")).to_have_js_property("complete", True)
    assert page.locator(".pictures img").evaluate("picture => picture.naturalWidth") > 0


def test_a_held_button_jogs_until_it_is_released_or_the_page_goes(begin):
    steps = []

    def jogging(desk):
        while True:
            steps.append(asked(desk, Jog("Bring it over the peg.", 0, 60)).tolist())

    def steps_after(ending):
        held_from = len(steps)
        while len(steps) < held_from + 3:
            page.wait_for_timeout(50)
        ending()
        ended_at = len(steps)
        time.sleep(1.0)
        return len(steps) - ended_at

    page, _, _ = begin(jogging)
    page.get_by_role("button", name="10 mm").click()
    page.get_by_role("button", name="Up", exact=True).hover()
    page.mouse.down()
    assert steps_after(page.mouse.up) <= 1
    assert all(step == [0, 0, 10] for step in steps)

    page.keyboard.press("1")
    page.keyboard.down("ArrowLeft")
    assert steps_after(lambda: page.evaluate("dispatchEvent(new Event('blur'))")) <= 1
    assert steps[-1] == [0, -0.2, 0]

    page.mouse.down()
    assert steps_after(page.close) <= 1


def test_prompts_are_shown_in_chinese_and_a_users_words_stay_text(begin):
    name = "<img src=x onerror=alert(1)>"
    news, text = Message("The arm is on {port}.", port=name), Message("Which arm is it?")

    def choosing(desk):
        desk.ask(Say(news))
        desk.ask(Say("Nobody has translated this."))
        return asked(desk, Choose("camera", text, {"0": name}))

    page, _, result = begin(choosing, language="zh")
    expect(page.locator(".asked h2")).to_have_text(translated(text, "zh"))
    expect(page.locator(".notices li")).to_have_text(
        [translated(news, "zh"), "Nobody has translated this."]
    )
    page.get_by_role("button", name=name).click()
    assert result.result(60) == "0"


def test_sizes_are_checked_and_drawn_as_they_are_typed(begin):
    texts = {**Toy.preset("toy").as_texts(), "disk_diameters_mm": ""}
    page, _, result = begin(lambda desk: asked(desk, sizes_form(texts)))
    page.get_by_label("A peg's thickness").fill("0")
    expect(page.locator(".blank small:not(:empty)")).to_have_text("Give a number from 0.1 to 500.")
    page.get_by_label("A peg's thickness").fill("8毫米")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".blank small:not(:empty)")).to_have_text("Fill this in.")
    page.get_by_label("Each disk's width").fill("30，40，50，52")
    expect(page.locator(".sketch text", has_text="52")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Next").click()
    assert toy_from(result.result(60)).puzzle.disk_diameters_mm == [30, 40, 50, 52]


def test_the_mats_form_draws_no_pegs_and_its_sheet_can_be_downloaded(begin, tmp_path):
    (sheet := tmp_path / "my rig-mat-a4.pdf").write_bytes(mat_sheet("a4"))

    def measuring(desk):
        desk.ask(Display("The mat to print", sheet))
        return asked(desk, sizes_form({"disk_thickness_mm": "9"}, DISK_SIZES))

    page, _, result = begin(measuring)
    with page.expect_download() as download:
        page.get_by_role("link", name="The mat to print").click()
    assert download.value.path().read_bytes() == sheet.read_bytes()
    page.get_by_label("Each disk's width").fill("30 40 50")
    expect(page.locator(".sketch text")).to_have_text(["9", "50"])
    expect(page.locator(".sketch polygon")).to_have_count(0)
    page.get_by_role("button", name="Next").click()
    assert mat_from(result.result(60), 0).puzzle.peg_length_mm == 27


def test_a_double_tap_answers_one_question_and_back_is_an_answer(begin):
    question = Choose("arm", "Which?", {"a": "One"}, may_go_back=True)
    page, _, result = begin(lambda desk: [asked(desk, question) for _ in range(2)])
    page.locator(".asked:not([inert]) [value=a]").evaluate(TAP_TWICE)
    page.get_by_role("button", name="Back").click()
    assert [type(answer) for answer in result.result(60)] == [str, Undo]


def test_a_phone_shows_a_poses_drawing_and_keeps_the_picture_above_the_jog_buttons(begin):
    def posing(desk):
        desk.open(lambda: np.zeros((480, 640, 3), np.uint8), rehearsal=False)
        asked(desk, Chore(Job.HOLD_MIDDLE, "Hold it."))
        return asked(desk, Jog("Bring it over the peg.", 0, 60))

    page, _, result = begin(posing, size=(360, 600))
    expect(page.locator(".drawing img")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Ready").click()
    page.get_by_role("button", name="That is right").scroll_into_view_if_needed()
    for part in (".pictures canvas", ".pad"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    picture, pad = (page.locator(part).bounding_box() for part in (".pictures canvas", ".pad"))
    assert picture["y"] + picture["height"] <= pad["y"]
    page.get_by_role("button", name="That is right").click()
    assert result.result(60) is None
