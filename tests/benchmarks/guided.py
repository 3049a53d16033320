"""The guided set-up from servos in their factory state, and then a game, by the simulator's truth.

python -m tests.benchmarks.guided [SEEDS] [ring|disk|jog|auto] [kit|toy|mat]
"""

import json
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from calibration.errors import RigError
from controller.errors import PersonNeededError
from controller.motion.pace import Pace
from controller.puzzle import tower
from controller.setup.wizard import Wizard
from controller.show.game import Programme
from controller.simulation.rehearsal import rehearsal
from controller.station.build_show import ready_show
from tests.benchmarks.teaching import errors_at_the_tips_mm
from tests.support.games import scenario


def set_up_and_play(seed, method, board="kit", disks=3, **more):
    with tempfile.TemporaryDirectory() as folder:
        truth = Path(folder) / "truth.jsonl"
        plan = scenario(seed, disks, board, factory=True, truth=truth, **more)
        with rehearsal(plan, {"method": method}) as stage:
            wizard = Wizard(stage.devices, stage.owner, stage.rig_file)
            report = wizard.run()
            set_up_s, rig_file = stage.world.time_s, wizard.rig_file
            stage.world.arrange(tower(disks, 0, 3))
            with stage.devices.station_for(rig_file) as station:
                show = ready_show(station, Programme(), Pace.GENTLE, lambda event: None)
                show.play()
            solved = stage.world.truth_log.stacks() == tower(disks, 2, 3)
            errors_mm = _peg_errors_mm(stage, rig_file)
        events = [json.loads(line)["event"] for line in truth.read_text().splitlines()]
    return SimpleNamespace(
        verdict=str(report.verdict),
        camera=report.camera,
        set_up_s=set_up_s,
        solved=solved,
        misses=show.mover.attempts - (2**disks - 1),
        collisions=events.count("collision"),
        errors_mm=errors_mm,
    )


def _peg_errors_mm(stage, rig_file):
    stage.world.arrange(((), (), ()))
    with stage.devices.station_for(rig_file) as station:
        return errors_at_the_tips_mm(station, stage.world)


def main(seeds="10", method="ring", board="kit"):
    runs = []
    for seed in range(1, int(seeds) + 1):
        try:
            runs.append(set_up_and_play(seed, method, board))
            print(seed, vars(runs[-1]), file=sys.stderr)
        except (RigError, PersonNeededError) as error:
            print(seed, error, file=sys.stderr)
    clean = sum(run.solved and not (run.misses or run.collisions) for run in runs)
    errors_mm = [error_mm for run in runs for error_mm in run.errors_mm]
    print(
        f"{method} on the {board} board, from the factory (simulated, {seeds} seeds): "
        f"{sum(run.solved for run in runs)} solved, {clean} with no miss or collision, "
        f"{sum(run.verdict == 'pass' for run in runs)} checks passed; pegs within "
        f"{np.percentile(errors_mm, 95):.2f} mm (95th percentile); "
        f"set-up {np.median([run.set_up_s for run in runs]):.0f} s (median)"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
