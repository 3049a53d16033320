"""Success against the play in the joints and the clearance in the holes, drawn for the docs.

python -m tests.benchmarks.tolerance [--seeds 4] [--plot docs/pictures/tolerance.svg]

The camera is left out, for speed: each move is judged, and any mishap put right, from the truth.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from calibration.errors import RigError
from calibration.so101.layout_from_rig import survey
from controller.control.joint_mover import JointMover
from controller.errors import DeviceError, PersonNeededError
from controller.motion.joint_planner import JointPlanner
from controller.motion.pace import Pace
from controller.puzzle import apply_move, solve, tower
from controller.simulation.station import calibrated_rig
from sim.boards import DESIGNS
from tests.support.games import Game, scenario

PLAYS_DEG = (0, 0.5, 0.75, 1.0, 1.5)
CLEARANCES_MM = (1, 2, 3, 4)
TAPERS_MM = {"pointed pegs": 10, "flat pegs": 0}
DISKS = 4


def clean_moves(seed, play_deg, clearance_mm, taper_mm):
    """How many of a game's moves were seated at the first grip with no collision."""
    design = replace(DESIGNS["kit"], hole_mm=8 + 2 * clearance_mm, taper_mm=taper_mm)
    plan = scenario(seed, DISKS, design=design, setup={"play_deg": play_deg}, physics=True)
    clean, state = 0, tower(DISKS)
    with tempfile.TemporaryDirectory() as folder:
        try:
            game = Game(plan, calibrated_rig(plan, Path(folder) / "rig.toml"))
            mover = JointMover(
                game.station.connect_arm(), JointPlanner(survey(game.rig_file.rig), Pace.GENTLE)
            )
            for move in solve(state, tower(DISKS, 2)):
                collisions = len(game.happened("collision"))
                mover.make(state, move)
                game.world.advance(0.3)
                state = apply_move(state, move)
                clean += (
                    game.world.truth_log.stacks() == state
                    and len(game.happened("collision")) == collisions
                )
                game.world.arrange(state)
        except (RigError, PersonNeededError, DeviceError):
            pass  # The moves that were never made count as failures.
    return clean


def sweep(seeds):
    rates = {}

    def rate(*setting):
        if setting not in rates:
            rates[setting] = (
                sum(clean_moves(seed, *setting) for seed in seeds) / len(seeds) / (2**DISKS - 1)
            )
            print(
                "play ±{}°, clearance {} mm, taper {} mm: {:.1%}".format(*setting, rates[setting]),
                flush=True,
            )
        return rates[setting]

    return (
        {name: [rate(play, 4, taper) for play in PLAYS_DEG] for name, taper in TAPERS_MM.items()},
        {
            name: [rate(0.5, gap, taper) for gap in CLEARANCES_MM]
            for name, taper in TAPERS_MM.items()
        },
    )


def plot(by_play, by_clearance, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update(
        {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    )
    figure, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True, layout="constrained")
    panels = [
        (PLAYS_DEG, by_play, 0.5, "Play in each joint, ± degrees (4 mm clearance)"),
        (CLEARANCES_MM, by_clearance, 4, "Radial clearance in the hole, mm (±0.5° play)"),
    ]
    for panel, (values, rates, reference, label) in zip(axes, panels, strict=True):
        for (name, shares), style in zip(rates.items(), ("o-", "s--"), strict=True):
            panel.plot(values, [100 * share for share in shares], style, label=name)
        panel.axvline(reference, color="0.7", linewidth=1, zorder=0, label="reference rig")
        panel.set(xlabel=label, xticks=values, ylim=(0, 104))
        panel.grid(axis="y", color="0.92")
    axes[0].set_ylabel("Moves seated cleanly, %")
    axes[1].legend(loc="lower right", frameon=False)
    figure.suptitle("A simulated SO-101 in MuJoCo")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--plot", type=Path, help="needs matplotlib")
    given = parser.parse_args()
    results = sweep(range(1, given.seeds + 1))
    if given.plot:
        plot(*results, given.plot)
