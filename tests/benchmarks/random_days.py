"""Runs many random sequences of buttons, faults, clock changes and restarts against the show.

    python -m tests.benchmarks.random_days [SEQUENCES [SEED [--real-vision]]]

It prints every sequence in which the arm moves when it must not or claims a false move, and fails
at the end if there was one. Each batch of 100 takes the next seed.
"""

import sys
import time
from collections import Counter
from itertools import count

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.support.arms import ARMS
from tests.support.random_day import random_day

CHEAPEST_TO_SIMULATE = ["grbl", "dobot"]
BATCH = 100


def run(sequences, first_seed, arms, *, real_vision=False, steps=10, failures=None):
    counts = Counter()
    day = random_day(arms, real_vision=real_vision, counts=counts, failures=failures)
    limits = settings(
        max_examples=sequences,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(first_seed)(day), settings=limits)
    return counts


def main(sequences=2000, first_seed=0, *, real_vision=False):
    """Runs in batches, each from a seed of its own, so that a failure is quick to repeat."""
    arms, counts = CHEAPEST_TO_SIMULATE * 12 + ARMS, Counter()
    for batch_seed in count(first_seed):
        wanted = min(sequences - counts["sequences"], BATCH)
        if wanted <= 0:
            break
        failures = []
        counts += run(wanted, batch_seed, arms, real_vision=real_vision, failures=failures)
        counts["failures"] += len(failures)
        for failure in failures:
            print(f"FAILED, with seed {batch_seed}: {failure}")
        print(f"Seed {batch_seed}: {dict(sorted(counts.items()))}", flush=True)
    print(
        f"{counts['failures']} of {counts['sequences']} sequences failed, "
        f"in {time.process_time():.0f} s of CPU."
    )
    return bool(counts["failures"])


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()]
    sys.exit(main(*numbers, real_vision="--real-vision" in sys.argv))
