import json

import httpx
import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from controller.show.status import Phase
from controller.web.routes import lesson_routes
from tests.controller.web.stages import FakeStage, serving
from tests.support.long_cases import long_case


def textbook(n, source=0, spare=1, target=2):
    """What the program on the page does: each step, with the arguments of its call."""
    call = {"n": n, "source": source, "spare": spare, "target": target}
    yield "call", call
    if n > 1:
        yield "clear", call
        yield from textbook(n - 1, source, target, spare)
    yield "move", call
    if n > 1:
        yield "cover", call
        yield from textbook(n - 1, spare, source, target)
    yield "return", call


@pytest.mark.parametrize("disks", [1, 2, 5, 10])
def test_the_solvers_trace_is_the_program_that_is_shown(disks):
    lesson = json.loads(lesson_routes.lesson(disks).body)
    calls = lesson["calls"]
    assert [(step["kind"], calls[step["call"]]) for step in lesson["steps"]] == [*textbook(disks)]
    assert lesson["loop"] == [[call["n"], call["source"], call["target"]] for call in calls]
    assert lesson["states"][lesson["steps"][-1]["made"]] == [[], [], [*range(disks, 0, -1)]]
    assert lesson["counts"] == [str(2**n - 1) for n in range(65)]


def test_more_than_ten_disks_are_refused():
    with serving(FakeStage(), lesson_routes.router) as url:
        refusal = httpx.get(f"{url}api/lesson/11", trust_env=False, timeout=60)
    assert refusal.status_code == 422
    assert "10" in refusal.json()["detail"]


def press(page, name, times=1):
    for _ in range(times):
        page.get_by_role("button", name=name, exact=True).click()


def shows(page, state):
    expect(page.locator(".board")).to_have_attribute("data-state", state)


def test_program_stack_tree_and_disks_keep_in_step(visit):
    page = visit(lesson_routes.router, view="lesson", reduced_motion="no-preference")
    expect(page.locator(".sum")).to_have_text("7 = 3 + 1 + 3")
    press(page, "Step")
    lit = page.locator(".listing [aria-current=true]")
    expect(lit).to_contain_text("hanoi(n-1, source, target, spare)")
    assert lit.locator("var").evaluate_all("all => all.map(v => v.dataset.value)") == list("2ACB")

    page.keyboard.press("ArrowRight")
    expect(page.locator(".call-stack li:not(.names)")).to_have_text(["3ABC", "2ACB"])
    expect(page.locator(".board .caption")).to_have_text(["source", "target", "spare"])
    expect(page.locator(".node[data-progress=current]")).to_have_text("2  A→B")

    press(page, "Finish this call")
    shows(page, "3/21/")
    page.reload()
    expect(page.locator(".node[data-progress=done]")).to_have_count(2)
    press(page, "Step")
    shows(page, "/21/3")
    press(page, "Back")
    shows(page, "3/21/")

    page.get_by_label("Speed").fill("7")
    press(page, "Play")
    expect(page.locator(".narration")).to_contain_text("Solved in 7 moves")
    shows(page, "//321")


def test_the_other_chapters(visit):
    stage = FakeStage()
    stage.set(seconds_per_move=3.0)
    page = visit(lesson_routes.router, view="lesson", stage=stage)
    page.click("button[value=loop]")
    press(page, "Step", 3)
    for side in (".recursive", ".iterative"):
        expect(page.locator(f"{side} .moves li")).to_have_text(["1A→C", "2A→B", "1C→B"])
    expect(page.locator(".iterative [aria-current=true]")).to_contain_text("(B, C)")

    page.click("button[value=triangle]")
    expect(page.locator(".position.visited")).to_have_text(["AAA", "AAC", "ABB", "ABC"])
    places = page.locator(".position circle").evaluate_all(
        "all => all.map(dot => [dot.cx, dot.cy].map(at => Math.round(at.baseVal.value)).join())"
    )
    assert len(set(places)) == 27
    assert page.locator(".legal").get_attribute("d").count("M") == 39

    page.click("button[value=branches]")
    press(page, "One disk more", 7)
    expect(page.locator(".two .node")).to_have_count(1023)
    press(page, "Finish this call")
    expect(page.locator(".sum")).to_have_text(["10 of 10 calls", "1023 of 1023 calls"])
    expect(page.locator(".result").first).to_have_text("= 3628800")

    page.click("button[value=growth]")
    page.get_by_role("slider", name="Number of disks").fill("64")
    expect(page.locator(".count output")).to_have_text("18,446,744,073,709,551,615")
    expect(page.locator(".wait output")).to_have_text("1.75 trillion years")


def test_it_plays_by_itself_while_the_arm_is_away_and_fits_a_phone(visit):
    stage = FakeStage()
    stage.set(phase=Phase.OFFLINE, cause="arm")
    page = visit(lesson_routes.router, view="", stage=stage, language="zh", size=(390, 800))
    expect(page.locator(".narration")).to_contain_text("先把 3 号盘上面")
    for chapter in page.locator(".chapters button").all():
        chapter.click()
        assert page.locator("main").evaluate("view => view.scrollWidth <= view.clientWidth")


def test_a_phone_on_its_side_shows_each_chapter_between_the_tabs_and_the_controls(visit):
    page = visit(lesson_routes.router, view="lesson", size=(844, 390))
    for chapter in ("recursion", "branches", "loop", "triangle"):
        page.click(f"button[value={chapter}]")
        controls_y = page.locator(".controls").bounding_box()["y"]
        for panel in page.locator(".panel").all():
            box = panel.bounding_box()
            assert 80 < box["height"] <= controls_y - box["y"]


def test_a_presenters_keys_mean_the_same_whatever_was_clicked(visit):
    page = visit(lesson_routes.router, view="lesson")
    place, speed = page.locator(".place input"), page.get_by_label("Speed")
    for slider in (place, speed):
        slider.click()
        at, pace = int(place.input_value()), speed.input_value()
        page.keyboard.press("PageDown")
        assert (int(place.input_value()), speed.input_value()) == (at + 1, pace)

    press(page, "One disk more")
    expect(page.locator(".disks output")).to_have_text("4 disks")
    page.keyboard.press("Space")
    expect(page.locator(".controls .play")).to_have_text("Pause")
    expect(page.locator(".disks output")).to_have_text("4 disks")

    page.click("button[value=growth]")
    page.locator(".chooser input").fill("30")
    page.keyboard.press("PageDown")
    expect(page.locator(".chooser output")).to_have_text("31 disks")


def test_a_small_laptop_shows_legible_code_and_a_labelled_tree(visit):
    page = visit(lesson_routes.router, view="lesson", size=(1366, 650))
    press(page, "One disk more", 3)
    for chapter in ("recursion", "branches"):
        page.click(f"button[value={chapter}]")
        expect(page.locator(":is(.calls, .two) .node text")).to_have_count(63)
        sizes = page.locator(".listing").evaluate_all(
            "all => all.map(code => parseFloat(getComputedStyle(code).fontSize))"
        )
        assert min(sizes) >= 14


@pytest.mark.parametrize(("disks", "paper"), [(3, "A4"), long_case(4, "Letter")])
def test_the_worksheet_and_its_answers_print_on_a_page_each(visit, disks, paper):
    page = visit(lesson_routes.router, view="lesson")
    page.get_by_role("link", name="Worksheet").click()
    expect(page.locator(".sheet")).to_have_count(1)
    assert "".join(page.locator(".sheet span.answer, .sheet text.answer").all_text_contents()) == ""

    press(page, f"{disks} disks")
    press(page, "Both")
    moves = [call for kind, call in textbook(disks) if kind == "move"]
    rows = page.locator(".sheet:last-child section:first-of-type tr")
    for row, role in ((2, "source"), (3, "target")):
        expect(rows.nth(row).locator("td")).to_have_text(["ABC"[move[role]] for move in moves])
    questions, answers = (
        sheet.get_textpage().get_text_range() for sheet in PdfDocument(page.pdf(format=paper))
    )
    assert "1023" in answers
    assert "1023" not in questions
    assert "STOP" not in questions
