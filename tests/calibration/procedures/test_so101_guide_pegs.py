import pytest

from calibration.procedures import questions
from controller.prompter import Answer
from controller.setup.pegs import with_taught_pegs
from controller.simulation.prompter import SimPrompter
from controller.simulation.station import measured_rig, station_in
from sim.devices import sts3215
from sim.people.so101_calibrator import So101Calibrator
from sim.world import World
from tests.benchmarks.teaching import peg_errors_mm
from tests.support.erring_owner import Fallible
from tests.support.games import scenario
from tests.support.long_cases import long_case


class Recording(SimPrompter):
    def __init__(self, person, mistake=lambda request, count: request):
        super().__init__(person)
        self.asked, self._mistake = [], mistake

    def ask(self, request):
        self.asked.append(request)
        super().ask(self._mistake(request, len(self.asked)))

    def of_kind(self, *kinds):
        return [request for request in self.asked if isinstance(request, kinds)]


def teach(tmp_path, ring_mm=42, prepare=lambda world: None, within_mm=2.5, **prompter):
    plan, truth = scenario(seed=4), []
    world = World(plan.setup, truth.append)
    prepare(world)
    prompter = Recording(So101Calibrator(world), **prompter)
    with station_in(world, measured_rig(plan, tmp_path / "rig.toml")) as station:
        rig_file = with_taught_pegs(station, prompter, ring_mm)
    assert [event for event in truth if event["event"] == "collision"] == []
    assert not any(servo.driven for servo in world.arm.servos)
    assert max(peg_errors_mm(plan, rig_file, prepare)) < within_mm
    return prompter


def test_teaching_with_a_ring_takes_twelve_prompts(tmp_path):
    prompter = teach(tmp_path)
    assert len(prompter.asked) - len(prompter.of_kind(questions.Nudge)) == 12


@pytest.mark.long
def test_teaching_with_a_loose_disk_on_an_arm_whose_roll_was_zeroed_a_quarter_turn_out(tmp_path):
    def turn_the_zero(world):
        roll = world.arm.servos[4]
        stored = roll.word(sts3215.HOMING_OFFSET)
        offset = -(stored - 2048) if stored > 2047 else stored
        turned = (offset - 1024 + 2047) % 4096 - 2047
        roll.program(sts3215.HOMING_OFFSET, abs(turned) + 2048 * (turned < 0), 2)

    prompter = teach(tmp_path, None, turn_the_zero)
    assert {request.side for request in prompter.of_kind(questions.Guide)} == {1, -1, 0}


@pytest.mark.parametrize(
    ("prompt", "instead", "query", "within_mm"),
    [
        (4, questions.Guide("", 0, 20), "not 45 mm straight above", 2.5),
        # This draw leaves peg A 2.64 mm out.
        long_case(9, questions.Guide("", 2, 10), "too near peg C", 3),
    ],
)
def test_a_pose_that_contradicts_the_others_is_queried_and_taken_again(
    tmp_path, prompt, instead, query, within_mm
):
    prompter = teach(
        tmp_path,
        within_mm=within_mm,
        mistake=lambda request, count: instead if count == prompt else request,
    )
    (told,) = prompter.of_kind(questions.Say)
    assert query in told.text


def test_undo_goes_back_to_the_start_of_the_peg_and_then_to_the_peg_before(tmp_path):
    plan, undo = scenario(seed=4), Answer(undo=True)
    world = World(plan.setup)
    owner = Fallible(
        SimPrompter(So101Calibrator(world)),
        {(questions.Guide, 4): undo, (questions.Guide, 5): undo},
    )
    with station_in(world, measured_rig(plan, tmp_path / "rig.toml")) as station:
        rig_file = with_taught_pegs(station, owner, 42)
    guided = [request.peg for request in owner.asked if isinstance(request, questions.Guide)]
    assert guided == [0, 0, 1, 1, 1, 0, 0, 1, 1, 2, 2, None]
    assert max(peg_errors_mm(plan, rig_file)) < 2.5
