"""`hanoi calibrate pegs` at a pty, against `hanoi sim` in real time, for all three pegs.

python -m tests.benchmarks.terminal_teaching [SEED]
"""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from calibration.rig.file import RigFile
from tests.benchmarks.teaching import peg_errors_mm
from tests.support.commands import at_a_terminal, sim_process
from tests.support.games import scenario
from tests.support.terminal_user import Maker


@contextmanager
def teaching(rig, seed):
    """Gives somebody who has just typed the command. Fails afterwards if the arm struck anything."""
    with (
        sim_process(rig.parent, "--seed", seed) as sim,
        at_a_terminal(
            "calibrate", "pegs", "--ring", 42, "--rig", rig, "--port", sim.port
        ) as terminal,
    ):
        yield Maker(terminal, sim, good_enough_mm=1.0)
        assert "collision" not in [event["event"] for event in sim.truth()]


def main(seed="2"):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HANOI_HOME=folder, BROWSER="true")
        with teaching(rig := Path(folder) / "mine.toml", seed) as maker:
            maker.follow_until("The pegs are saved")
            assert maker.terminal.process.wait(30) == 0
        worst_mm = max(peg_errors_mm(scenario(int(seed)), RigFile.load(rig)))
    print(f"The worst peg is {worst_mm:.1f} mm out (simulated, seed {seed}).")
    assert worst_mm < 3


if __name__ == "__main__":
    main(*sys.argv[1:])
