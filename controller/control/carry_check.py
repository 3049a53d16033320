"""Lets the camera stand in for the sense of touch that most arms lack.

A disk that ends on its target does not prove that the arm carried it. The arm may have missed it,
and a hand that the camera did not see may have made the move. So before an arm with no feel lowers
a disk, the camera must show that the disk is on no peg, and that the target is as it was.
"""

from controller.control.board_reader import BoardReader, Sight, next_frame
from controller.control.mover import Mover, is_in_transit
from controller.puzzle import Move, State
from controller.vision.reading import Image

_NEWEST_FRAME_S = 0.2
"""A camera that works has delivered a frame within this time."""


class CarryCheck:
    """Reads the pegs for a `CartesianMover` that is about to lower a disk."""

    def __init__(self, mover: Mover, reader: BoardReader) -> None:
        self._mover = mover
        self._reader = reader

    def seated_disks(self, before: State, move: Move) -> State | None:
        """Gives the disks that are on the pegs while the gripper is over the target, if it can tell.

        The frame that has just arrived usually serves, so the arm hardly stops. If the arm hides
        the board, or anything unexpected shows, it withdraws to rest with the disk and looks again.
        """
        reader, loop = self._reader, self._reader.loop
        newest = reader.camera.frame_after(loop.clock.now_s() - _NEWEST_FRAME_S)
        if newest is not None and is_in_transit(seen := self._read(newest), before, move):
            return seen
        # A slow camera's newest frame may be from before the disk was lifted.
        seen = self._read(next_frame(loop, reader.camera, reader.latency_s, trimming=False))
        if seen == before or is_in_transit(seen, before, move):
            return seen
        self._mover.park()
        return _seated(reader.look())

    def _read(self, frame: Image) -> State | None:
        # This is no `glance`, since the page would show a carried disk as a fault of the board.
        job = self._reader.worker(lambda: self._reader.see(frame))
        self._reader.loop.wait_until(job.done)
        return _seated(job.result())


def _seated(sight: Sight) -> State | None:
    return None if sight.moved_mm else (sight.reading.unless_hidden or sight.reading).stacks
