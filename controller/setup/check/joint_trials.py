"""Tries each peg with a real disk, feeling for the tip rather than forcing it.

Where nothing has been measured, a trial that merely works proves little: a game may meet a disk
that lies at the edge of its hole. So the trials are then made harder than any game. The disk is
first pushed against its peg, and every aim is a little off. That is done twice, opposite ways.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from calibration.auto.detection import sight
from calibration.auto.estimate import board_ids
from calibration.auto.measuring import measure
from calibration.auto.placing import offset_mm
from calibration.auto.validation import FEWEST_BOARD_MARKERS, UnseenError
from calibration.check_verdict import CheckVerdict, PegFinding, judge_offsets
from calibration.errors import UnreachableError
from calibration.messages import Message
from calibration.rig.schema import Rig
from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout import Layout
from controller.control.auto_runner import AutoRunner
from controller.control.board_reader import BoardReader
from controller.control.joint_mover import OVER_PEG_TOLERANCE_DEG, JointMover
from controller.control.mover import Handling
from controller.motion.twists import Twists
from controller.puzzle import Move, State, apply_move, peg_name
from controller.setup.trial_moves import lap, what_went_wrong
from controller.vision.reading import Image

_HANDICAP_MM = np.array([0.0, 1.5, 1.0])
"""How far off the hard trials aim: outwards, to the left, and up."""
_WRIST_PLAY_MM = 2.0
"""How much of an outward push the wrist's play takes, when the gripper hangs straight down."""
_HANGING_DEG = 75.0
_LIFTED_MM = 4.0
"""The gripper dips as it starts outwards, and must not drag on the disk below."""
_USUAL_SEARCHES_ON_FLAT_PEG = 3


def measure_pegs(
    mover: JointMover, reader: BoardReader, rig: Rig, frame: Image, tell: Callable[[str], None]
) -> list[PegFinding]:
    """Measures each peg's error by the kit's markers. Finds nothing if there are none."""
    layout, runner = mover.planner.layout, AutoRunner.behind(mover.loop, reader, tell)
    puzzle = layout.puzzle
    if len(sight(frame, board_ids(puzzle.pegs))) < FEWEST_BOARD_MARKERS:
        return []
    try:
        with runner.limp_when_refused():
            estimate = runner.carry_out(measure(layout, rig.lens)).estimate
    except UnseenError as error:
        tell(Message("{error} For now the pegs are judged by trial alone.", error=error))
        return []
    offsets_mm = [
        np.array([offset_mm(estimate, layout, peg, height) for height in (puzzle.peg_length_mm, 0)])
        for peg in range(puzzle.pegs)
    ]
    return judge_offsets(offsets_mm, puzzle.clearance_mm)


def try_pegs(
    mover: JointMover, reader: BoardReader, state: State, *, hard: bool
) -> list[PegFinding]:
    """Carries disks to each peg, and gives a finding for each move. With `hard`, every aim is off.

    It stops at the first failure. Otherwise the disks end as they began.
    """
    return _Trials(mover, reader, state).run(hard=hard)


class _Trials:
    def __init__(self, mover: JointMover, reader: BoardReader, state: State) -> None:
        self._mover = mover
        self._reader = reader
        self._state = state
        self._planner = replace(mover.planner, twist_deg=0.0)
        for peg in range(len(state)):
            mover.mark_peg_uncertain(peg)

    def run(self, *, hard: bool) -> list[PegFinding]:
        findings, twists = [], self._mover.twists
        if hard:
            self._mover.twists = Twists(0.0)  # Or the grips would centre the disk again.
        try:
            for finding in self._hard() if hard else self._lap(1, self._planner.layout):
                findings.append(finding)
                if finding.verdict is CheckVerdict.FAIL:
                    break
        except UnreachableError as error:
            note = Message("there is no reach to spare for a hard trial: {error}", error=error)
            findings.append(PegFinding(self._peg_of_smallest(), CheckVerdict.MARGINAL, note))
        self._mover.planner, self._mover.twists = self._planner, twists
        return findings

    def _hard(self) -> Iterator[PegFinding]:
        layout = self._planner.layout
        # Fingers that are too low show only on a disk that lies on another, so that lap takes two.
        for side, disks in ((1, 1), (-1, min(2, self._reader.board.disks))):
            lost_mm = _WRIST_PLAY_MM if side > 0 and layout.pitch_deg > _HANGING_DEG else 0.0
            # In two halves, or a disk that is there already would be forced. A mat has no peg.
            for _ in range(0 if layout.puzzle.mat else 2):
                self._push_aside(side * layout.puzzle.clearance_mm + lost_mm)
            yield from self._lap(disks, _shifted(layout, *(side * _HANDICAP_MM)))

    def _lap(self, disks: int, layout: Layout) -> Iterator[PegFinding]:
        return (self._try(move, layout) for move in lap(self._state, disks))

    def _try(self, move: Move, layout: Layout) -> PegFinding:
        mover, searches = self._mover, self._mover.searches
        mover.planner = replace(self._planner, layout=layout)
        handling = mover.make(self._state, move)
        if handling is Handling.NOT_GRIPPED:
            return PegFinding(
                move.source,
                CheckVerdict.FAIL,
                Message("the jaws could not take disk {disk}", disk=move.disk),
            )
        if handling is not Handling.PLACED:
            return PegFinding(
                move.target,
                CheckVerdict.FAIL,
                Message("disk {disk} would not go on", disk=move.disk),
            )
        self._state = apply_move(self._state, move)
        if note := what_went_wrong(mover, self._reader, move, self._state):
            return PegFinding(move.target, CheckVerdict.FAIL, note)
        usual = 0 if layout.puzzle.pointed_pegs else _USUAL_SEARCHES_ON_FLAT_PEG
        if mover.searches - searches > usual:
            note = Message(
                "disk {disk} from {peg} met the tip before it went on",
                disk=move.disk,
                peg=peg_name(move.source),
            )
            return PegFinding(move.target, CheckVerdict.MARGINAL, note)
        return PegFinding(move.target, CheckVerdict.PASS)

    def _push_aside(self, outwards_mm: float) -> None:
        """Pushes disk 1 until it meets its peg. Any further travel slides it between the pads."""
        loop, planner, peg = self._mover.loop, self._planner, self._peg_of_smallest()
        move = Move(1, peg, peg)
        lifting, pushing = (
            replace(planner, layout=_shifted(planner.layout, out_mm, 0, _LIFTED_MM))
            for out_mm in (0, outwards_mm)
        )
        below = tuple(tuple(disk for disk in stack if disk != 1) for stack in self._state)
        loop.energize()
        loop.follow(planner.reach_over(loop.target_deg, planner.over_source_deg(move)))
        loop.arrive(OVER_PEG_TOLERANCE_DEG)
        for step in planner.pick(self._state, move, loop.target_deg)[:2]:
            loop.follow(step.trajectory_deg)
        loop.come_to_rest()
        for aim in (lifting, pushing):
            loop.follow(aim.lower(below, move, loop.target_deg).trajectory_deg)
            loop.come_to_rest()
        for step in pushing.let_go(below, move):
            loop.follow(step.trajectory_deg)

    def _peg_of_smallest(self) -> int:
        return next(peg for peg, stack in enumerate(self._state) if 1 in stack)


def _shifted(layout: Layout, outwards_mm: float, left_mm: float, up_mm: float) -> Layout:
    axes = []
    for axis in layout.pegs:
        heading_rad = math.atan2(axis.foot_mm[1], axis.foot_mm[0] - PAN_AXIS_X_MM)
        level_mm = complex(outwards_mm, left_mm) * complex(
            math.cos(heading_rad), math.sin(heading_rad)
        )
        axes.append(axis.shifted(np.array([level_mm.real, level_mm.imag, up_mm])))
    return replace(layout, pegs=axes)
