"""Three browsers share a simulated SO-101 for five minutes, and one taps at random and fast.

Run as `python -m tests.benchmarks.crowds [SEED]`. It fails if a disk lands on a smaller one, if a
careful visitor's game holds a move that they did not tap, or if a drawing differs from the truth.
"""

import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

from controller.simulation.station import calibrated_rig
from tests.controller.web.crowd import PATIENCE_MS, Crowd, exhibit_for_a_crowd
from tests.controller.web.stages import chromium
from tests.support.games import scenario

DURATION_S = 300


def main(seed=7):
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        rig_file = calibrated_rig(scenario(seed=seed), Path(folder) / "rig.toml")
        with exhibit_for_a_crowd(rig_file, seed, in_real_time=True) as (venue, running):
            size, errors = {"width": 390, "height": 720}, []
            pages = [browser.new_page(viewport=size, reduced_motion="reduce") for _ in range(3)]
            for page in pages:
                page.set_default_timeout(PATIENCE_MS)
                page.on("pageerror", lambda error: errors.append(error))
                page.goto(f"{running.url}#play")
                expect(page.locator(".board")).to_be_visible()
            crowd = Crowd(venue, running, pages, seed)
            crowd.unleash()
            end_s = time.monotonic() + DURATION_S
            while time.monotonic() < end_s:
                for page in crowd.careful:
                    crowd.ask_for_a_turn(page)
                for page in crowd.careful:
                    crowd.play_with_care(page)
            print(crowd.settle())
            assert not errors, errors


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
