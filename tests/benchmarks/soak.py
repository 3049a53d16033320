"""Plays a long day on the reference rig with every fault, and judges each claim by the truth.

python -m tests.benchmarks.soak [--seeds 0 ...] [--moves 10000] [--rate 0.002] [--faults NAME ...]
    [--no-fence] [--tally FOLDER] [--log FOLDER]

Each seed is another station, taught afresh, which plays `--moves` moves. The totals are printed
every 100 moves. To split the work, start several runs with different seeds and the same `--tally`.
Each keeps its findings in that folder, and prints the sum of all that are there. With `--seeds`
left empty, nothing is played and only the sum is printed.
"""

import argparse
import gc
import json
import resource
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from calibration.files import write_atomically
from controller.simulation.station import calibrated_rig
from controller.station.journalling import journalled
from sim.boards import DESIGNS
from sim.faults.schedule import FAULTS
from tests.support.games import scenario
from tests.support.soak import KINDS_OF_FAILURE, Findings, Soak

MOST_GROWTH = 1.1
MOVES_PER_CALL = 2000
REPORT_EVERY = 100


def resident_mb():
    """Leaves out the libraries' code, which the system pages in and out as it likes."""
    gc.collect()
    if (statm := Path("/proc/self/statm")).exists():
        _, resident, file_backed, *_ = map(int, statm.read_text().split())
        return (resident - file_backed) * resource.getpagesize() / 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # The peak, on macOS.


def total_in(tally):
    total = Findings()
    for path in sorted(tally.glob("seed-*.json")):
        total.add(json.loads(path.read_text()))
    return total


def play(seed, options, folder, tally):
    """Soaks one station, and gives the factor by which the memory in use has grown."""
    design = replace(DESIGNS["kit"], fence_mm=0) if options.no_fence else DESIGNS["kit"]
    faults = [f"{name}={options.rate}" for name in options.faults]
    plan, memory_mb = scenario(seed, 5, faults=faults, design=design), []

    def report():
        write_atomically(tally / f"seed-{seed}.json", json.dumps(vars(soak.findings)).encode())
        memory_mb.append(resident_mb())
        total = total_in(tally)
        print(
            f"{total.moves} moves, {total.faults.total()} faults, {total.help_after.total()} calls, "
            f"{len(total.failures)} failures, {memory_mb[-1]:.0f} MB",
            flush=True,
        )

    with ExitStack() as opened:
        log_path = options.log and options.log / f"seed-{seed}.log"
        log = log_path and opened.enter_context(log_path.open("w", buffering=1))
        soak = Soak(
            plan,
            calibrated_rig(plan, folder / f"seed-{seed}" / "rig.toml"),
            lambda moves: moves % REPORT_EVERY or report(),
            lambda line: log and print(line, file=log),
        )
        opened.callback(report)
        soak.run(
            options.moves,
            wrap=lambda hear: opened.enter_context(journalled(soak.station, None, hear)),
        )
    # It swings by tens of megabytes from one sample to the next, so the highest are compared.
    return max(memory_mb) / max(memory_mb[: max(len(memory_mb) // 10, 10)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="*", type=int, default=[0])
    parser.add_argument("--moves", type=int, default=10_000, help="for each seed")
    parser.add_argument("--rate", type=float, default=0.002, help="of each fault, per move")
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=FAULTS, metavar="NAME")
    parser.add_argument("--no-fence", action="store_true")
    parser.add_argument("--tally", type=Path, help="a folder for the findings of several runs")
    parser.add_argument("--log", type=Path, help="a folder for all that was said and happened")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        tally = options.tally or Path(folder)
        for each in filter(None, (tally, options.log)):
            each.mkdir(parents=True, exist_ok=True)
        growths = [play(seed, options, Path(folder), tally) for seed in options.seeds]
        found = total_in(tally)

    calls = found.help_after.total()
    print(f"Simulated: {found.moves} moves in {found.seconds / 3600:.1f} h")
    print(f"{found.readings} readings acted on; {found.faults.total()} faults:", dict(found.faults))
    print("Said:", {name: count for name, count in found.said.items() if name != "phase"})
    print("Contact before the controller could react:", dict(found.excused_contacts))
    print(f"Holds for a hand that was not there: {found.false_alarms}")
    print(f"Calls for a person: {calls}", dict(found.help_after))
    for kind in KINDS_OF_FAILURE:
        print(f"{kind}: {found.count(kind)}")
    for failure in found.failures:
        print("  ", *failure)
    if growths:
        print(f"Memory: at most {max(growths):.3f} times the highest of a run's early part")
    has_grown = max(growths, default=1) > MOST_GROWTH
    return bool(found.failures) or has_grown or calls > found.moves / MOVES_PER_CALL


if __name__ == "__main__":
    sys.exit(main())
