"""Gets a dropped or lodged disk back: finds it in the picture, and has the arm take or nudge it.

Each call is one step, after which the show looks again from rest. A disk that has been taken is
then seen to be gone from the table, and is put on a peg as any disk in the jaws is.
"""

import math
from collections.abc import Callable

from calibration.messages import Message
from controller.control.board_reader import BoardReader, Sight
from controller.control.retriever import Retriever
from controller.motion.tabletop import Hindrance, LooseDisk, NoGripError
from controller.puzzle import State, peg_name
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.recovery import Recovery
from controller.show.table_survey import TableSurvey

_MOST_TRIES = 5
_PUSHED_ASIDE_MM = 30.0
_LARGEST_ERROR_MM = 5.0
_FURTHEST_MM = 130.0
"""The furthest from a peg that a disk is fetched. Something unknown, such as a barrier, may lie beyond."""


class Retrieval:
    """Counts the tries for one loose disk, and tells the audience of each."""

    def __init__(
        self,
        retriever: Retriever,
        reader: BoardReader,
        recovery: Recovery,
        publisher: Publisher,
    ) -> None:
        self.survey = TableSurvey(retriever, reader)
        self._retriever = retriever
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
        """Says whether a disk still lies on the table, after an arm that cannot feel it went for it."""
        gone_for, self._gone_for = self._gone_for, None
        if gone_for is None or self._retriever.feels_grip:
            return False
        disk = self.survey.find(sight, stacks, gone_for.number, self.survey.camera())
        return disk is not None and math.dist(disk.centre_mm, gone_for.centre_mm) < _PUSHED_ASIDE_MM

    def fetch(self, sight: Sight, stacks: State, number: int) -> LooseDisk:
        """Takes one step towards putting that disk back, or raises `NoGripError` without moving."""
        if self._tries >= _MOST_TRIES:
            raise NoGripError(Hindrance.KEEPS_FAILING)
        camera = self.survey.camera()
        disk, sight = self.survey.find_at_rest(sight, stacks, number, camera)
        tabletop = self.survey.tabletop(sight, stacks, disk, camera)
        if min(math.dist(disk.centre_mm[:2], peg) for peg in tabletop.places_mm) > _FURTHEST_MM:
            raise NoGripError(Hindrance.OUT_OF_REACH)
        if disk.error_mm > _LARGEST_ERROR_MM:
            raise NoGripError(Hindrance.UNCLEAR)
        radius_mm = camera.puzzle.diameter_mm(number) / 2
        if disk.on_tip is None and tabletop.is_obstructed(disk.centre_mm, radius_mm):
            raise NoGripError(Hindrance.OBSTRUCTED)
        step = self.survey.compute(lambda: self._retriever.plan(disk, tabletop, camera.arm_frame))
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
        camera = self.survey.camera()
        tabletop = self.survey.tabletop(sight, stacks, None, camera)
        step = self.survey.compute(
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


def _laying_flat(disk: int) -> Message:
    return Message("Disk {disk} is tilted. Laying it flat first.", disk=disk)
