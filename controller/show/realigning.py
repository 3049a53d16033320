"""Measures where the pegs are after a bump, and teaches the camera its new view."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from calibration.auto.fitting import Fit, fit_evidence
from calibration.auto.measuring import measure
from calibration.auto.observations import stored_evidence
from calibration.auto.placing import layout_by, pegs_px
from calibration.auto.validation import PoorFitError
from calibration.rig.schema import PegClicks, Rig, required
from calibration.so101.layout import Layout
from calibration.so101.reach import check_layout
from controller.control.auto_runner import AutoRunner
from controller.control.board_reader import BoardReader, Sight
from controller.control.joint_mover import JointMover
from controller.errors import InputError
from controller.vision.bump_detection import BumpDetector
from controller.vision.reading import Image, Reading
from controller.vision.teach.learn_board import learn_board

_SLIDES = (1.0, 0.5, 0.25, 0.75)
"""A bumped frame is read after sliding it these shares of the way back to the taught view."""


class Realigner:
    """Corrects the pegs' places. Nothing is saved, so the next start measures them again."""

    def __init__(self, mover: JointMover, reader: BoardReader, rig: Rig) -> None:
        self._mover = mover
        self._reader = reader
        self._rig = rig
        self._runner = AutoRunner.behind(mover.loop, reader)
        self._fit: Fit | None = None
        self._taught_px = np.array(required(rig.vision, "vision").pegs_px)
        self._unlearned_px: list[PegClicks] | None = None
        """Where the pegs now show, until the camera has learned that view."""

    def realign(self, at_safe_point: Callable[[], None]) -> float:
        """Measures the pegs afresh, and gives how many millimetres the furthest has moved.

        It cannot matter whether the board moved or the camera, since both are measured against
        the arm. The arm ends parked, unless this raises `RigError`, or `at_safe_point`, which is
        called between poses, raises.
        """
        self._runner.at_safe_point = at_safe_point
        reader, runner, old = self._reader, self._runner, self._mover.planner.layout
        fit = self._measure(old)
        self._mover.park()
        new = runner.compute(lambda: layout_by(fit, old))
        check_layout(new, reader.board.disks)
        frame, clicks = runner.photograph().image, pegs_px(fit.estimate, new.puzzle)
        self._fit, self._mover.planner = fit, replace(self._mover.planner, layout=new)
        reader.bump_detector = runner.compute(
            lambda: BumpDetector(frame, clicks, self._mover.feet_mm, new.puzzle.clearance_mm)
        )
        length_mm = new.puzzle.peg_length_mm
        ends_mm = np.array([(mm, np.add(mm, (0, 0, length_mm))) for mm in self._mover.feet_mm])
        reader.loop.interlock.relocate(frame, ends_mm, np.reshape(clicks, (-1, 2, 2)))
        self._unlearned_px = clicks
        reader.second_opinion = lambda later: self._read_slid_back(later, clicks)
        return _furthest_mm(old, new)

    def learn_view(self, sight: Sight) -> None:
        """Teaches the camera its new view, if that is still to do and every disk is in order."""
        reader, clicks, state = self._reader, self._unlearned_px, sight.reading.state
        if clicks and state and not reader.written_off:
            with suppress(InputError):
                reader.board = self._runner.compute(
                    lambda: learn_board([(sight.frame, state)], clicks)
                )
                self._taught_px, self._unlearned_px = np.array(clicks), None
                reader.second_opinion = None

    def _measure(self, layout: Layout) -> Fit:
        """Measures the board's place. That takes only a few poses if the arm and the lens are unchanged."""
        runner, earlier, lens = self._runner, self._fit, self._rig.lens
        if earlier is None and (kept := stored_evidence(self._rig)):
            earlier = runner.compute(lambda: fit_evidence(kept, layout.puzzle, lens))
        if earlier:
            with suppress(PoorFitError):
                return runner.carry_out(measure(layout, lens, earlier))
        return runner.carry_out(measure(layout, lens))

    def _read_slid_back(self, frame: Image, clicks: list[PegClicks]) -> Reading | None:
        """Reads the frame slid back by several amounts, since no one slide suits a turned board."""
        board = self._reader.board
        readings = (board.read(self._slid_back(frame, clicks, share)) for share in _SLIDES)
        return next(
            (reading for reading in readings if (reading.unless_hidden or reading).certain), None
        )

    def _slid_back(self, frame: Image, clicks: list[PegClicks], share: float) -> Image:
        now_px = np.column_stack([np.reshape(clicks, (-1, 2)), np.ones(2 * len(clicks))])
        affine = np.linalg.lstsq(now_px, self._taught_px.reshape(-1, 2), rcond=None)[0].T
        affine = share * affine + (1 - share) * np.eye(2, 3)
        slid = cv2.warpAffine(frame, affine, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(slid, np.uint8)


def _furthest_mm(old: Layout, new: Layout) -> float:
    """Gives how far the furthest peg has gone. Both places are worked out by the new model."""
    puzzle, distances_mm = old.puzzle, []
    for peg in range(puzzle.pegs):
        before, after = (
            layout.gripper_at(peg, puzzle.peg_length_mm, puzzle.diameter_mm(1))
            for layout in (old, new)
        )
        was_mm = new.model.forward(old.model.inverse(before), before.radius_mm).point_mm
        distances_mm.append(float(np.linalg.norm((was_mm - after.point_mm)[:2])))
    return max(distances_mm)
