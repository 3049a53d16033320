"""Gets a dropped or lodged disk back: finds it in the picture, and has the arm take or nudge it.

Each call is one step, after which the show looks again from rest. A disk that has been taken is
then seen to be gone from the table, and is put on a peg as any disk in the jaws is.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from calibration.messages import Message
from controller.control.board_reader import BoardReader, Sight
from controller.control.retriever import Retriever
from controller.motion.tabletop import Hindrance, LooseDisk, NoGripError, Tabletop
from controller.puzzle import State, peg_name
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.recovery import Recovery
from controller.vision.bump_detection import BumpDetector
from controller.vision.loose_disks.camera_fit import FittedCamera, fit_camera, markers_in
from controller.vision.loose_disks.finder import find_disk
from controller.vision.loose_disks.obstacles import find_obstacles
from controller.vision.loose_disks.stack_check import shows_stacks

_MOST_TRIES = 5
_MOST_LOOKS = 4
_BETWEEN_LOOKS_S = 0.5
_SAME_PLACE_MM = 2.0
_PUSHED_ASIDE_MM = 30.0
_BESIDE_A_STACK_MM = 15.0
"""The room that an open finger needs."""
_LARGEST_ERROR_MM = 5.0
_FURTHEST_MM = 130.0
"""From a peg. The arm knows nothing of what stands further out, such as a barrier."""

_Result = TypeVar("_Result")


class Retrieval:
    def __init__(
        self,
        retriever: Retriever,
        reader: BoardReader,
        recovery: Recovery,
        publisher: Publisher,
    ) -> None:
        self._retriever = retriever
        self._reader = reader
        self._recovery = recovery
        self._publisher = publisher
        self._tries = 0
        self._gone_for: LooseDisk | None = None

    @property
    def must_lay_down(self) -> bool:
        return self._retriever.must_lay_down

    def start_afresh(self) -> None:
        """Gives the next loose disk its full number of tries."""
        self._tries, self._gone_for = 0, None

    def has_missed(self, sight: Sight, stacks: State) -> bool:
        """Says whether the disk that an arm without feeling has gone for still lies on the table."""
        gone_for, self._gone_for = self._gone_for, None
        if gone_for is None or self._retriever.feels_grip:
            return False
        disk = self._find(sight, stacks, gone_for.number, self._compute(self._fit_camera))
        return disk is not None and math.dist(disk.centre_mm, gone_for.centre_mm) < _PUSHED_ASIDE_MM

    def is_in_the_way(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether a loose disk is seen where the tool, at work on a peg, could strike it."""
        camera, puzzle = self._compute(self._fit_camera), self._retriever.puzzle
        if (disk := self._find(sight, stacks, number, camera)) is None:
            return False
        reach_mm = puzzle.disk_diameters_mm[-1] / 2 + _BESIDE_A_STACK_MM
        return bool(camera.tabletop(stacks).from_pegs_mm(disk.edges_mm(puzzle)).min() < reach_mm)

    def lies_off_the_pegs(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether a disk is seen lying too far from every peg to have one through its hole."""
        try:
            camera = self._compute(self._fit_camera)
            disk = self._find(sight, stacks, number, camera)
        except NoGripError:
            return False
        if disk is None or not disk.is_level:
            return False
        from_axis_mm = min(math.dist(disk.centre_mm[:2], at) for at in camera.arm_frame.places_mm)
        return from_axis_mm - disk.error_mm > camera.puzzle.diameter_mm(number) / 2

    def lies_beside(self, sight: Sight, stacks: State, number: int) -> bool:
        """Says whether the picture shows those stacks, and that disk loose among them."""
        try:
            camera = self._compute(self._fit_camera)
            if self._find(sight, stacks, number, camera) is None:
                return False
        except NoGripError:
            return False
        colours_in, tabletop = self._reader.board.disk_colours, camera.tabletop(stacks)
        return self._compute(lambda: shows_stacks(colours_in(sight.frame), camera, tabletop))

    def fetch(self, sight: Sight, stacks: State, number: int) -> LooseDisk:
        """Takes one step towards putting that disk back, or raises `NoGripError` without moving."""
        if self._tries >= _MOST_TRIES:
            raise NoGripError(Hindrance.KEEPS_FAILING)
        camera = self._compute(self._fit_camera)
        disk, sight = self._find_at_rest(sight, stacks, number, camera)
        tabletop = self._with_obstacles(sight, stacks, disk, camera)
        if min(math.dist(disk.centre_mm[:2], peg) for peg in tabletop.places_mm) > _FURTHEST_MM:
            raise NoGripError(Hindrance.OUT_OF_REACH)
        if disk.error_mm > _LARGEST_ERROR_MM:
            raise NoGripError(Hindrance.UNCLEAR)
        radius_mm = camera.puzzle.diameter_mm(number) / 2
        if disk.on_tip is None and tabletop.is_obstructed(disk.centre_mm, radius_mm):
            raise NoGripError(Hindrance.OBSTRUCTED)
        step = self._compute(lambda: self._retriever.plan(disk, tabletop, camera.arm_frame))
        if disk.on_tip is not None:
            cause, message = (
                "lodged",
                Message(
                    "Disk {disk} is stuck on the tip of {peg}. Nudging it down.",
                    disk=number,
                    peg=peg_name(disk.on_tip),
                ),
            )
        elif disk.is_level:
            cause, message = "dropped", Message("Disk {disk} fell. Picking it up.", disk=number)
        else:
            cause, message = "tilted", _laying_flat(number)
        self._gone_for = disk
        self._carry_out(step, sight, message, number, cause)
        return disk

    def lay_down(self, sight: Sight, stacks: State, number: int) -> None:
        """Leaves the disk that is in the tool on the board, so that it can be taken afresh."""
        camera = self._compute(self._fit_camera)
        tabletop = self._with_obstacles(sight, stacks, None, camera)
        step = self._compute(
            lambda: self._retriever.plan_laying_down(number, tabletop, camera.arm_frame)
        )
        self._carry_out(step, sight, _laying_flat(number), number, "tilted")

    def _carry_out(
        self, step: Callable[[], None], sight: Sight, message: str, disk: int, cause: str
    ) -> None:
        self._recovery.enter_playing()
        self._tries += 1
        self._publisher.tell(
            EventName.RETRIEVE, message, sight.frame, disk=disk, cause=cause, attempt=self._tries
        )
        step()

    def _find_at_rest(
        self, sight: Sight, stacks: State, number: int, camera: FittedCamera
    ) -> tuple[LooseDisk, Sight]:
        """A disk may still be rolling or wobbling, so two pictures must agree on its place."""
        earlier = self._find(sight, stacks, number, camera)
        for _ in range(_MOST_LOOKS):
            self._reader.loop.wait(_BETWEEN_LOOKS_S)
            sight = self._reader.glance()
            disk = self._find(sight, stacks, number, camera)
            if not (disk or earlier):
                raise NoGripError(Hindrance.OUT_OF_SIGHT)
            if disk and earlier and math.dist(disk.centre_mm, earlier.centre_mm) < _SAME_PLACE_MM:
                return disk, sight
            earlier = disk
        raise NoGripError(Hindrance.UNCLEAR)

    def _find(
        self, sight: Sight, stacks: State, number: int, camera: FittedCamera
    ) -> LooseDisk | None:
        board, frame, tabletop = self._reader.board, sight.frame, camera.tabletop(stacks)
        # The fit holds only for the picture that it was made from.
        if frame.shape[1::-1] != camera.size_px or sight.moved_mm:
            raise NoGripError(Hindrance.UNCLEAR)
        return self._compute(lambda: find_disk(number, board.disk_colours(frame), camera, tabletop))

    def _with_obstacles(
        self, sight: Sight, stacks: State, disk: LooseDisk | None, camera: FittedCamera
    ) -> Tabletop:
        """Gives what stands on the table, with whatever has appeared there beside that disk."""
        tabletop, taught = camera.tabletop(stacks), self._taught.picture
        if sight.frame.shape != taught.shape:
            raise NoGripError(Hindrance.UNCLEAR)

        def search() -> Tabletop:
            disks_then = self._reader.board.disk_colours(taught).any(axis=0)
            found_mm = find_obstacles(sight.frame, taught, disks_then, disk, camera, tabletop)
            return replace(tabletop, obstacles_mm=found_mm)

        return self._compute(search)

    @property
    def _taught(self) -> BumpDetector:
        """The bump detector has the latest picture in which the arm knew where the pegs were."""
        if self._reader.bump_detector is None:
            raise NoGripError(Hindrance.UNCLEAR)
        return self._reader.bump_detector

    def _fit_camera(self) -> FittedCamera:
        picture, pegs_px, puzzle = self._taught.picture, self._taught.pegs_px, self._retriever.puzzle
        markers_px, size_px = markers_in(picture, puzzle), (picture.shape[1], picture.shape[0])
        return fit_camera(self._retriever.arm_frame, puzzle, pegs_px, markers_px, size_px)

    def _compute(self, job: Callable[[], _Result]) -> _Result:
        """Off the control thread, which must go on checking the stop."""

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


def _laying_flat(disk: int) -> Message:
    return Message("Disk {disk} is tilted. Laying it flat first.", disk=disk)
