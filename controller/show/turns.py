"""Decides whose turn it is at the exhibit, and who comes next. It does no I/O.

One visitor has the turn, and only that visitor can begin a game or play in it. The others queue.
A visitor who reaches the front is offered the turn, and chooses a game only then, so the arm never
begins one for somebody who has walked away. While anybody waits, a turn is one game long.
"""

from dataclasses import dataclass, replace

OFFER_S = 30.0
"""The time in which a visitor who has reached the front must choose a game."""
LONGEST_TURN_S = 300.0
"""The time for one game, which is counted only while somebody else is waiting."""
LONGEST_QUEUE = 30


@dataclass(frozen=True)
class Turn:
    """Who has the turn, and who is waiting for one."""

    player: str | None = None
    queue: tuple[str, ...] = ()
    has_begun: bool = False
    """The player has chosen a game."""
    left_s: float = 0.0
    """The time left to choose a game, or once it has begun, to play it."""

    @property
    def is_overdue(self) -> bool:
        """Says whether the player's time has run out."""
        return self.player is not None and self.left_s <= 0

    def admits(self, visitor: str) -> bool:
        """Says whether this visitor may act on the board without touching another's game."""
        return self.player in (None, visitor)

    def may_begin(self, visitor: str) -> bool:
        """Says whether this visitor may begin a game now."""
        return self.admits(visitor) and not (self.has_begun and self.queue)

    def begun(self, visitor: str) -> "Turn":
        """Gives this visitor the turn, with a game under way."""
        return Turn(visitor, self.queue, has_begun=True, left_s=LONGEST_TURN_S)

    def joined(self, visitor: str) -> "Turn":
        """Puts a visitor in the queue, or offers them the turn if nobody has it."""
        if self.player is None:
            return Turn(visitor, left_s=OFFER_S)
        if visitor in (self.player, *self.queue) or len(self.queue) >= LONGEST_QUEUE:
            return self
        return replace(self, queue=(*self.queue, visitor))

    def left_by(self, visitor: str) -> "Turn":
        """Takes a visitor out of the queue, or passes on a turn that they have only been offered."""
        if visitor == self.player:
            return self if self.has_begun else self.passed_on()
        queue = tuple(other for other in self.queue if other != visitor)
        is_unhurried = self.has_begun and not queue
        return replace(self, queue=queue, left_s=LONGEST_TURN_S if is_unhurried else self.left_s)

    def after(self, playable_s: float, *, is_game_on: bool) -> "Turn":
        """Lets time pass in which the player could have played, and passes on a turn that is over."""
        if self.player is None:
            return self
        is_over = not is_game_on if self.has_begun else self.is_overdue
        if is_over:
            return self.passed_on()
        is_timed = bool(self.queue) or not self.has_begun
        return replace(self, left_s=max(0.0, self.left_s - playable_s)) if is_timed else self

    def passed_on(self) -> "Turn":
        """Offers the turn to the first in the queue."""
        return Turn(self.queue[0], self.queue[1:], left_s=OFFER_S) if self.queue else Turn()
