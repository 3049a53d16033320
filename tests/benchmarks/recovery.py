"""Drops or lodges a disk in one move of a game, with nobody there, and counts what is put right.

python -m tests.benchmarks.recovery [--faults drop lodge] [--seeds 9001 ...] [--trials 20]
    [--arm so101] [--world physics] [--board kit] [--no-fence]

Each seed is another station, taught afresh. `--trials` is the number of each fault on each.
"""

import argparse
import copy
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from controller.puzzle import tower
from controller.simulation.scenario import Scenario, setup_for
from controller.simulation.station import calibrated_rig
from controller.station.build_show import learned_board
from sim.machines import MACHINES
from tests.support.mishaps import trial

LEAST_SHARE = 0.85


def scenario_for(seed, options):
    disks = len(MACHINES[options.arm].board.disk_diameters_mm) if options.arm in MACHINES else 5
    setup = setup_for(seed, options.board, tower(disks, 0, 3), options.arm)
    if options.no_fence:
        setup = replace(setup, design=replace(setup.design, fence_mm=0))
    return Scenario(setup, tower(disks, 0, 3), options.board, physics=options.world == "physics")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", nargs="+", default=["drop", "lodge"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(9001, 9006))
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--arm", default="so101")
    parser.add_argument("--world", choices=["simple", "physics"], default="physics")
    parser.add_argument("--board", default="kit")
    parser.add_argument("--no-fence", action="store_true")
    options = parser.parse_args()

    results, collisions, false_moves = {fault: Counter() for fault in options.faults}, 0, 0
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as folder:
            scenario = scenario_for(seed, options)
            rig_file = calibrated_rig(scenario, Path(folder) / "rig.toml")
            board = learned_board(rig_file)
            for fault, counts in results.items():
                for number in range(options.trials):
                    outcome = trial(scenario, rig_file, fault, number, copy.copy(board))
                    result = "put right" if outcome.put_right else str(outcome.reason)
                    result = result if outcome.named("fault") else "the fault did not strike"
                    counts[result] += 1
                    struck = [event["what"] for event in outcome.named("collision")]
                    collisions += bool(struck)
                    false_moves += bool(outcome.named("retrieve") and outcome.named("move"))
                    steps = [event["cause"] for event in outcome.named("retrieve")]
                    print(
                        seed,
                        fault,
                        number,
                        result,
                        steps,
                        *struck,
                        f"{outcome.world.time_s:.0f} s",
                        flush=True,
                    )

    for fault, counts in results.items():
        print(f"Simulated, {fault}:", dict(counts.most_common()))
    print(f"Trials with a collision: {collisions}. Fetched disks counted as moves: {false_moves}.")
    shares = [counts["put right"] / counts.total() for counts in results.values()]
    return bool(collisions or false_moves or min(shares) < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
