"""Plays on the paper mat with nobody there, and judges by the simulator's truth.

python -m tests.benchmarks.mat [--first-seed 9200] [--games 20] [--moves 500] [--disks 4]
    [--arm so101] [--world physics] [--pace gentle]

Each of the games is on another station, taught afresh. The next seed's station then plays on until
it has made `--moves` moves, and the places of the disks late in that run are compared with those
early in it. Give 0 to leave either part out.
"""

import argparse
import math
import sys

import numpy as np

from controller.motion.pace import Pace
from tests.support.mat_games import drift_mm, mat_scenario, play_on_mat

MOST_DRIFT_MM = 1.0
WINDOW_SHARE = 0.25


def played(seed, games, options):
    scenario = mat_scenario(seed, options.disks, options.arm, physics=options.world == "physics")
    run = play_on_mat(scenario, games, Pace(options.pace))
    # By the end of the first game, the arm has set down every disk.
    distances_mm = np.linalg.norm(run.offsets_mm[2**options.disks - 2 :].reshape(-1, 2), axis=1)
    spread = (
        f"{distances_mm.mean():.1f} mm on average and {distances_mm.max():.1f} at most"
        if len(distances_mm)
        else "unknown"
    )
    print(
        f"Seed {seed}: {len(run.offsets_mm)} of {run.moves_due} moves, "
        f"{'unaided' if run.is_unaided else 'FAILED'}. Off the marks: {spread}.",
        *run.troubles,
        run.game.error or "",
        flush=True,
    )
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=9200)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--moves", type=int, default=500)
    parser.add_argument("--disks", type=int, default=4)
    parser.add_argument("--arm", default="so101")
    parser.add_argument("--world", choices=["simple", "physics"], default="physics")
    parser.add_argument("--pace", choices=["gentle", "fast"], default="gentle")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.games)
    unaided = sum(played(seed, 1, options).is_unaided for seed in seeds)
    print(f"Simulated: {unaided} of {options.games} games with no help and no collision.")
    if not options.moves:
        return int(unaided < options.games)

    game_moves = 2**options.disks - 1
    run = played(seeds.stop, math.ceil(options.moves / game_moves), options)
    if not run.is_unaided:
        return 1
    # Whole pairs of games, there and back, so that both windows hold the same moves.
    window = 2 * game_moves * max(int(WINDOW_SHARE * run.moves_due / (2 * game_moves)), 1)
    further_mm, shift_mm = drift_mm(run, window)
    print(
        f"Simulated: from the first {window} moves to the last, the disks' mean distance from "
        f"their marks changed by {further_mm:+.2f} mm, and no stack moved more than {shift_mm:.2f} mm."
    )
    return int(unaided < options.games or max(further_mm, shift_mm) > MOST_DRIFT_MM)


if __name__ == "__main__":
    sys.exit(main())
