"""Seconds a move beside motion alone, where the time goes, and how surely the disks are seated.

python -m tests.benchmarks.moves [--world physics] [--set kit] [--pace fast] [--seeds 20]
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from calibration.rig.file import RigFile, preset_text
from calibration.so101.layout_from_rig import survey
from controller.motion import paths
from controller.motion.pace import Pace
from controller.puzzle import apply_move, solve, tower
from controller.simulation.station import calibrated_rig
from sim.boards import DESIGNS
from tests.support.games import Game, scenario

TIGHT_TOY = replace(DESIGNS["toy"], hole_mm=11, disk_thickness_mm=7)
SETS = {
    "kit": ("kit", DESIGNS["kit"], 5),
    "toy": ("toy", DESIGNS["toy"], 3),
    "tight-toy": ("toy", TIGHT_TOY, 3),
    "tight-toy-capped": ("toy", replace(TIGHT_TOY, peg_length_mm=110, taper_mm=10), 3),
}


def motion_alone_s(pace):
    """Up, across and down as rest-to-rest legs, 4 mm over the tips, and two jaw strokes of 8°."""
    layout = survey(RigFile.from_text(Path("kit"), preset_text("kit")).rig)

    def leg_s(distance_deg):
        speed = min(pace.speed_deg_s, np.sqrt(distance_deg * pace.acceleration_deg_s2))
        return distance_deg / speed + speed / pace.acceleration_deg_s2

    def trip_s(start, end, disk):
        over_mm = layout.puzzle.peg_length_mm + 4 + layout.grip_height_mm(0)
        stops = [start, (start[0], over_mm), (end[0], over_mm), end]
        poses = [layout.gripper_at(*stop, layout.puzzle.diameter_mm(disk)) for stop in stops]
        legs = [paths.straight(layout.model, *pair) for pair in pairwise(poses)]
        return sum(
            leg_s(np.abs(leg[-1] - leg[0]).max()) for leg in legs if np.ptp(leg, axis=0).any()
        )

    state, hand, total_s = tower(5), (2, layout.grip_height_mm(0)), 0.0
    for move in solve(state, tower(5, 2)):
        source = (move.source, layout.grip_height_mm(len(state[move.source]) - 1))
        target = (move.target, layout.grip_height_mm(len(state[move.target])))
        total_s += (
            trip_s(hand, source, move.disk) + trip_s(source, target, move.disk) + 2 * leg_s(8)
        )
        state, hand = apply_move(state, move), target
    return total_s / 31


@dataclass
class Record:
    """Judged by the simulator's truth, not by what the show believed."""

    games: int = 0
    finished: int = 0
    grips: int = 0
    seated: int = 0
    searches: int = 0
    collisions: int = 0
    seconds_per_move: list = field(default_factory=list)
    errors_mm: list = field(default_factory=list)
    phases: Counter = field(default_factory=Counter)

    def add(self, game):
        seated = [event for event in game.happened("seated") if event["from"] != event["to"]]
        self.games += 1
        self.finished += (
            game.summary["solved"] and game.world.truth_log.stacks() == game.summary["state"]
        )
        self.grips += max(game.world.truth_log.grips, game.mover.attempts)
        self.seated += len(seated)
        self.searches += game.mover.searches
        self.collisions += len(game.happened("collision"))
        self.seconds_per_move.append(game.summary["seconds_per_move"] or np.nan)
        self.errors_mm += [event["error_mm"] for event in seated]

    @property
    def first_try(self):
        return self.seated / max(self.grips, 1)


def play(record, plan, pace, rig_file, longest_s=1200):
    game = Game(plan, rig_file)

    def sample_phases():
        while game.world.time_s < longest_s:
            if game.mover and not game.said("solved"):
                record.phases[game.mover.action or "look"] += 1
            yield
        raise TimeoutError("the game was not finished in time")

    game.world.begin(sample_phases())
    record.add(game.play(pace))
    return game


def measure(name, paces, seeds, physics, verbose=False, **changes):
    board, design, disks = SETS[name]
    records = {pace: Record() for pace in paces}
    for seed in seeds:
        settings = {"design": design, "attendant": True, "physics": physics, **changes}
        plan = scenario(seed, settings.pop("disks", disks), board, **settings)
        with tempfile.TemporaryDirectory() as folder:
            rig_file = calibrated_rig(plan, Path(folder) / "rig.toml")
            for pace, record in records.items():
                game = play(record, plan, pace, rig_file)
                if verbose:
                    trouble = [e for e in game.truth if e["event"] not in ("start", "seated")]
                    print(
                        f"  seed {seed} {pace}: {game.summary['message']}",
                        game.error or "",
                        *trouble[:4],
                        flush=True,
                    )
    return records


def report(record, pace, name):
    pace_s, alone_s = np.nanmean(record.seconds_per_move), motion_alone_s(pace)
    beside = f", {pace_s / alone_s:.2f} x motion alone ({alone_s:.2f} s)" if name == "kit" else ""
    shares = ", ".join(
        f"{phase} {n / record.phases.total():.0%}" for phase, n in record.phases.most_common()
    )
    median, high, worst = np.percentile(record.errors_mm or [np.nan], [50, 95, 100])
    print(
        f"{name}, {pace} (simulated): {pace_s:.2f} s a move{beside}; "
        f"slowest game {np.nanmax(record.seconds_per_move):.2f}"
    )
    print(f"  time: {shares}")
    print(
        f"  seated at the first grip: {record.seated} of {record.grips} ({record.first_try:.1%}), "
        f"with {record.searches} searching tries"
    )
    print(f"  games finished: {record.finished} of {record.games}; collisions: {record.collisions}")
    print(f"  error_mm: median {median:.1f}, 95th percentile {high:.1f}, worst {worst:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", choices=["simple", "physics"], default="physics")
    parser.add_argument("--set", choices=SETS, default="kit")
    parser.add_argument("--pace", type=Pace, choices=list(Pace), help="both, if absent")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    paces = [given.pace] if given.pace else list(Pace)
    for pace, record in measure(given.set, paces, seeds, given.world == "physics", True).items():
        report(record, pace, given.set)


if __name__ == "__main__":
    main()
