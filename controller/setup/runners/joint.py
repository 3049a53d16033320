"""Carries out a procedure on an SO-101, and puts its questions to a person."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from typing import TypeVar

import numpy as np

from calibration.geometry import Vector
from calibration.procedures import arm_requests, questions
from calibration.procedures.arm_requests import ArmRequest, JointProcedure
from calibration.procedures.questions import Chore, Question, Undo, run
from calibration.so101.kinematics import JAW
from controller.control.interlock import StoppedError
from controller.control.joint_loop import JointLoop
from controller.control.joint_mover import OVER_PEG_TOLERANCE_DEG
from controller.motion import paths
from controller.motion.joint_planner import JointPlanner
from controller.motion.pace import Pace
from controller.motion.trajectory import PERIOD_S, timed
from controller.prompter import Prompter, put
from controller.setup.runners.base import advising_if_held, ask_while_ticking, limited

_HELD_STILL_S = 1.5
_HELD_STILL_DEG = 0.6
_LED_AWAY_DEG = 1.5
"""A capture waits for the arm to be moved, or it would take the last pose again."""
_TURNED_DEG, _OTHER_TURNED_DEG = 20.0, 25.0
"""The other joints are limp too, so they are allowed more."""
_WAVING_JAW_DEG = (35.0, 15.0)
_MOST_WAVES = 60
_BACK_OFF_MM = 9.0
_SLOWDOWN = 2.0

_Result = TypeVar("_Result")


def carry_out(procedure: JointProcedure[_Result], loop: JointLoop, prompter: Prompter) -> _Result:
    runner = _Runner(loop, prompter)
    with advising_if_held(lambda: runner.has_gone_limp and not loop.energized):
        return run(procedure, runner.fulfil)


class _Runner:
    def __init__(self, loop: JointLoop, prompter: Prompter) -> None:
        self._loop = loop
        self._prompter = prompter
        self._at_peg: int | None = None
        self.has_gone_limp = False

    def fulfil(self, request: ArmRequest | Question) -> object:
        loop = self._loop
        match request:
            case arm_requests.SetJaw(jaw_deg):
                self._set_jaw(jaw_deg)
            case arm_requests.ReadJoints():
                return loop.state.joints_deg
            case arm_requests.GoLimp(keep_grip):
                self.has_gone_limp = True
                loop.go_limp(keep_grip=keep_grip)
            case arm_requests.Present():
                self._present(request)
            case arm_requests.Park(layout):
                loop.follow(JointPlanner(layout, Pace.GENTLE).to_rest(loop.target_deg))
            case arm_requests.MoveTo():
                self._move(request)
            case arm_requests.WatchTurn(chore):
                return self._watch_turn(chore)
            case arm_requests.TryStop():
                return self._try_stop(request)
            case questions.Guide():
                return self._held_still(request)
            case _:
                return ask_while_ticking(request, loop, self._prompter)
        loop.come_to_rest()
        return loop.state.joints_deg

    def _set_jaw(self, jaw_deg: float, unless: Callable[[], bool] = lambda: False) -> None:
        loop = self._loop
        loop.energize()
        goal_deg = np.append(loop.target_deg[:JAW], jaw_deg)
        loop.follow(timed(np.array([loop.target_deg, goal_deg]), Pace.GENTLE, _SLOWDOWN), unless)

    def _move(self, request: arm_requests.MoveTo) -> None:
        loop, self._at_peg = self._loop, None
        goal_deg = np.append(request.joints_deg[:JAW], loop.target_deg[JAW])
        paths_deg = [np.array([loop.target_deg, goal_deg])]
        if request.over:
            up_deg = paths.rising_clear(request.over, loop.target_deg)
            paths_deg = [up_deg, paths.over_the_tips(request.over.model, up_deg[-1], goal_deg)]
        for path_deg in paths_deg:
            loop.follow(timed(path_deg, Pace.GENTLE, _SLOWDOWN))

    def _held_still(self, request: questions.Guide) -> Vector | Undo:
        """Waits until the person has led the arm somewhere and holds it still, and gives its readings."""
        loop = self._loop
        self._prompter.ask(request)
        start_deg, arrived, tick = loop.state.joints_deg, False, limited(loop, loop.tick)
        count = round(_HELD_STILL_S / PERIOD_S)
        readings_deg: deque[Vector] = deque(maxlen=count)
        while len(readings_deg) < count or np.ptp(readings_deg, axis=0).max() > _HELD_STILL_DEG:
            if answer := self._prompter.answer():
                if answer.undo:
                    return Undo()
                arrived |= answer.text is not None
            arrived |= np.abs(loop.state.joints_deg - start_deg)[:JAW].max() >= _LED_AWAY_DEG
            tick()
            if arrived:
                readings_deg.append(loop.state.joints_deg)
        return np.asarray(np.median(readings_deg, axis=0))

    def _watch_turn(self, chore: Chore) -> Vector:
        """Waits until a joint has been turned far, and gives how far each has turned.

        It then waits for the arm to stop, or the rest of the turn would count against the next
        joint.
        """
        loop, far_deg = self._loop, np.full(JAW + 1, _OTHER_TURNED_DEG)
        far_deg[chore.joint] = _TURNED_DEG
        self._prompter.ask(chore)
        start_deg, tick = loop.state.joints_deg, limited(loop, loop.tick)
        while (np.abs(loop.state.joints_deg - start_deg) < far_deg).all():
            self._listen()
            tick()
        turned_deg = loop.state.joints_deg - start_deg
        loop.come_to_rest()
        return turned_deg

    def _try_stop(self, request: arm_requests.TryStop) -> bool:
        loop = self._loop
        loop.energize()  # Refuses if the stop is latched already: that one is not ours to clear.
        self._prompter.ask(request.chore)
        try:
            for jaw_deg in islice(cycle(_WAVING_JAW_DEG), _MOST_WAVES):
                self._set_jaw(jaw_deg, self._listen)
        except StoppedError:
            put(request.before_clearing, self._prompter, limited(loop, loop.tick_while_stopped))
            loop.stop.clear()
            return True
        return False

    def _listen(self) -> bool:
        """Polls a chore that takes no answer, so that a rehearsal waits for its user's word."""
        self._prompter.answer()
        return False

    def _present(self, request: arm_requests.Present) -> None:
        """Backs off and comes down on the peg afresh, since a nudge is smaller than the play."""
        loop, layout = self._loop, request.layout
        planner, model = JointPlanner(layout, Pace.GENTLE), layout.model
        jaw_deg = model.forward(loop.target_deg).jaw_deg
        above, there = (
            replace(layout.gripper_at(request.peg, height_mm, request.diameter_mm), jaw_deg=jaw_deg)
            for height_mm in (
                min(request.height_mm + _BACK_OFF_MM, layout.carry_height_mm),
                request.height_mm,
            )
        )
        above_deg = model.inverse(above)
        staged_deg = paths.staging_deg(above_deg)
        if request.peg == self._at_peg:
            lift_deg = paths.straight(model, model.forward(loop.target_deg, above.radius_mm), above)
        else:
            lift_deg = paths.rising_clear(layout, loop.target_deg)
        self._at_peg = request.peg
        lift_deg = paths.with_wrist_taken_up(lift_deg, layout.pitch_deg)
        loop.follow(planner.along([lift_deg], _SLOWDOWN))
        loop.follow(planner.along([paths.over_the_tips(model, lift_deg[-1], staged_deg)]))
        loop.arrive(OVER_PEG_TOLERANCE_DEG)
        loop.follow(planner.along([np.array([staged_deg, above_deg])]))
        loop.follow(planner.along([paths.straight(model, above, there)], _SLOWDOWN))
