"""Carries out a calibration procedure in which no person takes part."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.procedures import arm_requests
from calibration.procedures.arm_requests import Snapshot, Unattended, UnattendedRequest
from calibration.procedures.questions import Say, run
from calibration.so101.kinematics import ROLL
from calibration.so101.layout import JOINT_PLAY_DEG
from controller.control.board_reader import BoardReader, Worker, next_frame
from controller.control.joint_loop import JointLoop
from controller.control.joint_mover import OVER_PEG_TOLERANCE_DEG
from controller.control.safe_exit import holding_on_trouble
from controller.motion import paths
from controller.motion.joint_planner import JointPlanner
from controller.motion.pace import Pace
from controller.vision.camera import Camera

_NEAR_ENOUGH_DEG = 1.0
"""A pose need not be exact, since its readings are recorded, but the arm must not sag on to the pegs."""
_PINCH_SLOWDOWN = 1.5

_Result = TypeVar("_Result")


@dataclass
class AutoRunner:
    """Moves an SO-101 and takes pictures as a calibration procedure requests."""

    loop: JointLoop
    camera: Camera
    latency_s: float
    worker: Worker
    tell: Callable[[str], None]
    at_safe_point: Callable[[], None] = lambda: None
    """Called before each request, when the arm is clear of the pegs. It may raise."""
    _above_pegs: bool = False
    _parked: bool = False

    @classmethod
    def behind(
        cls, loop: JointLoop, reader: BoardReader, tell: Callable[[str], None] = lambda text: None
    ) -> Self:
        """Makes a runner that shares a board reader's camera and worker."""
        return cls(loop, reader.camera, reader.latency_s, reader.worker, tell)

    def carry_out(self, procedure: Unattended[_Result]) -> _Result:
        """Runs a procedure to its end, and gives its result."""
        self._above_pegs = False
        return run(procedure, self._fulfil)

    @contextmanager
    def limp_when_refused(self) -> Iterator[None]:
        """Lets the arm go limp if a procedure parks and refuses. After other trouble it holds."""
        with holding_on_trouble(self.loop):
            try:
                yield
            except RigError:
                if self.loop.energized and self._parked:
                    self.loop.go_limp()
                raise

    def photograph(self) -> Snapshot:
        """Takes a fresh picture, with the joints' readings."""
        frame = next_frame(self.loop, self.camera, self.latency_s, trimming=False)
        return Snapshot(frame, self.loop.state.joints_deg)

    def compute(self, job: Callable[[], _Result]) -> _Result:
        """Runs a slow job on the worker, while the loop goes on ticking."""
        outcome = self.worker(job)
        self.loop.wait_until(outcome.done)
        return outcome.result()

    def _fulfil(self, request: UnattendedRequest) -> object:
        self.at_safe_point()
        match request:
            case arm_requests.Photograph():
                return self.photograph()
            case arm_requests.Compute(job):
                return self.compute(job)
            case arm_requests.Pinch():
                return self._pinch(request)
            case arm_requests.ShowMarker():
                self._display(request)
            case arm_requests.Park(layout):
                self._above_pegs = False
                self.loop.follow(JointPlanner(layout, Pace.GENTLE).to_rest(self.loop.target_deg))
                self.loop.come_to_rest()
                self._parked = True
            case Say(text):
                self.tell(text)
        return None

    def _display(self, request: arm_requests.ShowMarker) -> None:
        """Goes to a pose that shows the marker, with each joint's play taken up as on the way to a peg."""
        loop, planner = self.loop, JointPlanner(request.layout, Pace.GENTLE)
        loop.energize()
        self._parked = False
        aside_deg = paths.staging_deg(request.joints_deg)
        aside_deg[ROLL] -= JOINT_PLAY_DEG  # In a game it never turns, and here it does.
        if self._above_pegs:
            crossing = paths.over_the_tips(request.layout.model, loop.target_deg, aside_deg)
            loop.follow(planner.along([crossing]))
        else:
            loop.follow(planner.reach_over(loop.target_deg, aside_deg))
        self._above_pegs = True
        loop.come_to_rest()  # A joint that lags would turn back before it had crossed its play.
        loop.follow(planner.along([np.array([aside_deg, request.joints_deg])]))
        loop.arrive(_NEAR_ENOUGH_DEG)
        loop.come_to_rest()

    def _pinch(self, request: arm_requests.Pinch) -> Vector:
        loop, layout = self.loop, request.layout
        planner, diameter_mm = JointPlanner(layout, Pace.GENTLE), layout.puzzle.diameter_mm(1)
        low_mm, room_mm = (
            layout.grip_height_mm(request.level),
            (layout.finger_room_mm, layout.jaw_room_mm),
        )
        high, low = (
            layout.gripper_at(request.peg, height_mm, diameter_mm, *room_mm)
            for height_mm in (layout.carry_height_mm, low_mm)
        )
        # The finger goes in a little far, which keeps an empty jaw that much further from the peg.
        inside_mm = layout.puzzle.clearance_mm / 2
        touching = layout.gripper_at(request.peg, low_mm, diameter_mm, -inside_mm, inside_mm)
        closed = replace(touching, jaw_deg=touching.jaw_deg - request.squeeze_deg)
        loop.follow(planner.reach_over(loop.target_deg, layout.model.inverse(high)))
        loop.arrive(OVER_PEG_TOLERANCE_DEG)
        way = [paths.straight(layout.model, *ends) for ends in ((high, low), (low, closed))]
        way_in = planner.along(way, _PINCH_SLOWDOWN)
        loop.follow(way_in)
        loop.come_to_rest()
        joints_deg = loop.state.joints_deg
        loop.follow(way_in[::-1])
        return joints_deg
