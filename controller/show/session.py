"""Wires the parts of a show together, and keeps each game's score."""

from collections.abc import Callable
from dataclasses import dataclass

from calibration.messages import Message
from controller.control.board_reader import BoardReader
from controller.control.mover import Mover
from controller.control.retrievers import retriever_for
from controller.puzzle import Rules, State, peg_name
from controller.puzzle.position import moves_between
from controller.puzzle.wording import counted
from controller.show.command_queue import CommandQueue
from controller.show.events import EventName
from controller.show.observer import Observer
from controller.show.play_monitor import PlayMonitor
from controller.show.publisher import Publisher
from controller.show.realigning import Realigner
from controller.show.recovery import TOO_HOT_TO_PLAY_C, Recovery
from controller.show.retrieval import Retrieval
from controller.show.scorecard import Scorecard, disks_in
from controller.show.verified_moves import Player


@dataclass(frozen=True)
class Equipment:
    """What the station provides, connected and checked."""

    mover: Mover
    reader: BoardReader
    realigner: Realigner | None
    somebody_confirms: Callable[[], bool]
    """Another way to be given the go-ahead than the operator's button."""


class Session:
    """Holds the parts that every kind of show uses."""

    def __init__(self, equipment: Equipment, commands: CommandQueue, publisher: Publisher) -> None:
        mover, reader = equipment.mover, equipment.reader
        self.mover, self.reader, self.loop = mover, reader, reader.loop
        self.commands, self.publisher = commands, publisher
        self.monitor = PlayMonitor(mover, reader, publisher, commands)
        self.recovery = Recovery(mover, self.loop, self.monitor, commands, publisher)
        observer = Observer(mover, reader, equipment.realigner, self.recovery, commands, publisher)
        observer.on_sight = self.monitor.spot_check.offer
        retriever = retriever_for(mover)
        retrieval = Retrieval(retriever, reader, self.recovery, publisher) if retriever else None
        self.player = Player(mover, reader, observer, self.recovery, publisher, retrieval)
        self.recovery.somebody_confirms = equipment.somebody_confirms
        self.recovery.on_interruption = self.player.forget_position
        for warning in (*self.loop.warnings, *reader.board.warnings):
            publisher.tell(EventName.WARNING, warning)

    def has_put_its_disk_down(self) -> bool:
        """Says whether the gripper is empty. If not, it takes one step towards that, so call it again."""
        return not self.mover.holds_disk or self.player.position() is not None

    def rest_if_hot(self) -> bool:
        """Rests if a servo is hot, and says whether one was."""
        if self.loop.health.hottest_c < TOO_HOT_TO_PLAY_C:
            return False
        if self.has_put_its_disk_down():
            self.player.forget_position()
            self.recovery.cool_down()
        return True

    def open_game(self, state: State, goal_peg: int, rules: Rules) -> Scorecard:
        """Begins a game from this position, and announces it."""
        publisher, to = self.publisher, peg_name(goal_peg)
        card = Scorecard(publisher.tally.games + 1, state, goal_peg, rules)
        self.player.own_moves.clear()
        publisher.update(game=card.game, hint=None)
        if card.plan:
            details = {"game": card.number, "rules": rules, "mode": publisher.status.mode}
            publisher.tell(EventName.GAME, f"Game {card.number}.", **details, to=to, state=state)
            self._announce_plan(card)
        return card

    def keep_score(self, card: Scorecard, state: State) -> Scorecard:
        """Brings the card up to date, or opens another if the set has lost or regained a disk."""
        if disks_in(state) != disks_in(card.state):
            return self.open_game(state, card.goal_peg, Rules.CLASSIC)
        own_moves, self.player.own_moves = self.player.own_moves, []
        meddled = [move.disk for move in moves_between(card.state, state) if move not in own_moves]
        has_new_plan = card.see(state)
        self.publisher.update(game=card.game)
        if meddled and has_new_plan and card.plan is not None:
            self.publisher.tell(
                EventName.REPLAN,
                Message("The disks are not as planned. Solving from where they are."),
                self.reader.sight.frame if self.reader.sight else None,
                state=state,
                moves=len(card.plan),
                disks=meddled,
            )
            self._announce_plan(card)
        return card

    def close_game(self, card: Scorecard) -> None:
        """Counts a solved game, and announces it."""
        game, self.publisher.tally.games = card.game, card.number
        helped = {"finished_by_arm": True} if self.publisher.status.finished_by_arm else {}
        self.publisher.tell(
            EventName.SOLVED,
            f"The tower stands on {peg_name(card.goal_peg)}.",
            game=card.number,
            state=card.state,
            moves=game.moves,
            shortest=game.shortest,
            mode=self.publisher.status.mode,
            **helped,
        )

    def _announce_plan(self, card: Scorecard) -> None:
        if moves := len(card.plan or ()):
            to = peg_name(card.goal_peg)
            message = f"{counted(moves, 'move')} to {to}."
            self.publisher.tell(EventName.PLAN, message, moves=moves, to=to, state=card.state)
