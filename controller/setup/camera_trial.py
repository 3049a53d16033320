"""The camera trial: disks visit every peg, while the reader learns and counts what it reads."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from calibration.messages import Message, counted, sentences
from calibration.rig.file import RigFile
from controller.control.board_reader import BoardReader
from controller.control.mover import Handling, Mover
from controller.errors import InputError
from controller.puzzle import Move, State, apply_move
from controller.setup.trial_moves import confirm, gone_astray, lap, make_patiently
from controller.vision.board import Board
from controller.vision.reading import Image, Reading, Reason
from controller.vision.teach.stored import with_taught_picture

_CARRIED_DISKS = 3
"""Each one more would double the number of moves. The larger disks are learned in play."""
_UNSURE = (Reason.CANNOT_TELL, Reason.OBSTRUCTED)
_ADVICE = {
    Reason.OBSTRUCTED: Message("Move the camera so that nothing comes between it and the disks."),
    Reason.TOO_DARK: Message("Add light."),
    Reason.BLOWN_OUT: Message("Shade the board, or lower the camera's exposure."),
    Reason.BLURRED: Message("Steady the camera and focus it."),
}
_USUAL_ADVICE = Message(
    "Light the board evenly, and bring the camera closer, about 30 degrees above the board."
)


@dataclass
class CameraTrial:
    """What the camera made of the positions that it was shown, before it learned from each."""

    board: Board
    readings: Counter[Reason] = field(default_factory=Counter)
    pictures: list[tuple[Image, State]] = field(default_factory=list)
    """The pictures that are worth keeping in the rig."""

    @property
    def passed(self) -> bool:
        return self.readings[Reason.SETTLED] == self.readings.total()

    @property
    def report(self) -> str:
        """Says how much was read, and what to change."""
        read, shown = self.readings[Reason.SETTLED], self.readings.total()
        score = Message("The camera read {read} of {shown} positions.", read=read, shown=shown)
        if self.passed:
            return score
        learned = counted("It has learned the other.", "It has learned the others.", shown - read)
        cause = next(why for why, _ in self.readings.most_common() if why is not Reason.SETTLED)
        advice = self.board.warnings if cause not in _ADVICE else ()
        return sentences(score, learned, *(advice or [_ADVICE.get(cause, _USUAL_ADVICE)]))

    def kept_in(self, rig_file: RigFile) -> RigFile:
        """Returns the rig with the trial's pictures, unsaved."""
        for image, state in self.pictures:
            rig_file = with_taught_picture(rig_file, image, state)
        return rig_file

    def learn(self, frame: Image, reading: Reading, state: State) -> None:
        """Counts a reading, and learns from its frame. Raises `InputError` if it contradicts `state`."""
        self.board.teach(frame, state)
        self.readings[reading.reason] += 1
        self.pictures.append((frame, state))


def trial_by_arm(mover: Mover, reader: BoardReader, state: State) -> CameraTrial:
    """Carries the smallest disks to every peg and home again. The arm ends parked.

    Raises `PersonNeededError` if a disk goes astray.
    """
    trial, carried = CameraTrial(reader.board), min(reader.board.disks, _CARRIED_DISKS)
    visited: set[int] = set()
    for move in lap(state, carried):
        handling = make_patiently(mover, state, move)
        state = apply_move(state, move)
        # One picture is kept of each peg, when the largest of the disks has just arrived on it.
        is_kept = move.disk == carried and move.target not in visited
        if is_kept:
            visited.add(move.target)
            mover.park()
        reading = confirm(mover, reader, state)
        assert reader.sight is not None
        if reading.state == state and not is_kept:
            trial.readings[reading.reason] += 1
            reader.learn_from(reader.sight, state)
        elif reading.state == state or (handling is Handling.PLACED and reading.reason in _UNSURE):
            _learn_while_ticking(trial, reader, move, state)
        else:
            raise gone_astray(move, "" if reading.state else reading.message)
    mover.park()
    return trial


def trial_by_hand(
    board: Board, photograph: Callable[[State], Image], warn: Callable[[str], None]
) -> CameraTrial:
    """Has a person spread the disks out, so that each visits every peg.

    `photograph` asks for a position and takes its picture. If that plainly shows another, the
    person is told through `warn` and asked once more, and then `InputError` is raised.
    """
    trial = CameraTrial(board)

    def show(state: State) -> None:
        frame = photograph(state)
        trial.learn(frame, board.read(frame), state)

    for state in _spreads(board.disks, len(board.model.layout.feet)):
        try:
            show(state)
        except InputError as error:
            warn(str(error))
            show(state)
    return trial


def _spreads(disks: int, pegs: int) -> Iterator[State]:
    """Yields the disks dealt round the pegs, starting from each peg in turn."""
    for turn in range(pegs):
        yield tuple(
            tuple(disk for disk in range(disks, 0, -1) if (disk + turn) % pegs == peg)
            for peg in range(pegs)
        )


def _learn_while_ticking(trial: CameraTrial, reader: BoardReader, move: Move, state: State) -> None:
    sight = reader.sight
    assert sight is not None
    job = reader.worker(lambda: trial.learn(sight.frame, sight.reading, state))
    reader.loop.wait_until(job.done)
    try:
        job.result()
    except InputError as error:
        raise gone_astray(move, str(error)) from None
