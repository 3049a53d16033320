"""A limp SO-101 never falls: somebody holds it, or it lies on its stops."""

from contextlib import contextmanager

import pytest

from calibration.procedures.questions import Guide, Job, Nudge
from calibration.procedures.so101_joint_check import check_directions
from calibration.procedures.so101_servos import FOLD_ASIDE
from calibration.so101.gripper import GAUGE_RING_MM
from controller.arms.so101.inspection import NotSetUpError
from controller.setup.pegs import with_taught_pegs
from controller.setup.runners.joint import carry_out
from controller.setup.servos import set_up_arm
from controller.simulation.rehearsal import rehearsal
from controller.simulation.scenario import measured_rig
from sim.devices.sts3215 import MAX_POSITION, TICKS_PER_DEGREE
from sim.people import so101_assembler
from tests.support.games import scenario
from tests.support.leaving_owner import Leaving, LeftError
from tests.support.straying import MOST_UNASKED_DEG, Straying


@contextmanager
def watched():
    plan = scenario(1, 2)
    with (
        rehearsal(plan, {"overwrite": "replace"}) as stage,
        Straying(stage.world).watching() as straying,
    ):
        station = stage.devices.station_for(measured_rig(plan, stage.rig_file.path))
        yield stage, station, straying


def assert_nothing_fell(stage, straying):
    stage.world.advance(2)
    assert not stage.world.truth_log.verdict.collisions
    assert max(straying.sank_deg, straying.worst_deg) < MOST_UNASKED_DEG


def at(job):
    return lambda stage, question: getattr(question, "job", None) is job


def test_whoever_leaves_with_the_limp_arm_in_hand_is_told_to_fold_it():
    with watched() as (stage, station, straying):
        Leaving(stage, at(Job.SWEEP)).set_up(lambda owner: set_up_arm(station, owner))
        loop = station.connect_arm()
        turning = Leaving(stage, at(Job.TURN_JOINT))
        turning.set_up(lambda owner: carry_out(check_directions(), loop, owner))
        assert turning.places
        assert_nothing_fell(stage, straying)


def test_an_arm_that_is_let_go_against_that_advice_falls():
    with watched() as (stage, station, straying):
        owner = Leaving(stage, at(Job.TURN_JOINT))
        with pytest.raises(LeftError):
            carry_out(check_directions(), station.connect_arm(), owner)
        owner.walk_away([])
        assert straying.sank_deg > 10


@pytest.mark.long
def test_teaching_that_was_left_over_a_peg_begins_again_and_ends_with_the_arm_on_its_stops():
    def place_of(stage, question):
        is_at_peg_b = isinstance(question, Guide | Nudge) and question.peg == 1
        return is_at_peg_b and type(question)

    with watched() as (stage, station, straying):
        owner = Leaving(stage, place_of)
        owner.set_up(lambda owner: with_taught_pegs(station, owner, GAUGE_RING_MM))
        assert owner.places == [Guide, Nudge]
        owner.walk_away([])
        assert_nothing_fell(stage, straying)


def test_an_elbow_that_rests_outside_its_range_is_cured_even_by_a_timid_sweep(monkeypatch):
    monkeypatch.setattr(so101_assembler, "_SHORT_OF_STOP_DEG", 6.0)
    with watched() as (stage, station, _):
        stage.owner.ask(FOLD_ASIDE)
        stage.world.advance(2)
        elbow = stage.world.arm.servos[2]
        elbow.program(MAX_POSITION, elbow.word(MAX_POSITION) - round(2 * TICKS_PER_DEGREE), 2)
        with pytest.raises(NotSetUpError, match=r"elbow_flex .* 2° outside .* calibrate arm"):
            station.connect_arm()
        assert set_up_arm(station, stage.owner)
        stage.world.advance(2)
        station.connect_arm().energize()
