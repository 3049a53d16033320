"""Decides what to do about a board that shows no legal position. It does no I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

from calibration.messages import Message
from controller.motion.tabletop import Hindrance
from controller.puzzle import Move, State, peg_name
from controller.puzzle.position import moved, moves_between
from controller.show.status import Help
from controller.vision.reading import Reading, Reason, Stacks

MOST_RETRIES = 3
_LONGEST_UNSTACKING = 4
_REASONS = {
    Hindrance.OUT_OF_SIGHT: Message("The camera cannot see it"),
    Hindrance.UNCLEAR: Message("The camera cannot tell exactly where it is"),
    Hindrance.OUT_OF_REACH: Message("It is out of the arm's reach"),
    Hindrance.WEDGED: Message("There is no room for the gripper beside it"),
    Hindrance.OBSTRUCTED: Message("Something else lies near it"),
    Hindrance.ON_EDGE: Message("This arm can take a disk only when it lies flat"),
    Hindrance.KEEPS_FAILING: Message("The arm has tried several times to put it back"),
}


@dataclass(frozen=True)
class WaitForLight:
    """The remedy for a picture that is too dark or too bright."""


@dataclass(frozen=True)
class SetDown:
    """The remedy for a missing disk that is in the jaws: put it on this peg."""

    stacks: Stacks
    disk: int
    peg: int


@dataclass(frozen=True)
class Unstack:
    """The remedy for a disk on a smaller one: make this move."""

    stacks: Stacks
    move: Move


@dataclass(frozen=True)
class Fetch:
    """The remedy for a disk that is neither on a stack nor in the jaws: look for it."""

    stacks: Stacks
    disk: int


@dataclass(frozen=True)
class DoWithout:
    """The remedy when the operator has given up every loose disk: play on with the rest."""

    state: State
    disks: tuple[int, ...]


Remedy = WaitForLight | SetDown | Unstack | Fetch | DoWithout | Help


def remedy(
    seen: Reading,
    move: Move | None,
    earlier: State | None,
    holds_disk: bool,
    written_off: frozenset[int] = frozenset(),
) -> Remedy:
    """Chooses what to do about a reading that is no legal position.

    `move` is the arm's last, if its outcome is unknown, and `earlier` is the last legal position.
    """
    if seen.reason in (Reason.TOO_DARK, Reason.BLOWN_OUT):
        return WaitForLight()
    if holds_disk and seen.unless_hidden:
        seen = seen.unless_hidden
    if seen.certain and seen.stacks is not None:
        if holds_disk and len(seen.loose_disks) == 1 and seen.reason is Reason.MISSING_DISK:
            disk = seen.loose_disks[0]
            return SetDown(seen.stacks, disk, _peg_for(disk, seen.stacks, move))
        if not seen.loose_disks and (first := _unstacking(seen.stacks, earlier)):
            return Unstack(seen.stacks, first)
    # Whether the disk is hidden under another is settled by finding it, or failing to.
    named = seen.unless_hidden or seen
    if named.stacks is not None and named.loose_disks and not holds_disk:
        if wanted := set(named.loose_disks) - written_off:
            return Fetch(named.stacks, max(wanted))
        if named.reason is Reason.MISSING_DISK and named.stacks == _sorted(named.stacks):
            return DoWithout(named.stacks, named.loose_disks)
    return what_to_ask(seen, move, holds_disk)


def because_of(hindrance: Hindrance, request: Help) -> Help:
    """Adds to a request the reason why the arm has not put the disk back itself."""
    message = Message("{request}. {reason}", request=request.message, reason=_REASONS[hindrance])
    return replace(request, message=message)


def what_to_ask(seen: Reading, move: Move | None, holds_disk: bool = False) -> Help:
    """Makes the request that tells a person how to put this board right."""
    if seen.unless_hidden:
        request = what_to_ask(seen.unless_hidden, move, holds_disk)
        return replace(
            request,
            message=Message("{request}. It may be under a larger disk", request=request.message),
        )
    stacks = seen.stacks
    if stacks is not None and seen.loose_disks:
        disk = max(seen.loose_disks)
        peg = _peg_for(disk, stacks, move)
        cause, problem = "off-peg", Message("disk {disk} is out of place", disk=disk)
        if seen.reason is Reason.NOT_SEATED:
            cause, problem = (
                "not-seated",
                Message("disk {disk} is not lying flat in its place", disk=disk),
            )
        elif holds_disk:
            cause, problem = "in-jaws", Message("disk {disk} is in the jaws", disk=disk)
        words = {"problem": problem, "peg": peg_name(peg)}
        message = (
            Message("{problem}: put it on {peg}", **words)
            if _fits(disk, stacks[peg])
            else Message("{problem}: put it on {peg}, under the smaller disks", **words)
        )
        wanted = _sorted(tuple((*s, disk) if p == peg else s for p, s in enumerate(stacks)))
        return Help(cause, message, disk, peg, stacks, wanted)
    for peg, stack in enumerate(stacks or ()):
        for lower, upper in pairwise(stack):
            if upper > lower:
                message = Message(
                    "disk {upper} lies on the smaller disk {lower}: stack the disks on {peg} with "
                    "the largest at the bottom",
                    upper=upper,
                    lower=lower,
                    peg=peg_name(peg),
                )
                return Help("illegal-stack", message, seen=stacks, wanted=_sorted(stacks or ()))
    cause = "bumped" if seen.reason in (Reason.CAMERA_MOVED, Reason.NO_BOARD) else "unreadable"
    return Help(cause, Message("the board cannot be read: {reason}", reason=seen.message))


def about_a_disk_in_the_way(seen: Reading, disk: int) -> Help:
    """Makes the request to remove a given-up disk that lies where the arm works."""
    message = Message("disk {disk} lies in the arm's way: take it off the board", disk=disk)
    return replace(what_to_ask(seen, None), message=message)


def about_a_stuck_disk(state: State, move: Move) -> Help:
    """Makes the request for a person to make a move that the arm keeps failing at."""
    message = Message(
        "disk {disk} is still on {source} after {tries} tries: put it on {target}. If this keeps "
        "happening, correct the arm's aim in the set-up",
        disk=move.disk,
        source=peg_name(move.source),
        target=peg_name(move.target),
        tries=MOST_RETRIES + 1,
    )
    wanted = moved(state, move)
    return Help("stuck", message, move.disk, move.target, state, wanted, "hanoi calibrate pegs")


def about_a_bump(moved_mm: float, why_not_measured: str | None) -> Help:
    """Makes the request to put back a board or a camera that has moved."""
    message = Message(
        "the board or the camera has moved by about {moved_mm:.0f} mm: put it back, or set the "
        "station up again",
        moved_mm=moved_mm,
    )
    if why_not_measured:
        message = Message(
            "{request}. The arm could not correct for it. {reason}",
            request=message,
            reason=why_not_measured,
        )
    return Help("bumped", message, command="hanoi calibrate")


def within_moves(positions: Sequence[Stacks], moves: int) -> list[Stacks]:
    """Lists where that many moves or fewer can lead, whether legal or not, the nearest first."""
    reached = dict.fromkeys(positions)
    for _ in range(moves):
        reached |= dict.fromkeys(
            moved(stacks, Move(stacks[source][-1], source, target))
            for stacks in reached
            for source, target in permutations(range(len(stacks)), 2)
            if stacks[source]
        )
    return list(reached)


def _peg_for(disk: int, stacks: Stacks, move: Move | None) -> int:
    wanted = [move.target, move.source] if move and move.disk == disk else []
    pegs = [*wanted, *range(len(stacks))]
    return next((peg for peg in pegs if _fits(disk, stacks[peg])), pegs[0])


def _unstacking(stacks: Stacks, earlier: State | None) -> Move | None:
    """Finds the fewest moves that leave every peg in order, and gives the first of them.

    Among equally short ways, it takes the one that ends nearest to `earlier`.
    """
    first_moves: dict[Stacks, Move | None] = {stacks: None}
    for _ in range(_LONGEST_UNSTACKING):
        first_moves = {
            moved(position, move): first or move
            for position, first in first_moves.items()
            for move in _harmless_moves(position)
        }
        if legal := [position for position in first_moves if position == _sorted(position)]:
            return first_moves[min(legal, key=lambda p: len(moves_between(earlier or p, p)))]
    return None


def _harmless_moves(stacks: Stacks) -> list[Move]:
    return [
        Move(stacks[source][-1], source, target)
        for source, target in permutations(range(len(stacks)), 2)
        if stacks[source] and _fits(stacks[source][-1], stacks[target])
    ]


def _fits(disk: int, stack: tuple[int, ...]) -> bool:
    return not stack or stack[-1] > disk


def _sorted(stacks: Stacks) -> State:
    return tuple(tuple(sorted(stack, reverse=True)) for stack in stacks)
