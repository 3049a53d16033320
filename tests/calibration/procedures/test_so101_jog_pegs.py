import numpy as np
import pytest

from calibration.procedures.questions import Choose, Jog, Nudge
from calibration.so101.layout_from_rig import survey
from controller.prompter import Answer
from controller.setup import pegs as calibrating
from controller.simulation.prompter import SimPrompter
from controller.simulation.station import measured_rig, station_in
from sim.people.so101_calibrator import So101Calibrator
from sim.world import World
from tests.benchmarks.teaching import peg_errors_mm
from tests.support.erring_owner import Fallible
from tests.support.games import scenario
from tests.support.long_cases import long_case

PLAN = scenario(seed=5)


def teach(rig_file, how, slips=None):
    truth = []
    world = World(PLAN.setup, truth.append)
    owner = Fallible(SimPrompter(So101Calibrator(world)), slips)
    with station_in(world, rig_file) as station:
        rig_file = how(station, owner)
    assert "collision" not in [event["event"] for event in truth]
    assert not any(servo.driven for servo in world.arm.servos)
    return rig_file, owner


@pytest.fixture(scope="module")
def jogged(tmp_path_factory):
    rig_file = measured_rig(PLAN, tmp_path_factory.mktemp("jog") / "rig.toml")
    slips = {(Jog, 1): Answer(undo=True), (Jog, 2): Answer(np.array([900.0, 0, 0]))}
    return teach(rig_file, lambda *both: calibrating.with_taught_pegs(*both, jog=True), slips)


def test_jogging_teaches_every_peg_and_refuses_what_it_cannot_do(jogged):
    rig_file, owner = jogged
    assert max(peg_errors_mm(PLAN, rig_file)) < 2.5
    assert "nothing here to undo" in owner.warnings
    assert "will not go further" in owner.warnings


@pytest.mark.parametrize(
    ("shift_mm", "afresh"), [([3, -4, 2], False), long_case([-5, 20, 0], True)]
)
def test_one_peg_is_put_right_alone(jogged, shift_mm, afresh):
    spoilt = jogged[0].changed({"pegs": {"B": {"shift_mm": shift_mm}}})
    mended, _ = teach(
        spoilt, lambda *both: calibrating.with_taught_pegs(*both, only_peg=1, jog=afresh)
    )
    assert peg_errors_mm(PLAN, mended)[1] < 2.5
    assert [mended.rig.pegs[name] == spoilt.rig.pegs[name] for name in "ABC"] == [True, False, True]


def test_undoing_a_nudge_leaves_no_trace_of_it(jogged):
    slips = {(Nudge, 1): Answer(np.array([0, 0, 3.0])), (Nudge, 2): Answer(undo=True)}
    again, _ = teach(
        jogged[0],
        lambda *both: calibrating.with_taught_pegs(*both, only_peg=0),
        {**slips, (Nudge, 3): Answer()},
    )
    before, after = (survey(rig_file.rig).pegs[0].tip_mm for rig_file in (jogged[0], again))
    assert after[2] < before[2] + 0.5


@pytest.mark.parametrize("height_mm", [long_case(55), 2], ids=["at the tip", "at the last nudge"])
def test_a_disk_that_is_lost_is_asked_for_again_and_spoils_nothing(jogged, height_mm):
    class Dropping(Fallible):
        _accept_s = None

        def ask(self, request):
            super().ask(request)
            if isinstance(request, Nudge) and request.height_mm == height_mm and not self.warnings:
                person.take_back()
                self._accept_s = world.time_s + 1

        def answer(self):
            if self._accept_s and not self.warnings:
                return Answer() if world.time_s > self._accept_s else None
            return super().answer()

    world = World(PLAN.setup)
    person = So101Calibrator(world)
    owner = Dropping(SimPrompter(person))
    with station_in(world, jogged[0]) as station:
        again = calibrating.with_taught_pegs(station, owner, only_peg=1)
    assert "has left the jaws" in owner.warnings
    before, after = (rig_file.rig.pegs["B"] for rig_file in (jogged[0], again))
    assert np.abs(np.subtract(after.low_deg, before.low_deg)).max() < 2
    assert peg_errors_mm(PLAN, again)[1] < 2.5


def test_a_peg_is_put_far_from_its_old_place_only_on_the_persons_word(jogged):
    spoilt = jogged[0].changed({"pegs": {"B": {"shift_mm": [-5, 20, 0]}}})
    kept, owner = teach(
        spoilt,
        lambda *both: calibrating.with_taught_pegs(*both, only_peg=1, jog=True),
        {(Choose, 1): Answer(text="old")},
    )
    assert "aim at B would move by 2" in owner.texts(Choose)
    assert kept is spoilt
