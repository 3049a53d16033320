"""Passes a calibration's requests to the simulator's people, and their answers back."""

from collections.abc import Mapping

import numpy as np

from calibration.geometry import Vector
from calibration.procedures import questions
from calibration.procedures.hobby_servos import Listen, Measure
from calibration.procedures.questions import Chore, Job, Question
from controller.control.interlock import Stop
from controller.errors import InputError
from controller.prompter import Answer
from controller.puzzle import tower
from sim.bodies.servo_machine import ServoMachine
from sim.people.calibrator import Calibrator, gauge
from sim.people.so101_assembler import Fitter
from sim.people.so101_calibrator import So101Calibrator

_GOOD_ENOUGH_MM = 0.6
_MOST_NUDGES = 6
_FINEST_STEP_MM = 0.2
_NEAR_THE_TIP_MM, _LEVEL_ENOUGH_DEG = 2.0, 1.0
_MOST_JOGS = 40
_TURNS_DEG = (30, -30, -30, 30, 30, 30)
"""What the maker's joint angles make of the turns that the check of directions asks for."""


class SimPrompter:
    """Answers a procedure's questions by having the simulated people act in the world."""

    def __init__(
        self, person: Calibrator, stop: Stop | None = None, replies: Mapping[str, str] | None = None
    ) -> None:
        """Takes the person who answers. `replies` gives answers by topic, in place of the usual ones."""
        self._person = person
        self._fitter = Fitter(person.world)
        self._rng = person.world.noise("gauging")
        self._stop = stop
        self._replies = {"moved-peg": "new", "unfit": "stop", **(replies or {})}
        self._answer = Answer()
        self._nudges = 0

    def ask(self, request: Question) -> None:
        if not request.needs_answer:
            return
        self._answer = Answer()
        match request:
            case Chore():
                self._do(request)
            case Measure(servo=servo):
                self._answer = Answer(text=str(gauge(self._servo_arm, servo, self._rng)))
            case Listen(servo=servo):
                strains = self._servo_arm.servos[servo].straining
                self._answer = Answer(text="strains" if strains else "free")
            case questions.Choose("peg-a", _, options) if "peg-a" not in self._replies:
                self._answer = Answer(text=list(options)[self._person.peg_under_hand()])
            case questions.Choose(topic, _, options):
                reply = self._replies.get(topic, "")
                self._answer = Answer(text=reply if reply in options else next(iter(options)))
            case questions.Write(topic, _, usual):
                self._answer = Answer(text=self._replies.get(topic, usual))
            case questions.Form(_, blanks):
                texts = {each.key: self._replies.get(each.key, each.usual) for each in blanks}
                if problems := request.problems(texts):
                    raise InputError(next(iter(problems.values())))
                self._answer = Answer(texts=texts)
            case _:
                self._help_to_teach(request)

    def answer(self) -> Answer | None:
        return None if self._fitter.busy else self._answer

    @property
    def _servo_arm(self) -> ServoMachine:
        machine = self._person.world.machine
        assert isinstance(machine, ServoMachine)
        return machine

    def _help_to_teach(self, request: Question) -> None:
        person = self._person
        match request:
            case questions.HandOver(_, diameter_mm, pitch_deg):
                person.clear_pegs()
                person.offer(person.true_diameter_mm(diameter_mm), pitch_deg)
            case questions.StackUp(_, disks):
                person.stack_with_care(disks)
            case questions.TakeBack():
                person.let_go_of_arm()
                person.take_back()
            case questions.Guide(_, None) if isinstance(person, So101Calibrator):
                person.guide_to_rest()
            case questions.Guide(_, int(peg), height_mm, side) if isinstance(
                person, So101Calibrator
            ):
                person.guide_to_peg(peg, height_mm, side)
            case questions.Level():
                self._answer = self._jog(
                    np.array([0, *self._fitter.judge_level()]), _LEVEL_ENOUGH_DEG
                )
            case questions.Jog(_, peg, height_mm):
                off_mm = np.array(person.judge(peg, height_mm))
                if np.linalg.norm(off_mm[:2]) > 10:
                    off_mm[2] = max(off_mm[2], 0)  # Across first, and only then down.
                self._answer = self._jog(off_mm, _NEAR_THE_TIP_MM)
            case questions.Nudge(_, peg, height_mm):
                self._answer = self._nudge(np.array(person.judge(peg, height_mm)))

    def _do(self, chore: Chore) -> None:
        fitter, world = self._fitter, self._person.world
        match chore.job:
            case Job.PLUG_ONE_SERVO | Job.PLUG_EVERY_SERVO:
                fitter.plug(chore.joint if chore.job is Job.PLUG_ONE_SERVO else None)
            case Job.SUPPORT:
                fitter.take_hold()
            case Job.HOLD_MIDDLE:
                fitter.hold_middle()
            case Job.SWEEP:
                fitter.sweep()
            case Job.TURN_JOINT:
                fitter.turn(chore.joint, _TURNS_DEG[chore.joint])
            case Job.FOLD:
                self._person.let_go_of_arm()
                self._person.take_back()
                fitter.fold()
            case Job.PRESS_STOP if self._stop:
                self._stop.press()
            case Job.CLEAR_PEGS:
                self._person.clear_pegs()
            case Job.STACK_TOWER:
                self._person.take_back()
                disks = int(self._replies.get("disks", len(world.board.design.disk_diameters_mm)))
                world.arrange(tower(disks, 0, world.setup.pegs))

    def _nudge(self, off_mm: Vector) -> Answer:
        self._nudges += 1
        if np.linalg.norm(off_mm) < _GOOD_ENOUGH_MM or self._nudges > _MOST_NUDGES:
            self._nudges = 0
            return Answer()
        return Answer(np.round(off_mm / _FINEST_STEP_MM) * _FINEST_STEP_MM)

    def _jog(self, off: Vector, near_enough: float) -> Answer:
        """Answers with a move in whole steps, ten at most, or accepts a place that is near enough."""
        self._nudges += 1
        if np.linalg.norm(off) < near_enough or self._nudges > _MOST_JOGS:
            self._nudges = 0
            return Answer()
        return Answer(off.round().clip(-10, 10))
