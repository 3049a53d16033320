"""Plays somebody's own list of moves, and puts the board back whenever it is disturbed."""

from collections.abc import Sequence
from dataclasses import replace

from calibration.messages import Message
from controller.errors import PersonNeededError
from controller.puzzle import Move, PuzzleError, Rules, State, peg_name, tower
from controller.puzzle.checker import Verdict, judge
from controller.puzzle.position import count_disks, moved, moves_between
from controller.puzzle.wording import counted
from controller.show.events import EventName
from controller.show.game import Show
from controller.show.scorecard import Scorecard, disks_in, shortest_moves
from controller.show.session import Session

MOST_LISTED_MOVES = 10_000


class MoveFollower:
    """Keeps its place in a list of legal moves, whatever happens to the board meanwhile."""

    def __init__(self, session: Session, start: State, moves: Sequence[Move]) -> None:
        self._session = session
        self._moves = moves
        self.made = 0
        self.state = start
        """The position after the moves made so far, which may not be the one on the board."""
        self._is_under_way = False
        self._restoring: list[Move] = []

    @property
    def left(self) -> int:
        return len(self._moves) - self.made

    @property
    def is_restoring(self) -> bool:
        return bool(self._restoring)

    def next_move(self, seen: State) -> Move | None:
        """Gives the move to make from the position seen, or None when the list has been played."""
        player = self._session.player
        if self._is_under_way:
            move = self._moves[self.made]
            if move in player.own_moves or seen == moved(self.state, move):
                self.state, self.made = moved(self.state, move), self.made + 1
        player.own_moves.clear()
        self._is_under_way = seen == self.state and self.left > 0
        if seen != self.state:
            return self._restoring_move(seen)
        self._restoring = []
        return self._moves[self.made] if self.left else None

    def _restoring_move(self, seen: State) -> Move:
        if disks_in(seen) != disks_in(self.state):
            raise PersonNeededError(
                Message("The disks are not the ones that the list began with. Start it again.")
            )
        plan = shortest_moves(seen, self.state)
        is_expected = self._restoring and plan in (self._restoring, self._restoring[1:])
        if not is_expected:
            sight = self._session.reader.sight
            self._session.publisher.tell(
                EventName.REPLAN,
                "The disks are not where the list left them. Putting them back.",
                sight.frame if sight else None,
                state=seen,
                moves=len(plan) + self.left,
                disks=[move.disk for move in moves_between(self.state, seen)],
                restoring=True,
            )
            self._session.publisher.tell(
                EventName.PLAN,
                f"{counted(len(plan), 'move')} to put them back, and {self.left} of the list.",
                moves=len(plan) + self.left,
                to=peg_name(self._session.publisher.status.game.goal_peg),
                state=seen,
            )
        self._restoring = plan
        return plan[0]


class ListedGame:
    """Plays a game from a list of moves. Moves that only restore the board are not counted."""

    def __init__(
        self, session: Session, start: State, moves: Sequence[Move], goal_peg: int, rules: Rules
    ) -> None:
        publisher, to = session.publisher, peg_name(goal_peg)
        self._session = session
        self._follower = MoveFollower(session, start, moves)
        self.card = Scorecard(publisher.tally.games + 1, start, goal_peg, rules)
        self._publish_score()
        details = {"game": self.card.number, "rules": rules, "mode": publisher.status.mode}
        publisher.tell(EventName.GAME, f"Game {self.card.number}.", **details, to=to, state=start)
        message = f"The list has {counted(len(moves), 'move')}."
        publisher.tell(EventName.PLAN, message, moves=len(moves), to=to, state=start)

    def next_move(self, seen: State) -> Move | None:
        """Updates the score, and gives the move to make, or None when the list has been played."""
        move = self._follower.next_move(seen)
        self.card.see(self._follower.state)
        self._publish_score()
        return move

    def _publish_score(self) -> None:
        follower = self._follower
        game = replace(self.card.game, moves_left=follower.left, is_restoring=follower.is_restoring)
        self._session.publisher.update(game=game, hint=None)


def legal_list(text: str, start: State, goal_peg: int, rules: Rules) -> tuple[Verdict, list[Move]]:
    """Judges a whole list, and raises `PuzzleError` unless the arm can play all of it."""
    goal = tower(count_disks(start), goal_peg, len(start))
    verdict, moves = judge(start, goal, text, rules, keep=MOST_LISTED_MOVES)
    if verdict.illegal:
        raise PuzzleError(verdict.text)
    if not moves:
        raise PuzzleError("The list has no moves. Check that the program prints them.")
    if verdict.moves > MOST_LISTED_MOVES:
        raise PuzzleError(
            f"The list has {verdict.moves:,} moves, and the arm plays {MOST_LISTED_MOVES:,} at "
            "most. `hanoi check` can mark it."
        )
    return verdict, moves


class ListRun:
    """Runs `hanoi run --moves`: it looks, checks the whole list, and only then plays it."""

    def __init__(self, show: Show, text: str, goal_peg: int, rules: Rules) -> None:
        self._show = show
        self._session = show.session
        self._text, self._goal_peg, self._rules = text, goal_peg, rules
        self._game: ListedGame | None = None
        self.verdict: Verdict | None = None

    def play(self) -> None:
        """Plays the list. A bad one is refused before the arm moves, unless the arm hides the board."""
        if state := self._session.reader.look().reading.state:
            self._judged(state)
        self._show.play(self._step)

    def _step(self) -> bool:
        """Takes one step, and says whether it was the last."""
        session = self._session
        if session.rest_if_hot() or (state := session.player.position()) is None:
            return False
        if self._game is None:
            moves = self._judged(state)
            self._game = ListedGame(session, state, moves, self._goal_peg, self._rules)
        if move := self._game.next_move(state):
            session.player.make(move)
            return False
        if self.verdict and self.verdict.solved:
            session.close_game(self._game.card)
        return True

    def _judged(self, state: State) -> list[Move]:
        try:
            self.verdict, moves = legal_list(self._text, state, self._goal_peg, self._rules)
        except PuzzleError as error:
            if len(state[0]) < count_disks(state):
                error.add_note("If the list starts from A, run `hanoi run --to A` first.")
            raise
        return moves
