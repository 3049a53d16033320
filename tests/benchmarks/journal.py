"""The journal's cost, its survival of kills, and how well the report finds a drifting peg.

python -m tests.benchmarks.journal [cost] [kills] [drift] [crop]
"""

import random
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from controller.errors import InputError
from controller.journal.analysis.drift import Pattern, findings
from controller.journal.cropping import Crop
from controller.journal.reader import reading
from controller.journal.report.html_report import as_html
from controller.journal.traffic import Traffic
from controller.simulation.station import calibrated_rig
from controller.vision.capture.pictures import read_picture
from controller.vision.teach.learn_board import learn_board
from tests.conftest import SHARED
from tests.controller.journal.days import account, day, drifting, rows, tries
from tests.controller.journal.killing import kill_in_mid_write
from tests.controller.vision.photos import frames_of
from tests.controller.vision.scenes import Stage
from tests.support.games import scenario

DAY_MOVES = 5000


def cost(folder):
    """Made-up events, with a picture for the one move in a hundred that is missed."""
    rig_file = calibrated_rig(scenario(1), folder / "rig.toml")
    frame = read_picture(rig_file.picture_path(rig_file.rig.vision.pictures[0].file))
    made = tries(10_000)

    def play(path, after_each_thousand):
        with day(path, rig_file) as today:
            for start in range(0, len(made), 100):
                today.play(made[start : start + 100], frame)
                today.journal.flush()
                if start % 1000 == 900:
                    after_each_thousand()

    began_s, own_began_s = time.process_time(), time.thread_time()
    play(path := folder / "timed.sqlite", lambda: None)
    own_s, all_s = time.thread_time() - own_began_s, time.process_time() - began_s
    events, pictures = (
        rows(path, f"SELECT count(*) FROM {t}")[0][0] for t in ("events", "pictures")
    )
    print(f"10,000 moves: {path.stat().st_size / 1e6:.0f} MB, with {pictures} pictures")
    print(f"CPU: {own_s / events * 1e6:.0f} us an event on the control thread")
    print(f"CPU: {all_s / len(made) * 1e3:.2f} ms a move in all")

    began_s = time.process_time()
    summed = account(path)
    with reading(path) as reader:
        page = as_html(reader, summed)
    print(f"Report: {time.process_time() - began_s:.1f} s, {len(page) / 1e3:.0f} kB")

    held_kb = []
    tracemalloc.start()
    play(folder / "traced.sqlite", lambda: held_kb.append(tracemalloc.get_traced_memory()[0] / 1e3))
    tracemalloc.stop()
    print("Python's memory after each 1,000 moves, in kB:", *map(round, held_kb))

    traffic, began_s = Traffic(time.perf_counter), time.process_time()
    for _ in range(100_000):
        traffic.add(">", bytes(26))
    print(f"Serial log: {(time.process_time() - began_s) * 10:.1f} us a transfer")


def kills(folder, count=50):
    path, draw, promised, whole, torn = folder / "killed.sqlite", random.Random(0), 0, 0, 0
    for _ in range(count):
        promised += kill_in_mid_write(path, draw.randint(1, 5), draw.uniform(0, 0.002))
        torn += Path(f"{path}-journal").exists()
        is_kept = account(path, None, 2).moves >= promised
        whole += is_kept and rows(path, "PRAGMA integrity_check") == [("ok",)]
    print(f"Whole after {whole} of {count} kills, of which {torn} cut a write short")


def drift(_, days=300):
    for chance in (0.005, 0.05):
        alarms = sum(
            bool(findings(tries(DAY_MOVES, s, lambda *_, c=chance: c))) for s in range(days)
        )
        print(f"Steady at {chance:.1%} missed: a remark on {alarms} of {days} days")
    for last_chance in (0.03, 0.05, 0.1, 0.2):
        found = [findings(tries(DAY_MOVES, s, drifting("B", last_chance))) for s in range(100)]
        counts = np.sum(
            [
                (
                    any(f.peg == "B" for f in each),
                    any((f.peg, f.pattern) == ("B", Pattern.DRIFTING) for f in each),
                    any(f.peg in ("A", "C") for f in each),
                )
                for each in found
            ],
            axis=0,
        )
        told = "named on {} of 100 days, as drifting on {}; another peg on {}".format(*counts)
        print(f"B going from 0.5% at midday to {last_chance:.0%}: {told}")


def crop(_):
    """Whether a bundle's pictures and rig give the reading that the whole frames gave."""

    def compare(title, lessons):
        alike = Counter()
        for pictures, pegs_px, frames in lessons:
            cropped = Crop(pegs_px, pictures[0][0].shape[1::-1]).applied_to
            with suppress(InputError):
                whole, copy = learn_board(pictures, pegs_px), None
                with suppress(InputError):
                    copy = learn_board([(cropped(p), state) for p, state in pictures], pegs_px)
                for frame in frames:
                    then, now = whole.read(frame), copy and copy.read(cropped(frame))
                    alike["the same state"] += bool(now) and then.state == now.state
                    alike["the same reason"] += bool(now) and then.reason == now.reason
                    alike["pictures"] += 1
        print(f"{title}: {dict(alike)}")

    stages = (Stage.drawn(seed) for seed in range(10_000, 10_012))
    compare("Renders", ((*s.lesson(), [shot.image for shot in s.shots(25)]) for s in stages))
    folders = (path.parent for path in sorted(SHARED.glob("photos/*/labels.json")))
    sets = (frames_of(f) for f in folders if f.name not in ("calibration", "white_pegless"))
    compare(
        "Photographs",
        (([(s[0].image, s[0].state)], s[0].pegs_px, [f.image for f in s]) for s in sets),
    )


RUNS = {"cost": cost, "kills": kills, "drift": drift, "crop": crop}

if __name__ == "__main__":
    for name in sys.argv[1:] or RUNS:
        with tempfile.TemporaryDirectory() as folder:
            RUNS[name](Path(folder))
