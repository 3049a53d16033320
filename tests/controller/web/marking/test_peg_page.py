"""The page in a real browser."""

from contextlib import ExitStack

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.controller.web.marking.asking import asking
from tests.support.long_cases import long_case

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


class Person:
    def __init__(self, page, answer, image):
        self.page, self.answer = page, answer
        self.box = page.locator("#picture").bounding_box()
        self.scale = self.box["width"] / image.shape[1]

    def on_screen(self, x, y):
        return self.box["x"] + (x + 0.5) * self.scale, self.box["y"] + (y + 0.5) * self.scale

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.on_screen(*point))

    def drag(self, start, end):
        self.page.mouse.move(*self.on_screen(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(*end), steps=3)
        self.page.mouse.up()

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def reads(self, words):
        expect(self.page.get_by_role("status")).to_contain_text(words)

    def confirms(self, *points):
        self.page.get_by_role("button", name="Confirm").click()
        self.reads("The pegs are marked")
        error_px = np.abs(np.subtract(self.answer.result(60), np.reshape(points, (-1, 4)))).max()
        return error_px < max(0.2, 1 / self.scale)


@pytest.fixture
def visit(browser):
    errors = []
    with ExitStack() as stack:

        def visit(pegs, size=(480, 640), device=LAPTOP):
            image = np.zeros((*size, 3), np.uint8)
            image[100:120, 100:120] = (0, 0, 255)
            url, answer = stack.enter_context(asking(image, pegs))
            page = stack.enter_context(browser.new_context(**device)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(url)
            expect(page.get_by_role("status")).to_have_text("Tap the foot of peg A")
            return Person(page, answer, image)

        yield visit
    assert not errors


@pytest.mark.parametrize("size", [long_case((240, 320)), (2000, 1500)], ids=["enlarged", "shrunk"])
def test_clicks_come_back_in_the_pictures_pixels(visit, size):
    person = visit(3, size)
    shares = [(0.2, 0.8), (0.2, 0.3), (0.5, 0.9), (0.5, 0.4), (0.9, 0.8), (0.95, 0.1)]
    points = (np.array(shares) * size[::-1]).tolist()
    person.click(*points[:5])
    person.reads("tip of peg C")
    expect(person.page.get_by_role("button", name="Confirm")).to_be_disabled()
    person.click(points[5], (9, 9))
    assert person.confirms(*points)


def test_dragging_and_undoing(visit):
    person = visit(1)
    person.click((100, 300), (500, 50))
    person.page.get_by_role("button", name="Undo").click()
    person.reads("tip of peg A")
    person.click((100, 100))
    person.drag((102, 300), (132, 320))
    person.drag((100, 100), (400, 400))
    person.type("Control+z")
    assert person.confirms((130, 320), (100, 100))


def test_from_above_the_tip_may_lie_on_the_foot(visit):
    person = visit(1)
    person.click((300, 200), (301, 200))
    assert person.confirms((300, 200), (301, 200))


def test_by_keyboard_alone(visit):
    person = visit(1)
    person.type("Enter", "Backspace", "Shift+ArrowLeft", "Enter", "Shift+ArrowUp", "Tab")
    person.type("ArrowRight", "ArrowDown", "Enter", "ArrowUp", "Space", "Enter")
    assert person.answer.result(60) == [(311, 241, 310, 229)]


def test_by_touch_on_a_phone(visit):
    person = visit(1, device=PHONE)
    touch = person.page.context.new_cdp_session(person.page)
    for kind, point in [("touchStart", (200, 300)), ("touchMove", (260, 400)), ("touchEnd", None)]:
        at = [dict(zip("xy", person.on_screen(*point), strict=True))] if point else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at})
    person.page.touchscreen.tap(*person.on_screen(250, 100))
    assert person.confirms((260, 400), (250, 100))


def test_the_magnifier_shows_what_is_under_the_pointer(visit):
    person = visit(1)
    person.page.mouse.move(*person.on_screen(100, 100))
    magnifier = person.page.locator("#magnifier")
    expect(magnifier).to_be_visible()
    red_at = "(canvas, at) => canvas.getContext('2d').getImageData(at, at, 1, 1).data[0] > 128"
    assert [magnifier.evaluate(red_at, at) for at in (140, 180, 260)] == [False, True, True]


def test_it_says_so_when_the_command_has_ended(visit):
    person = visit(1)
    person.click((100, 300), (100, 100))
    httpx.post(f"{person.page.url}clicks", json=[[0, 0, 0, 0]], trust_env=False)
    person.answer.result(60)
    person.page.get_by_role("button", name="Confirm").click()
    expect(person.page.get_by_role("alert")).to_contain_text("no longer waiting")
