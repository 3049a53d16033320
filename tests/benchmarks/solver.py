"""The solver's speed, memory and proofs: `python -m tests.benchmarks.solver [PART...]`.

The parts are stream, start, afresh, huge, limits and proofs. Streaming needs `cc` and `cat`.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

from controller.puzzle import ImpossibleError, Rules, solve, tower
from controller.puzzle.position import locate
from controller.puzzle.search import most_disks, search
from tests.controller.puzzle.reference import (
    distances,
    every_position,
    quota_endings,
    random_position,
)
from tests.controller.puzzle.test_quota import assert_agrees_with_plain_search
from tests.controller.puzzle.test_solver import WITHOUT_QUOTA, assert_shortest

HANOI = [sys.executable, "-c", "from controller.cli.main import main; main()"]
TEXTBOOK = r"""
#include <stdio.h>
#include <stdlib.h>

static void hanoi(int disks, char source, char target, char spare) {
    if (disks == 0) return;
    hanoi(disks - 1, source, spare, target);
    printf("%c -- > %c \n", source, target);
    hanoi(disks - 1, spare, target, source);
}

int main(int argc, char **argv) {
    hanoi(atoi(argv[1]), 'a', 'c', 'b');
    return 0;
}
"""


def report(label, figure, met):
    print(f"{'ok  ' if met else 'MISS'} {label}: {figure}", flush=True)
    return met


def into_pipe(command):
    """Seconds by the clock, CPU seconds, peak megabytes and exit status, with `cat` reading."""
    began = time.perf_counter()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer,
        subprocess.Popen(["cat"], stdin=writer.stdout, stdout=subprocess.DEVNULL),
    ):
        _, status, usage = os.wait4(writer.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu_s = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - began, cpu_s, megabytes, os.waitstatus_to_exitcode(status)


def checksum(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer:
        return subprocess.check_output(["cksum"], stdin=writer.stdout, text=True).split()


def stream():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ):
        # An installed copy has its bytecode, so compiling the source is no part of a run.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        source, program = Path(folder, "hanoi.c"), Path(folder, "hanoi")
        source.write_text(TEXTBOOK)
        subprocess.run(["cc", "-O2", "-o", program, source], check=True)
        commands = [program, "26"], [*HANOI, "solve", "26", "--format", "arrows"]
        theirs, ours = map(checksum, commands)
        yield report("the same bytes as C", f"{int(ours[1]):,}", ours == theirs)
        rounds = [[into_pipe(command) for command in commands] for _ in range(5)]
    for column, clock in enumerate(("by the clock", "of CPU")):
        c_s, our_s = (statistics.median(runs[who][column] for runs in rounds) for who in (0, 1))
        figure = f"{our_s:.2f} s against {c_s:.2f} s for C, {c_s / our_s:.1f} times as fast"
        yield report(f"26 disks into a pipe, {clock}", figure, c_s >= 10 * our_s)
    megabytes = max(runs[1][2] for runs in rounds)
    yield report("peak memory", f"{megabytes:.0f} MB", megabytes < 100)


def command_within(arguments, limit_s, status=0):
    runs = [into_pipe([*HANOI, *arguments.split()]) for _ in range(3)]
    cpu_s = statistics.median(run[1] for run in runs)
    met = cpu_s < limit_s and all(run[3] == status for run in runs)
    return report(f"hanoi {arguments}", f"{cpu_s:.2f} s of CPU, exit {runs[0][3]}", met)


def start():
    yield command_within("solve 3", 1)
    ends = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*HANOI, "solve", "64"], **ends) as process:
        process.stdout.readline()
        process.stdout.close()
        complaint = process.stderr.read()
    figure = f"exit {process.returncode}, {len(complaint)} bytes on standard error"
    yield report("hanoi solve 64 | head", figure, not process.returncode and not complaint)


def huge():
    for puzzle in ("64", "10000", "10000 --rules twisted", "10000 --rules cyclic"):
        yield command_within(f"solve {puzzle} --count", 1)
        yield command_within(f"solve {puzzle} --at 3^{6000 if puzzle != '64' else 40}", 1)
    yield command_within("solve 10000 --pegs 8 --at 1000000", 1)


def cpu_seconds(start, goal, rules):
    began = time.process_time()
    with suppress(ImpossibleError):
        sum(1 for _ in solve(start, goal, rules))
    return time.process_time() - began


def pairs(disks, pegs, samples):
    draw = random.Random(0)
    yield from ((tower(disks, 0, pegs), tower(disks, peg, pegs)) for peg in range(1, pegs))
    for _ in range(samples):
        yield random_position(draw, disks, pegs), random_position(draw, disks, pegs)


def afresh():
    for rules in Rules:
        limit_ms = 1000 if rules is Rules.QUOTA else 100
        sizes = [(8, 3), (6, 4), (7, 4)] if rules is Rules.QUOTA else [(8, 3), (6, 4)]
        for disks, pegs in sizes:
            worst_ms = 1000 * max(cpu_seconds(*pair, rules) for pair in pairs(disks, pegs, 200))
            label = f"{rules}, {disks} disks on {pegs} pegs, worst of the towers and 200 pairs"
            yield report(label, f"{worst_ms:.0f} ms", worst_ms < limit_ms)


def limits():
    for puzzle in (
        "11 --rules linear --pegs 4",
        "10000 --rules cyclic --pegs 8",
        "8 --rules quota",
    ):
        yield command_within(f"solve {puzzle}", 1, status=2)
    yield command_within("solve 8 --rules quota --pegs 4", 1, status=2)
    for pegs in range(3, 9):
        disks = most_disks(pegs)
        rules = [each for each in Rules if each is not Rules.QUOTA]
        worst_s = max(cpu_seconds(*pair, each) for each in rules for pair in pairs(disks, pegs, 2))
        print(f"     the largest search on {pegs} pegs, {disks} disks: up to {worst_s:.1f} s")


def proofs():
    """`proved_shortest` rests on the first of these wherever no theorem covers a construction."""
    for rules in (Rules.CLASSIC, Rules.TWISTED):
        for pegs in range(4, 9):
            # Up to the names of the pegs, and playing backwards, these are all the journeys.
            towers = [
                (tower(disks, 0, pegs), tower(disks, target, pegs))
                for disks in range(1, most_disks(pegs) + 1)
                for target in (1, 2)
            ]
            longer = sum(
                solve(start, goal, rules).count
                != len(search(locate(start), locate(goal), rules, pegs))
                for start, goal in towers
            )
            label = f"{rules} towers on {pegs} pegs, to {most_disks(pegs)} disks"
            yield report(label, f"{longer} differ from the search", not longer)
    for start in every_position(4, 3):
        endings = quota_endings(start)
        for goal in every_position(4, 3):
            assert_agrees_with_plain_search(start, goal, {}, endings)
        for rules in WITHOUT_QUOTA:
            for goal, distance in distances(start, rules).items():
                assert_shortest(start, goal, rules, distance)
    yield report("every pair of positions of 4 disks", "all agree with the plain search", True)
    draw = random.Random(1)
    for rules in ("classic", "twisted", "linear", "cyclic"):
        wrong = 0
        for disks, pegs in ((9, 3), (7, 4), (6, 5), (5, 6), (5, 7), (4, 8)):
            start = random_position(draw, disks, pegs)
            for goal, distance in draw.sample(sorted(distances(start, rules).items()), 100):
                wrong += solve(start, goal, rules).count != distance
        yield report(f"600 {rules} pairs", f"{wrong} differ from the plain search", not wrong)
    for disks, possible in ((6, True), (7, False)):
        found = tower(disks, 2, 4) in quota_endings(tower(disks, 0, 4))
        label = f"quota, {disks} disks on four pegs, by the plain search"
        yield report(label, "possible" if found else "impossible", found == possible)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stream, start, afresh, huge, limits, proofs)}
    results = [met for name in sys.argv[1:] or parts for met in parts[name]()]
    sys.exit(0 if all(results) else 1)
