"""Three browsers at one simulated exhibit. Two play with care, and one taps at random and fast."""

import random
from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import expect

from controller.motion.pace import Pace
from controller.puzzle.position import moved
from controller.puzzle.rules import legal_moves
from controller.show import turns, visitor_games
from controller.show.status import Mode, Phase
from controller.web.live.feed import Feed
from tests.controller.web.exhibitions import SteppedVenue, TaughtVenue, exhibiting
from tests.support.games import scenario

TAP_AT_RANDOM = """(seed) => {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = (from) => from[Math.floor(random() * from.length)];
  const pegs = () => ({ source: pick([0, 1, 2]), target: pick([0, 1, 2]) });
  // What a page would send that had not yet heard that the turn is another's.
  const late = () => pick([
    ["play/tap", pegs()],
    ["play/press", { button: pick(["undo", "finish", "hint", "done"]) }],
    ["play/begin", { mode: pick(["attract", "tap"]) }],
    ["sim/move", pegs()],
  ]);
  window.taps = 0;
  window.tap = () => {
    const [luck, isWatching] = [random(), document.querySelector(".place")];
    const isChoosing = document.querySelector(".cards");
    window.taps += 1;
    if (isWatching && luck < 0.3) {
      const [path, body] = late();
      const headers = { "Content-Type": "application/json" };
      const request = { method: "POST", headers, body: JSON.stringify(body) };
      // Between games, a simulated hand is anybody's to use, legally or not.
      if (path !== "sim/move" || window.isOthersGame) fetch(`/api/${path}`, request);
      return;
    }
    const isButton = luck > (isChoosing ? 0.7 : 0.985);
    const buttons = ".controls button:enabled:not(.list-button)";
    const targets = document.querySelectorAll(isButton ? buttons : ".peg");
    pick(targets)?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  };
}"""
PATIENCE_MS = 400_000


@contextmanager
def exhibit_for_a_crowd(rig_file, seed, *, in_real_time):
    """Draws no picture, and hurries no careful visitor, so that a slow computer changes nothing."""
    if in_real_time:
        venue = TaughtVenue(scenario(seed=seed, speed=3.0), rig_file)
    else:
        venue = SteppedVenue(scenario(seed=seed), rig_file)
    with (
        patch.object(Feed, "_photograph", return_value=None),
        patch.object(visitor_games, "ABANDONED_AFTER_S", 900),
        patch.object(visitor_games, "ABANDONED_WITH_QUEUE_AFTER_S", 900),
        patch.multiple(turns, OFFER_S=900, LONGEST_TURN_S=900),
        exhibiting(venue, pace=Pace.FAST) as running,
    ):
        yield venue, running


class Crowd:
    def __init__(self, venue, running, pages, seed):
        self._venue, self._running, self._pages = venue, running, pages
        *self.careful, self.restless = pages
        self._seed, self._rng = seed, random.Random(seed)
        self.careful_games = 0

    def unleash(self):
        """In real time it taps twenty times a second. Otherwise it taps while `_until` waits."""
        self.restless.evaluate(TAP_AT_RANDOM, 1000 + self._seed)
        if not self._running.stepped:
            self.restless.evaluate("window.tapping = setInterval(tap, 50)")

    def _until(self, holds):
        while (stepped := self._running.stepped) and not holds(self._running.exhibition.status):
            self.restless.evaluate("for (let count = 0; count < 6; count++) tap()")
            end_s = stepped.clock.now_s() + 2
            self._running.until(
                lambda now, end_s=end_s: holds(now) or stepped.clock.now_s() > end_s
            )
        self._running.until(holds, longest_s=PATIENCE_MS / 1000)

    def ask_for_a_turn(self, page):
        """Joins the queue. Being alone, that gives the turn at once."""
        body = {"button": "join"}
        assert page.request.post(f"{self._running.url}api/play/press", data=body).ok

    def play_with_care(self, page):
        """Makes two moves, the second while the arm is busy, and checks that those are all."""
        running = self._running
        you = page.evaluate("import('./parts/live.js').then(({ live }) => live.status.you)")
        self._until(lambda status: status.turn.player == you and status.mode is Mode.ATTRACT)
        offer = page.get_by_text("It is your turn").or_(page.get_by_text("Choose within")).first
        expect(offer).to_be_visible(timeout=PATIENCE_MS)
        page.get_by_role("button", name="This position").click()
        with page.expect_response("**/play/begin"):
            page.get_by_role("button", name="Steer the arm").click()
        self._until(lambda status: status.phase is Phase.CHOOSING)
        expect(page.locator(".narration h2")).to_have_text("Your move", timeout=PATIENCE_MS)
        self.restless.evaluate("window.isOthersGame = true")
        state, since = running.exhibition.controls.stacks, len(self._venue.truth)
        states = []
        for _ in range(2):
            # The largest disk stays, so that the game cannot be won.
            move = self._rng.choice([m for m in legal_moves(state) if m.disk != 3])
            with page.expect_response("**/play/tap"):
                for peg in move[1:]:
                    page.get_by_role("button", name=f"Peg {'ABC'[peg]}").dispatch_event("click")
            self._until(lambda status: status.move or status.game.moves)
            states.append(state := moved(state, move))
            is_counted = page.locator(".figure .number").first.filter(has_not_text="0")
            expect(page.get_by_text("goes from").or_(is_counted).first).to_be_visible()
        self._until(lambda status: (status.phase, status.game.moves) == (Phase.CHOOSING, 2))
        assert self._positions(since) == states
        assert running.exhibition.status.hint is None
        self._check_drawings()
        other = next(each for each in self.careful if each is not page)
        expect(other.locator(".narration h2")).to_have_text("A visitor is playing")
        self.restless.evaluate("window.isOthersGame = false")
        with page.expect_response("**/play/begin"):
            page.get_by_role("button", name="End game").click()
        self._until(lambda status: status.turn.player != you)
        self.careful_games += 1

    def settle(self):
        """Stops the tapping and the show, checks everything, and gives the counts."""
        taps = self.restless.evaluate("clearInterval(window.tapping), window.taps")
        self._running.post("operator/press", button="pause")
        self._running.until(lambda status: status.phase is Phase.PAUSED)
        self._check_drawings()
        positions = self._positions(0)
        assert all(list(stack) == sorted(stack)[::-1] for state in positions for stack in state)
        return {"taps": taps, "moves": len(positions), "careful games": self.careful_games}

    def _positions(self, since):
        seated = [event for event in self._venue.truth[since:] if event["event"] == "seated"]
        return [tuple(map(tuple, event["state"])) for event in seated]

    def _check_drawings(self):
        truth = "/".join("".join(map(str, s)) for s in self._running.exhibition.controls.stacks)
        for page in self._pages:
            expect(page.locator(".board")).to_have_attribute("data-state", truth)
