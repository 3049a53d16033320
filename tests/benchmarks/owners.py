"""SO-101s as the factory and as their owners leave them, through the set-up to a game of one disk.

python -m tests.benchmarks.owners [FIRST_SEED] [SEEDS]

Every fourth seed is from the factory. An owner who is told to calibrate the arm does so, once, and
carries on. The set-up's last stage, the check, is left out, since it costs more than all the rest.
"""

import sys
from collections import Counter
from unittest.mock import patch

from calibration.errors import RigError
from calibration.procedures.questions import TakeBack
from controller.errors import DeviceError, InputError, PersonNeededError
from controller.motion.pace import Pace
from controller.puzzle import tower
from controller.setup.servos import set_up_arm
from controller.setup.wizard import Wizard
from controller.show.game import Programme
from controller.simulation.rehearsal import rehearsal, world_for
from controller.station.build_show import ready_show
from sim.people.so101_owners import as_an_owner_left_it
from tests.support.games import scenario
from tests.support.straying import MOST_UNASKED_DEG, Straying


def set_up_and_play(plan):
    """Gives whether it was solved, what stopped it on the way, and how the joints strayed."""
    with (
        rehearsal(plan, {"method": "ring", "overwrite": "replace"}) as stage,
        Straying(stage.world).watching() as straying,
        patch.object(Wizard, "_check"),
    ):
        wizard, stops = Wizard(stage.devices, stage.owner, stage.rig_file), []
        while len(stops) < 2:
            try:
                if stops:
                    stage.owner.ask(TakeBack("Take the ring away."))
                    with stage.devices.station_for(wizard.rig_file) as station:
                        set_up_arm(station, stage.owner)
                    wizard = Wizard(stage.devices, stage.owner, wizard.rig_file)
                wizard.run()
                stage.world.arrange(tower(1, 0, 3))
                with stage.devices.station_for(wizard.rig_file) as station:
                    ready_show(station, Programme(), Pace.GENTLE, lambda event: None).play()
                truth = stage.world.truth_log
                stops += ["It collided."] * truth.verdict.collisions
                is_solved = truth.stacks() == tower(1, 2, 3) and not truth.verdict.collisions
                return is_solved, stops, straying
            except (DeviceError, InputError, PersonNeededError, RigError) as error:
                stops.append(str(error))
                if "`hanoi calibrate arm`" not in str(error):
                    break
        return False, stops, straying


def main(first_seed="1", seeds="50"):
    states, played, worst_deg = Counter(), 0, 0.0
    for seed in range(int(first_seed), int(first_seed) + int(seeds)):
        plan = scenario(seed, 1, factory=seed % 4 == 0)
        state = "factory" if plan.factory else as_an_owner_left_it(world_for(plan, [].append))
        is_solved, stops, straying = set_up_and_play(plan)
        print(
            f"  {seed} {state}: {straying.worst_deg:.1f}° unasked, sank {straying.sank_deg:.1f}° "
            f"while limp. Solved: {is_solved}. {' '.join(stops)}",
            flush=True,
        )
        states[state] += 1
        played += is_solved
        worst_deg = max(worst_deg, straying.worst_deg, straying.sank_deg)
    print(
        f"{played} of {seeds} reached a verified game with no collision (simulated), and no joint, "
        f"driven or limp, moved more than {worst_deg:.1f}° unasked: {dict(states)}"
    )
    return int(played < int(seeds) or worst_deg > MOST_UNASKED_DEG)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
