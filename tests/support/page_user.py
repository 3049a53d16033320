"""Somebody clumsy at the set-up page of `hanoi show`, whose hands are the URL of `hanoi sim`.

They tap everything twice. At each new kind of question in each stage they leave, kill the program
and start it again. The saved rig is looked at before every tap.
"""

import re
import subprocess
import time
from contextlib import ExitStack

import numpy as np

from calibration.rig.file import RigFile
from calibration.rig.schema import is_complete
from controller.setup.runners.base import LIMP_ADVICE
from controller.web.access.pin import PinFile
from tests.controller.web.operating import click_picture
from tests.support.commands import started
from tests.support.terminal_user import TURNS, Maker

_PIN = "2468"
_MOST_TROUBLES = 8
TAP_TWICE = """async (button) => {
  button.scrollIntoView({ block: "center" });
  const { x, y, width, height } = button.getBoundingClientRect();
  button.click();
  await new Promise((resolve) => setTimeout(resolve, 300));
  document.elementFromPoint(x + width / 2, y + height / 2)?.closest("button")?.click();
}"""
_READY = """(last) => {
  const view = document.querySelector("main.setup");
  if (!view?.querySelector(".asked:not([inert]) > *")) return false;
  const { awaiting } = view.dataset;
  return (awaiting && awaiting !== last) || Boolean(view.querySelector("a[href='#operator']"));
}"""
_WAYS = (("away", "towards"), ("left", "right"), ("down", "up"))


class PageUser(Maker):
    def __init__(self, browser, sim, say=lambda *words: None):
        super().__init__(None, sim, good_enough_mm=1.0)
        self.good_rig = rig if is_complete(rig := RigFile.load(sim.rig).rig) else None
        self.interrupted, self.asked_again, self.troubles = [], [], []
        self.taps = self.replies = self.nudges = 0
        self._browser, self._running, self._number = browser, ExitStack(), ""
        self._say = say
        self._starts_again = self.good_rig is not None
        PinFile().set(_PIN)

    def set_up(self, until_stage=7, leaves_at=lambda place: True):
        """Returns the outcome, or None on reaching that stage."""
        with self._running:
            self._restart()
            while not (sheet := self._next_sheet())["outcome"] or self._carries_on(
                sheet["outcome"]
            ):
                if sheet["outcome"]:
                    continue
                self._check_rig()
                question, stage = sheet["question"], sheet["stage"]
                if stage >= until_stage:
                    return None
                place = (
                    stage,
                    question["kind"],
                    *[key for key, _ in question.get("options", ())][-1:],
                )
                # Only the rig is kept, so a stage that has ended must not be asked about again.
                if 0 < stage < max((stage for stage, *_ in self.interrupted), default=0):
                    self.asked_again.append(question["text"]["en"])
                self._say(place, question.get("text", {}).get("en", "")[:60])
                if place in self.interrupted or not leaves_at(place):
                    self._reply(question)
                else:
                    self.interrupted.append(place)
                    self._leave()
            return sheet["outcome"]

    def pass_time(self):
        time.sleep(0.1)

    def _carries_on(self, outcome):
        """On a busy computer the simulated servos can answer too late. Anybody would try again."""
        if outcome["kind"] != "trouble" or len(self.troubles) >= _MOST_TROUBLES:
            return False
        self.troubles.append(outcome["message"]["en"])
        self._say(self.troubles[-1])
        self._check_rig()
        self._let_go()
        self.page.locator(".asked .primary").evaluate(TAP_TWICE)
        self.page.locator(".setup header button, .asked p.warns").first.wait_for()
        return True

    def _check_rig(self):
        rig = RigFile.load(self.sim.rig).rig
        assert self.good_rig in (None, rig), "the last good rig has changed"
        assert self.replies == self.taps, "a second tap has answered a question"
        if is_complete(rig):
            self.good_rig = rig.model_copy()

    def _restart(self):
        self._running.close()
        arguments = ("show", "--rig", self.sim.rig, "--listen", "0", "--no-browser")
        show = self._running.enter_context(started(*arguments, stderr=subprocess.DEVNULL))
        url = show.stdout.readline().split()[-1]
        self.page = page = self._browser.new_page(base_url=url, reduced_motion="reduce")
        self._running.callback(page.close)
        page.set_default_timeout(400_000)  # The check and the camera trial ask nothing.
        page.request.post("/api/unlock", data={"pin": _PIN})
        page.request.post("/api/operator/press", data={"button": "pause"})
        page.request.post("/api/operator/press", data={"button": "clear-stop"})
        page.route("**/live.jpg", lambda route: route.fulfill(status=204))  # They cost the most.
        page.on("request", self._count)
        page.goto("/#setup")
        page.locator(".asked:not([inert]) .primary:enabled").evaluate(TAP_TWICE)

    def _count(self, request):
        self.replies += request.url.endswith("/reply")

    def _leave(self):
        self.page.locator(".setup header button").evaluate(TAP_TWICE)
        self.page.get_by_text("You left the set-up.").wait_for()
        self._check_rig()
        self._let_go()
        self._restart()

    def _let_go(self):
        """Lets go of the arm wherever it is, unless the page says to fold it first."""
        if self.page.get_by_text(LIMP_ADVICE).count():
            self.by_hand("fold")
        self.sim.do("take")

    def _next_sheet(self):
        self.page.wait_for_function(_READY, arg=self._number, polling=100)
        sheet = self.page.request.get("/api/operator/setup").json()
        self._number = str(sheet["number"])
        return sheet

    def _tap(self, selector):
        self.taps += 1
        self.page.locator(f".asked {selector}").evaluate(TAP_TWICE)

    def _reply(self, question):
        kind, text, do = question["kind"], question.get("text", {}).get("en", ""), self.sim.do
        if kind == "choose":
            self._choose([key for key, _ in question["options"]])
        elif kind == "write":
            self.page.get_by_role("textbox").fill("2")
            self._tap(".primary")
        elif kind == "mark":
            click_picture(self.page, np.reshape(do("clicks")["pegs_px"], (-1, 2)))
            self._tap(".primary")
        elif kind == "jog":
            self._steer(text)
        elif kind == "press-stop":
            self.page.click("#stop")
        elif found := re.search(r"Facing the arm, (\w+)", text):
            self.by_hand("turn", servo=list(TURNS).index(found[1]) + 1, by_deg=TURNS[found[1]])
        elif found := re.search(r"down peg (.) onto|tip of peg (.), and hold", text):
            do("guide", peg=found[1] or found[2], height_mm=0 if found[1] else 45)
        elif kind == "guide":
            do("rest")
        else:
            if "Stack the disks" in text:
                do("take")
                do("arrange", state=[[2, 1], [], []])
            self.do_chore(text)
            self._tap(".primary")

    def _choose(self, keys):
        if self._starts_again and "again" in keys and "drop" not in keys:
            return self._tap("button[value=again]")
        return self._tap(f"button[value='{'ring' if 'ring' in keys else keys[0]}']")

    def _steer(self, text):
        found = re.search(r"hole on peg (.), with its underside (\w+)", text)
        height_mm = {"level": 55, "2": 2}[found[2]]
        off_mm = np.array(self.sim.do("judge", peg=found[1], height_mm=height_mm)["move_mm"])
        axis, self.nudges = int(np.abs(off_mm).argmax()), self.nudges + 1
        if abs(off_mm[axis]) < 0.8 or self.nudges > 15:
            self.nudges = 0
            return self._tap(".primary")
        # Each tap on an arrow is a step, so these alone are tapped once.
        self.page.click(f".sizes button[value='{3 if abs(off_mm[axis]) > 2.5 else 1}']")
        self.taps += 1
        return self.page.locator(f".pad .{_WAYS[axis][int(off_mm[axis] > 0)]}").dispatch_event(
            "click"
        )
