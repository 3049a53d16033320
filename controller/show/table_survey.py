"""Answers questions about loose and hidden disks from the camera's pictures. It never moves the arm."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from controller.control.board_reader import BoardReader, Sight
from controller.control.retriever import Retriever
from controller.motion.tabletop import Hindrance, LooseDisk, NoGripError, Tabletop
from controller.puzzle import State
from controller.show.remedies import within_moves
from controller.vision.bump_detection import BumpDetector
from controller.vision.loose_disks.camera_fit import FittedCamera, fit_camera, markers_in
from controller.vision.loose_disks.finder import find_disk
from controller.vision.loose_disks.obstacles import find_obstacles
from controller.vision.loose_disks.stack_check import StackCheck
from controller.vision.reading import Reading, Reason

_MOST_LOOKS = 4
_MOST_UNSEEN_MOVES = 2
_BETWEEN_LOOKS_S = 0.5
_SAME_PLACE_MM = 2.0
_BESIDE_A_STACK_MM = 15.0
"""The room that an open finger needs."""

_Result = TypeVar("_Result")


class TableSurvey:
    """Locates loose disks and obstacles on the table, in the arm's frame.

    Unless it says otherwise, a method raises `NoGripError` if the picture cannot be tied to the
    arm.
    """

    def __init__(self, retriever: Retriever, reader: BoardReader) -> None:
        self._retriever = retriever
        self._reader = reader

    def camera(self) -> FittedCamera:
        """Fits a camera to the pegs as the arm knows them now."""
        taught, arm_frame, puzzle = self._taught, self._retriever.arm_frame, self._retriever.puzzle
        size_px, model = (
            (taught.picture.shape[1], taught.picture.shape[0]),
            self._reader.board.model,
        )
        return self.compute(
            lambda: fit_camera(
                arm_frame,
                puzzle,
                taught.pegs_px,
                markers_in(taught.picture, puzzle),
                size_px,
                model,
            )
        )

    def find(
        self, sight: Sight, stacks: State, number: int, camera: FittedCamera
    ) -> LooseDisk | None:
        """Gives where that disk lies among those stacks, or None if it does not show."""
        self._check_fit_holds(sight, camera)
        colours_in, tabletop = self._reader.board.disk_colours, camera.tabletop(stacks)
        return self.compute(
            lambda: find_disk(number, sight.frame, colours_in(sight.frame), camera, tabletop)
        )

    def find_at_rest(
        self, sight: Sight, stacks: State, number: int, camera: FittedCamera
    ) -> tuple[LooseDisk, Sight]:
        """Looks until two pictures agree on the disk's place, since it may still be rolling."""
        earlier = self.find(sight, stacks, number, camera)
        for _ in range(_MOST_LOOKS):
            self._reader.loop.wait(_BETWEEN_LOOKS_S)
            sight = self._reader.glance()
            disk = self.find(sight, stacks, number, camera)
            if not (disk or earlier):
                raise NoGripError(Hindrance.OUT_OF_SIGHT)
            if disk and earlier and math.dist(disk.centre_mm, earlier.centre_mm) < _SAME_PLACE_MM:
                return disk, sight
            earlier = disk
        raise NoGripError(Hindrance.UNCLEAR)

    def tabletop(
        self, sight: Sight, stacks: State, disk: LooseDisk | None, camera: FittedCamera
    ) -> Tabletop:
        """Gives what stands on the table, with whatever has appeared there besides that disk."""
        self._check_fit_holds(sight, camera)
        tabletop, taught = camera.tabletop(stacks), self._taught.picture

        def search() -> Tabletop:
            colours_then = self._reader.board.disk_colours(taught)
            found_mm = find_obstacles(sight.frame, taught, colours_then, disk, camera, tabletop)
            return replace(tabletop, obstacles_mm=found_mm)

        return self.compute(search)

    def is_in_the_way(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether a loose disk is seen where the tool, at work on a peg, could strike it."""
        camera = self.camera()
        if (disk := self.find(sight, stacks, number, camera)) is None:
            return False
        edges_mm = disk.edges_mm(camera.puzzle)
        reach_mm = camera.puzzle.disk_diameters_mm[-1] / 2 + _BESIDE_A_STACK_MM
        return bool(camera.tabletop(stacks).from_pegs_mm(edges_mm).min() < reach_mm)

    def read_with_loose_disk(self, sight: Sight, before: State, number: int) -> Sight | None:
        """Reads a picture again after a mishap, knowing which disk may have come loose.

        A fallen disk misleads the reader in two ways. Against a peg it can pass for a seated one,
        and in front of a stack it makes the reader refuse the board, or see an illegal stack.
        This gives None, and does not raise, unless it finds that one of these has happened.
        """
        reading = sight.reading
        named = reading.unless_hidden or reading
        others = _without_top(reading.state or before, number)
        with suppress(NoGripError):
            if reading.state:
                is_loose = others != reading.state and self._is_off_pegs(sight, others, number)
            else:
                may_be_misled = not named.certain or named.reason is Reason.ILLEGAL_STACK
                is_loose = (
                    may_be_misled
                    and named.stacks != others
                    and self._is_among(sight, others, number)
                )
            if is_loose:
                loose = Reading(Reason.MISSING_DISK, reading.message, others, (number,))
                return replace(sight, reading=loose)
        return None

    def read_with_covered_disk(self, sight: Sight, recent: Sequence[State]) -> Sight | None:
        """Reads a picture again, in case a visitor has hidden a disk under a larger one.

        `recent` are the positions that the board has lately held. This gives None, and does not
        raise, unless the picture shows an illegal stack that is a move or two from one of them.
        """
        with suppress(NoGripError):
            camera, guesses = self.camera(), within_moves(recent, _MOST_UNSEEN_MOVES)
            self._check_fit_holds(sight, camera)
            stacks = self.compute(lambda: self._stack_check(sight, camera).likeliest(guesses))
            tops = [s[-1] for s in stacks or () if list(s) != sorted(s, reverse=True)]
            # A fallen disk that leans on a stack shows just where one on top of it would.
            if (
                stacks
                and tops
                and not any(
                    self._is_off_pegs(sight, _without_top(stacks, top), top) for top in tops
                )
            ):
                illegal = Reading(Reason.ILLEGAL_STACK, sight.reading.message, stacks, certain=True)
                return replace(sight, reading=illegal)
        return None

    def compute(self, job: Callable[[], _Result]) -> _Result:
        """Runs a job off the control thread, which must go on checking the stop."""

        def outcome() -> _Result | NoGripError:
            try:
                return job()
            except NoGripError as error:
                return error

        future = self._reader.worker(outcome)
        self._reader.loop.wait_until(future.done)
        if isinstance(result := future.result(), NoGripError):
            raise result
        return result

    def _is_off_pegs(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether a disk is seen tilted, or too far from every peg to have one through its hole."""
        camera = self.camera()
        disk = self.find(sight, stacks, number, camera)
        return disk is not None and not camera.tabletop(stacks).may_be_threaded(disk)

    def _is_among(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether the picture shows those stacks, and that disk on none of them."""
        camera = self.camera()
        if (disk := self.find(sight, stacks, number, camera)) is None:
            return False
        if camera.tabletop(stacks).may_be_threaded(disk):
            return False
        return self.compute(lambda: self._stack_check(sight, camera).shows(stacks))

    def _stack_check(self, sight: Sight, camera: FittedCamera) -> StackCheck:
        return StackCheck(self._reader.board.disk_colours(sight.frame), camera)

    @property
    def _taught(self) -> BumpDetector:
        """Gives the bump detector, which has the latest picture in which the pegs' places were known."""
        if self._reader.bump_detector is None:
            raise NoGripError(Hindrance.UNCLEAR)
        return self._reader.bump_detector

    @staticmethod
    def _check_fit_holds(sight: Sight, camera: FittedCamera) -> None:
        if sight.frame.shape[1::-1] != camera.size_px or sight.moved_mm:
            raise NoGripError(Hindrance.UNCLEAR)


def _without_top(stacks: State, number: int) -> State:
    """Gives the stacks without that disk, if it is on top of one."""
    return tuple(stack[:-1] if stack[-1:] == (number,) else stack for stack in stacks)
