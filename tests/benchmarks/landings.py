"""Records where dropped disks come to rest in MuJoCo. The simple world draws from this record.

python -m tests.benchmarks.landings --no-fence > sim/contacts/landings.json
python -m tests.benchmarks.landings --seeds 1 2 --trials 50 > sim/contacts/landings_fenced.json

Each row has how far the disk went on in the direction of the move and how far it went aside, away
from the arm, both in millimetres, and then its tilt in degrees.
"""

import argparse
import json
import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from controller.motion.pace import Pace
from controller.simulation.station import calibrated_rig, station_in
from controller.station.arm_families import connect_mover
from sim.boards import DESIGNS
from sim.faults.schedule import Schedule, strike_as_scheduled
from sim.world import World
from tests.support.games import scenario
from tests.support.mishaps import move_of_a_game

_LONGEST_ROLL_S = 3.0


def landing(setup, rig_file, number):
    state, move = move_of_a_game(5, np.random.default_rng([setup.seed, number]))
    let_go = {}

    def witness(event):
        let_go[event["event"]] = complex(*world.contacts.poses[move.disk][:2, 3])

    world = World(setup, witness, day=10 + number, physics=True)
    world.arrange(state)
    world.begin(strike_as_scheduled(world, [Schedule("drop", at_grip=1)]))
    with station_in(world, rig_file) as station:
        loop, mover = connect_mover(station, Pace.FAST if number % 2 else Pace.GENTLE)
        mover.make(state, move)
        loop.wait(_LONGEST_ROLL_S)
    pose = world.contacts.poses[move.disk]
    heading = complex(*(world.board.axes_mm[move.target] - world.board.axes_mm[move.source]))
    start_mm, end_mm = (
        at * abs(heading) / heading for at in (let_go["fault"], complex(*pose[:2, 3]))
    )
    aside_mm = (end_mm - start_mm).imag * math.copysign(1, start_mm.imag)
    tilt_deg = math.degrees(math.acos(min(abs(pose[2, 2]), 1)))
    return [round((end_mm - start_mm).real), round(aside_mm), round(tilt_deg)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3, 4])
    parser.add_argument("--trials", type=int, default=25)
    parser.add_argument("--no-fence", action="store_true")
    options, rows = parser.parse_args(), []
    design = replace(DESIGNS["kit"], fence_mm=0) if options.no_fence else DESIGNS["kit"]
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as folder:
            plan = scenario(seed, 5, design=design)
            rig_file = calibrated_rig(plan, Path(folder) / "rig.toml")
            rows += [landing(plan.setup, rig_file, number) for number in range(options.trials)]
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
