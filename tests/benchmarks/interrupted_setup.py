"""The whole set-up on the page, against `hanoi sim` in real time, for somebody who taps everything
twice, and who leaves and restarts the program at every kind of question in every stage.

python -m tests.benchmarks.interrupted_setup [factory|again] [SEED]
"""

import os
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from calibration.rig.file import RigFile
from calibration.rig.schema import is_complete
from tests.controller.web.stages import chromium
from tests.support.commands import sim_process
from tests.support.page_user import PageUser


def main(start="again", seed="1"):
    options = ["--seed", seed, "--disks", 2, *["--factory"] * (start == "factory")]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_HOME"], started_s = folder, time.monotonic()
        with (
            sim_process(Path(folder), *options) as sim,
            chromium(shutil.which("chromium")) as browser,
        ):
            user = PageUser(browser, sim, partial(print, file=sys.stderr, flush=True))
            before, outcome = user.good_rig, user.set_up()
            rig = RigFile.load(sim.rig).rig
            collisions = [event for event in sim.truth() if event["event"] == "collision"]
    print(
        f"{start} (simulated, seed {seed}): {len(user.interrupted)} leaves and restarts, "
        f"{user.taps} answers, {len(user.asked_again)} from a finished stage; the rig was whole "
        f"each time; {len(user.troubles)} troubles; collisions: {collisions}; "
        f"it ended with {outcome['kind']!r} "
        f"after {time.monotonic() - started_s:.0f} s"
    )
    assert outcome["kind"] in ("pass", "marginal"), outcome
    assert not collisions
    assert is_complete(rig)
    assert rig != before
    assert not user.asked_again, user.asked_again


if __name__ == "__main__":
    main(*sys.argv[1:])
