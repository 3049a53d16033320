"""Chooses the arm's next step in a visitor's game, or in its own when there is no visitor."""

import math
from dataclasses import replace

from controller.puzzle import Move, Rules, State
from controller.puzzle.position import moved
from controller.show.commands import Begin, OperatorButton, Tap, VisitorButton, VisitorList
from controller.show.events import EventName, Kind
from controller.show.move_list import ListedGame
from controller.show.referee import Referee
from controller.show.scorecard import Scorecard, disks_in, gathered, is_playable, shortest_moves
from controller.show.session import Session
from controller.show.status import Game, Mode, Phase
from controller.translation import in_every_language

ABANDONED_AFTER_S = 90.0
ABANDONED_WITH_QUEUE_AFTER_S = 30.0
_IDLE_WARNING_S = 15.0
_ADMIRING_S = 5.0
_VISITORS_ADMIRING_S = 12.0


class VisitorGames:
    """Runs every mode of game, one step at a time."""

    def __init__(self, session: Session, *, resumes_unasked: bool) -> None:
        """Starts with the arm playing alone.

        Set `resumes_unasked` only for a station where no real hand can be left among the disks.
        """
        self._session = session
        self._publisher = session.publisher
        self._referee = Referee(session.publisher)
        self._resumes_unasked = resumes_unasked
        self._wanted = Begin(Mode.ATTRACT)
        self._card: Scorecard | None = None
        self._restoring_to: State | None = None
        """A position for the arm to make outside the game's count: an undo, or a fresh tower."""
        self._tapped: tuple[State, Move] | None = None
        self._listed: ListedGame | None = None
        self._arm_finishes = True
        self._visitors_turn = False
        """The visitor is to move on the real board. That turn ends only with a button."""
        self.visitor_has_the_board = False
        """The arm has parked for the visitor's turn, and must not move."""
        self._needs_button = False

    def step(self) -> bool:
        """Takes the next step, and says whether that was a move by the arm."""
        session = self._session
        self._take_commands()
        if self._needs_button:
            self._wait_for_button()
            return False
        if self.visitor_has_the_board:
            self._give_turn()
            return False
        if (state := session.player.position()) is None:
            return False
        if self._visitors_turn:
            self._give_turn()
            return False
        if move := self._next_move(state):
            session.player.make(move, self._move_after(move))
        return move is not None

    def show_score(self) -> None:
        """Updates the score after a move, so that a pause does not leave it one behind."""
        state = self._publisher.status.state
        if self._listed and state:
            self._listed.next_move(state)
        elif self._card and state and not self._restoring_to and not self._visitors_turn:
            self._card = self._session.keep_score(self._card, state)

    def start_over(self) -> None:
        """Drops the game under way, so that the arm plays alone."""
        self._begin(Begin(Mode.ATTRACT))

    def _take_commands(self) -> None:
        commands = self._session.commands
        if commands.wants_end:
            self._end_game()
        if commands.next_game and not self._needs_button:
            begin, commands.next_game = commands.next_game, None
            self._end_turn()
            self._begin(begin)
        elif commands.wants_finish:
            commands.wants_finish = False
            self._finish()
        if self._must_end():
            self._abandon()

    def _finish(self) -> None:
        self._end_list()
        if self._card and self._card.plan is None:
            self._referee.refuse("no-way")
            return
        self._arm_finishes = True
        self._publisher.update(takes_taps=False, taps=(), hint=None)
        self._end_turn()

    def _must_end(self) -> bool:
        """Says whether the game must be cut short. A game that is played by hand has no time limit."""
        status = self._publisher.status
        if self._session.commands.wants_end:
            return True
        if status.mode.is_hands_on:
            return not status.hands_on_allowed
        is_won = self._card is not None and self._card.is_solved
        return status.mode is not Mode.ATTRACT and status.turn.is_overdue and not is_won

    def _begin(self, begin: Begin) -> None:
        self._wanted, self._card, self._restoring_to, self._tapped = begin, None, None, None
        self._listed = None
        self._arm_finishes = begin.mode in (Mode.ATTRACT, Mode.SCRAMBLE)
        self._visitors_turn = begin.mode is Mode.SCRAMBLE
        self._session.commands.wants_finish = self._session.commands.wants_end = False
        news = self._publisher.status.news
        self._publisher.update(
            mode=begin.mode,
            game=Game(),
            hint=None,
            takes_taps=False,
            taps=(),
            finished_by_arm=False,
            news=tuple(
                (number, event)
                for number, event in news
                if event.name != EventName.ILLEGAL and Kind.NARRATED not in event.kinds
            ),
        )

    def _next_move(self, state: State) -> Move | None:
        if (
            self._restoring_to
            and self._restoring_to != state
            and disks_in(self._restoring_to) == disks_in(state)
        ):
            return shortest_moves(state, self._restoring_to)[0]
        if self._restoring_to:
            self._restoring_to = None
            self._session.player.own_moves.clear()
        if self._wanted.listed:
            return self._next_listed_move(self._wanted.listed, state)
        if self._card is None:
            self._open_game(state)
            return None
        card = self._card = self._session.keep_score(self._card, state)
        if self._tapped and self._tapped[0] == state:
            return self._tapped[1]
        if self._tapped and moved(*self._tapped) != state:
            self._publisher.update(taps=())  # They were chosen for a position that has not come.
        self._tapped, mode = None, self._wanted.mode
        if card.is_solved:
            self._celebrate(card)
        elif self._arm_finishes and card.plan:
            return self._own_choice(card.plan[0])
        elif mode in (Mode.ATTRACT, Mode.SCRAMBLE):
            self._begin(Begin(Mode.ATTRACT, card.rules if mode is Mode.ATTRACT else Rules.CLASSIC))
        elif self._arm_finishes:
            self._arm_finishes = False
            self._referee.refuse("no-way")
        elif mode is Mode.TURNS:
            self._visitors_turn = True
        else:
            self._take_taps(card)
        return None

    def _move_after(self, move: Move) -> Move | None:
        """Gives the move that will follow this one, if that too is the arm's to choose."""
        plan = (
            self._card.plan
            if self._card and self._arm_finishes and not self._restoring_to
            else None
        )
        return plan[1] if plan and len(plan) > 1 and plan[0] == move else None

    def _own_choice(self, move: Move) -> Move:
        self._publisher.update(finished_by_arm=self._wanted.mode is not Mode.ATTRACT)
        return move

    def _next_listed_move(self, listed: VisitorList, state: State) -> Move | None:
        """Puts the tower on A, and plays the list. The visitor may then go on by tapping."""
        if disks_in(state) != disks_in(listed.start):
            self._abandon()
        elif self._listed is None and state != listed.start:
            self._publisher.update(game=Game(goal_peg=0, is_restoring=True))
            self._restoring_to = listed.start
        elif self._listed is None:
            goal_peg, rules = len(state) - 1, self._wanted.rules
            self._listed = ListedGame(self._session, state, listed.moves, goal_peg, rules)
        elif move := self._listed.next_move(state):
            return move
        else:
            card = self._listed.card
            self._end_list()
            if mistake := listed.mistake:
                details = {"number": mistake.number, "reason": in_every_language(mistake.reason)}
                self._publisher.tell(EventName.ILLEGAL, mistake.reason, cause="list", **details)
                self._take_taps(card)  # Even if the tower stands: the list was not right.
        return None

    def _end_list(self) -> None:
        self._card = self._listed.card if self._listed else self._card
        self._wanted, self._listed = replace(self._wanted, listed=None), None

    def _open_game(self, state: State) -> None:
        rules, largest = self._wanted.rules, max(disks_in(state))
        home = next(peg for peg, stack in enumerate(state) if largest in stack)
        goal_peg = (home - 1) % len(state)
        tower = gathered(state, home)
        wants_tower = self._wanted.fresh_tower and self._wanted.mode is not Mode.SCRAMBLE
        if is_playable(state, goal_peg, rules) and (state == tower or not wants_tower):
            self._card = self._session.open_game(state, goal_peg, rules)
        elif is_playable(tower, goal_peg, rules):
            self._publisher.update(game=Game(goal_peg=home, is_restoring=True))
            self._restoring_to = tower
        else:
            self._wanted = replace(self._wanted, rules=Rules.CLASSIC)

    def _celebrate(self, card: Scorecard) -> None:
        session, mode = self._session, self._wanted.mode
        commands, publisher = session.commands, self._publisher
        publisher.enter(Phase.SOLVED)
        is_brief = mode is Mode.ATTRACT or bool(self._publisher.status.turn.queue)
        session.close_game(card)
        self._wanted = Begin(Mode.ATTRACT, card.rules if mode is Mode.ATTRACT else Rules.CLASSIC)
        self._card = None
        session.player.forget_position()
        try:
            session.loop.wait_until(
                lambda: bool(commands.next_game or commands.wants_end or publisher.status.pausing),
                _ADMIRING_S if is_brief else _VISITORS_ADMIRING_S,
            )
        finally:
            self._begin(self._wanted)

    def _take_taps(self, card: Scorecard) -> None:
        self._publisher.update(takes_taps=True)
        if (early := self._session.commands.next_tap()) and self._accepts_tap(card, early):
            return
        self._publisher.enter(Phase.CHOOSING)
        self._session.player.forget_position()
        while not (self._tapped or self._restoring_to):
            match self._await_visitor(card):
                case None:
                    return
                case Tap() as tap:
                    self._accepts_tap(card, tap)
                case VisitorButton.UNDO if card.game.can_undo:
                    card.undo()
                    self._restore(card)

    def _accepts_tap(self, card: Scorecard, tap: Tap) -> bool:
        source, target = tap.source, tap.target
        if source == target or not {source, target} <= set(range(len(card.state))):
            return False
        move = Move(card.state[source][-1] if card.state[source] else 0, source, target)
        if not self._referee.allows(card, move):
            self._publisher.update(taps=())  # Those that follow counted on this one.
            return False
        card.mark()
        self._tapped = (card.state, move)
        return True

    def _give_turn(self) -> None:
        session, card = self._session, self._card
        if not self.visitor_has_the_board:
            session.recovery.rest()
            if self._must_end():
                return
            self.visitor_has_the_board = True
        if self._publisher.enter(Phase.YOUR_TURN):
            self._publisher.tell(EventName.TURN, "Your turn.")
        session.player.forget_position()
        match self._await_visitor(card):
            case VisitorButton.DONE if self._accepts_board(card):
                self._end_turn()
            case VisitorButton.UNDO if card:
                # If the visitor has changed the board this turn, it is that which is undone.
                if session.reader.look().reading.state == card.state:
                    card.undo()
                self._restore(card)
                self._end_turn()

    def _accepts_board(self, card: Scorecard | None) -> bool:
        stacks = self._referee.accepted_stacks(self._session.reader.look().reading, card)
        if stacks is not None and card is not None:
            card.mark()
            card.see(stacks)
            self._publisher.update(state=card.state, game=card.game, hint=None)
            self._publisher.tally.state = card.state
            if card.plan:
                self._tapped = (card.state, self._own_choice(card.plan[0]))
        return stacks is not None

    def _restore(self, card: Scorecard) -> None:
        self._restoring_to = card.state
        self._publisher.update(game=card.game, hint=None, takes_taps=False, taps=())

    def _await_visitor(self, card: Scorecard | None) -> Tap | VisitorButton | None:
        """Waits for a tap or a button, and gives hints meanwhile. Gives None if the wait is cut short."""
        session, commands, publisher = self._session, self._session.commands, self._publisher
        active_s = unhurried_s = session.loop.clock.now_s()
        try:
            while True:
                command, status = commands.reply(), publisher.status
                if (
                    commands.next_game
                    or commands.wants_finish
                    or status.pausing
                    or self._must_end()
                ):
                    return None
                now_s = session.loop.clock.now_s()
                if command is VisitorButton.HINT and card:
                    active_s = now_s
                    self._referee.hint(card)
                elif isinstance(command, VisitorButton):
                    return command
                elif tap := commands.next_tap():
                    return tap
                active_s = max(active_s, session.loop.interlock.somebody_there_s)
                unhurried_s = max(unhurried_s, active_s) if status.turn.queue else now_s
                ends_s = min(
                    active_s + ABANDONED_AFTER_S, unhurried_s + ABANDONED_WITH_QUEUE_AFTER_S
                )
                if (left_s := math.ceil(ends_s - now_s)) <= 0:
                    self._abandon()
                    return None
                publisher.update(idle_left_s=left_s if left_s <= _IDLE_WARNING_S else None)
                session.loop.tick()
        finally:
            publisher.update(idle_left_s=None)

    def _abandon(self) -> None:
        self._end_game()
        self._publisher.tell(
            EventName.ABANDONED, "The visitor's game is over. Back to playing alone."
        )

    def _end_game(self) -> None:
        self._needs_button = self.visitor_has_the_board and not self._resumes_unasked
        self._end_turn()
        self.start_over()

    def _end_turn(self) -> None:
        if self.visitor_has_the_board and not self._needs_button:
            self.visitor_has_the_board = False
            self._session.recovery.count_down_first()
        self._visitors_turn = False

    def _wait_for_button(self) -> None:
        commands = self._session.commands
        self._publisher.enter(Phase.HOLDING, "abandoned")
        self._session.loop.wait_until(
            lambda: (
                commands.pressed(VisitorButton.DONE, OperatorButton.START)
                or bool(commands.next_game)
            )
        )
        self._needs_button = False
        self._end_turn()
