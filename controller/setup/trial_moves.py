"""Moves made for the sake of calibration, each confirmed by the camera as it would be in a game."""

from collections.abc import Iterator

from calibration.messages import Message, sentences
from controller.control.board_reader import BoardReader
from controller.control.joint_mover import JointMover
from controller.control.mover import Handling, Mover
from controller.errors import PersonNeededError
from controller.puzzle import Move, State, apply_move, peg_name, solve
from controller.show import remedies
from controller.vision.reading import Image, Reading, Reason

_GRIPS = 3
_SHUFFLED_DISKS = 3
_ARRANGEMENTS: tuple[State, ...] = (((3,), (2,), (1,)), ((), (2, 1), (3,)))
"""Between them and the whole tower, each small disk shows its top, and every peg is tried."""


def moves_of_small_disks(state: State, goal: State) -> Iterator[Move]:
    """Gives the moves to a goal that places only the smallest few disks, on top of any others."""
    few = sum(map(len, goal))
    start = tuple(tuple(disk for disk in stack if disk <= few) for stack in state)
    return iter(solve(start, goal + ((),) * (len(state) - len(goal))))


def lap(state: State, disks: int) -> Iterator[Move]:
    """Gives the moves by which the smallest disks visit every peg, and go home."""
    pegs, pile = range(len(state)), tuple(range(disks, 0, -1))
    start = next(peg for peg in pegs if 1 in state[peg])
    stops = [*pegs[start + 1 :], *pegs[: start + 1]]
    goals = [tuple(pile if peg == stop else () for peg in pegs) for stop in stops]
    goals.append(tuple(tuple(disk for disk in stack if disk <= disks) for stack in state))
    for goal in goals:
        for move in moves_of_small_disks(state, goal):
            yield move
            state = apply_move(state, move)


def what_went_wrong(mover: Mover, reader: BoardReader, move: Move, expected: State) -> str | None:
    """Reads the board after a move, and says what is amiss, or gives None if it is as expected."""
    reading = confirm(mover, reader, expected)
    if reading.state is None:
        return remedies.what_to_ask(reading, move).message
    if reading.state != expected:
        return Message(
            "the camera did not see disk {disk} arrive on {peg}",
            disk=move.disk,
            peg=peg_name(move.target),
        )
    return None


def confirm(mover: Mover, reader: BoardReader, expected: State) -> Reading:
    """Reads the board after a move. If a glance does not confirm it, the arm parks to look."""
    reading = reader.glance().reading
    if reading.state == expected:
        return reading
    mover.park()
    return reader.look().reading


def make_patiently(mover: Mover, state: State, move: Move) -> Handling:
    """Makes a move, with a few tries at the grip. One slip must not cost minutes of measuring."""
    for _ in range(_GRIPS):
        if (handling := mover.make(state, move)) is not Handling.NOT_GRIPPED:
            break
    return handling


def gone_astray(move: Move, seen: str) -> PersonNeededError:
    """Makes the error for a disk that did not arrive. `seen` is what the camera made of it."""
    problem = Message(
        "The camera did not see disk {disk} arrive on {peg}.",
        disk=move.disk,
        peg=peg_name(move.target),
    )
    advice = Message("Stack the disks on A, and try again. If it recurs, check the puzzle's sizes.")
    return PersonNeededError(sentences(problem, seen, advice))


def shuffle(mover: JointMover, reader: BoardReader, tower: State) -> list[tuple[Image, State]]:
    """Spreads the tower out and stacks it again. Returns pictures of the positions on the way."""
    few = min(sum(map(len, tower)), _SHUFFLED_DISKS)
    state, pictures = tower, []
    for arrangement in _ARRANGEMENTS[: max(few - 1, 1)]:
        goal = tuple(tuple(disk for disk in stack if disk <= few) for stack in arrangement)
        state = _rearrange(mover, reader, state, goal)
        mover.park()
        pictures.append((reader.glance().frame, state))
    _rearrange(mover, reader, state, (tower[0][-few:],))
    return pictures


def _rearrange(mover: JointMover, reader: BoardReader, state: State, goal: State) -> State:
    for move in moves_of_small_disks(state, goal):
        handling = make_patiently(mover, state, move)
        state = apply_move(state, move)
        reading = confirm(mover, reader, state)
        # The camera has yet to learn these disks, so it may be unsure. It must not disagree.
        unsure = handling is Handling.PLACED and reading.reason is Reason.CANNOT_TELL
        if reading.state != state and not unsure:
            raise gone_astray(move, "" if reading.state else reading.message)
    return state
