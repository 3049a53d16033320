"""Judges a visitor's moves, tapped or made by hand, and tells the visitor what is wrong."""

from itertools import pairwise

from controller.puzzle import Move, State, peg_name
from controller.puzzle.position import moved, moves_between
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.scorecard import Scorecard
from controller.show.verified_moves import move_details
from controller.vision.reading import Reading

_OBJECTIONS = {
    "route": "These rules do not let a disk go from {from} to {to}.",
    "larger-on-smaller": "Disk {disk} cannot go on top of the smaller disk {onto}.",
    "quota": "Disk {disk} has used up its quota.",
    "empty-peg": "There is no disk on {from} to move.",
    "no-move": "No disk has moved yet.",
    "many-moves": "Only one top disk may move in a turn. Put the others back.",
    "off-peg": "Every disk must be down on a peg.",
    "unreadable": "The board cannot be seen. Take your hands away.",
    "no-way": "The quota can no longer be met. Undo a move.",
}


class Referee:
    """Checks a visitor's moves, and publishes an `illegal` event for whatever it refuses."""

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher

    def accepted_stacks(self, reading: Reading, card: Scorecard | None) -> State | None:
        """Gives the position that a visitor has left on the board, or None if it is refused.

        In a game it must be one legal move on. Without a `card`, any legal position will do.
        """
        reading = reading.unless_hidden or reading
        if (stacks := reading.stacks) is None or reading.loose_disks:
            self.refuse("off-peg" if reading.loose_disks else "unreadable")
        elif card is None:
            if reading.state is not None:
                return stacks
            self._refuse_order(stacks)
        elif (
            len(moves := moves_between(card.state, stacks)) != 1
            or moved(card.state, moves[0]) != stacks
        ):
            self.refuse("no-move" if stacks == card.state else "many-moves")
        elif self.allows(card, moves[0]):
            return stacks
        return None

    def allows(self, card: Scorecard, move: Move) -> bool:
        """Says whether the rules allow the move. Its disk is 0 if its source is empty."""
        cause = card.objection(move) if move.disk else "empty-peg"
        if cause:
            onto = card.state[move.target][-1:] or (None,)
            self.refuse(cause, **move_details(move), onto=onto[0])
        else:
            self._publisher.update(hint=None)
        return not cause

    def hint(self, card: Scorecard) -> None:
        """Tells the visitor the best move, or that the game can no longer be won."""
        if not card.plan:
            self.refuse("no-way")
            return
        details = move_details(card.plan[0])
        self._publisher.update(hint=card.plan[0])
        message = "Try disk {disk} from {from} to {to}.".format(**details)
        self._publisher.tell(EventName.HINT, message, **details)

    def refuse(self, cause: str, **details: object) -> None:
        """Tells the visitor why something is not allowed."""
        message = _OBJECTIONS[cause].format(**details)
        self._publisher.tell(EventName.ILLEGAL, message, cause=cause, **details)

    def _refuse_order(self, stacks: State) -> None:
        peg, disk, onto = next(
            (peg, upper, lower)
            for peg, stack in enumerate(stacks)
            for lower, upper in pairwise(stack)
            if upper > lower
        )
        self.refuse("larger-on-smaller", disk=disk, onto=onto, to=peg_name(peg))
