"""Makes moves that the camera verifies, and gets back to a legal position when it does not."""

from collections import deque
from dataclasses import dataclass
from statistics import median
from typing import Any

from calibration.messages import Message
from controller.control.board_reader import BoardReader, Sight
from controller.control.mover import Handling, Mover, Onward
from controller.motion.tabletop import NoGripError
from controller.puzzle import Move, State, peg_name
from controller.puzzle.position import moved, moves_between
from controller.show import remedies
from controller.show.events import EventName
from controller.show.observer import Observer
from controller.show.publisher import Publisher
from controller.show.recovery import Recovery
from controller.show.remedies import MOST_RETRIES, DoWithout, Fetch, SetDown, Unstack, WaitForLight
from controller.show.retrieval import Retrieval
from controller.show.status import Help
from controller.vision.reading import Reason

_MOST_REMEDIES = 6
"""How many remedies the arm may try without reaching a legal position."""
_PROMPTLY_S = 4.0
"""A disk that slipped, and is seen in its place any later, may have been put there by hand."""
_FAILURES = {
    Handling.PLACED: "unmoved",
    Handling.NOT_GRIPPED: "not-gripped",
    Handling.LOST: "lost",
    Handling.SLIPPED: "lost",
    Handling.PUT_BACK: "put-back",
}


def move_details(move: Move) -> dict[str, Any]:
    """Gives a move as events report it."""
    return {"disk": move.disk, "from": peg_name(move.source), "to": peg_name(move.target)}


@dataclass
class _Attempt:
    """A move whose outcome the camera has yet to see."""

    before: State
    move: Move
    started_s: float
    interruptions: int
    """The show's count of interruptions when the arm was last known to be moving this disk."""
    handling: Handling = Handling.CUT_SHORT
    ended_s: float = 0.0
    reached_target: bool = False
    was_fetched: bool = False
    """The disk came loose and the arm went after it, so wherever it ends, this was no move."""


class Player:
    """Makes one move at a time, and claims it only if the arm made it and the camera saw it."""

    def __init__(
        self,
        mover: Mover,
        reader: BoardReader,
        observer: Observer,
        recovery: Recovery,
        publisher: Publisher,
        retrieval: Retrieval | None = None,
    ) -> None:
        self._retrieval = retrieval
        self._mover = mover
        self._reader = reader
        self._clock = reader.loop.clock
        self._observer = observer
        self._recovery = recovery
        self._publisher = publisher
        self._verified: State | None = None
        """The position, if nothing can have changed it since it was seen."""
        self._arm_is_clear = False
        """The gripper holds nothing and is above the tips, so that a glance is worth taking."""
        self._attempt: _Attempt | None = None
        self._recent: list[State] = []
        """The stacks as they were last seen, and as the arm has since meant to leave them."""
        self._failed: list[tuple[State, Move]] = []
        self._remedies = 0
        self._moves_s: deque[float] = deque(maxlen=31)
        self.own_moves: list[Move] = []
        """The moves verified since the caller last cleared this. Any other change was somebody else's."""

    def forget_position(self) -> None:
        """Makes the show look again before the next grip, because something may have changed."""
        self._verified = None

    def position(self) -> State | None:
        """Gives the verified position. None means that something was put right first, so call it again."""
        if self._verified is None:
            attempt, last = self._attempt, self._publisher.status.state
            expected = moved(attempt.before, attempt.move) if attempt else last
            was_clear, self._arm_is_clear = self._arm_is_clear, False
            sight = self._observer.look(expected if was_clear else None)
            if sight is None:
                self._forget_attempt()
            elif corrected := self._read_again(sight):
                self._put_right(corrected)
            elif (state := sight.reading.state) is None:
                self._put_right(sight)
            else:
                self._arm_is_clear = True
                self._settle(sight, state)
        return self._verified

    def make(self, move: Move, then: Move | None = None) -> None:
        """Makes a move from the verified position, and looks at the board however it went.

        `then` is the move that is likely to follow. The arm may set off for it during the look.
        """
        self._recovery.pause_if_due()
        before, self._verified, self._arm_is_clear = self._verified, None, False
        assert before is not None, "no grip on an unverified board"
        self._recovery.enter_playing()
        self._publisher.update(move=move)
        attempt = self._attempt = _Attempt(
            before, move, self._clock.now_s(), self._recovery.interruptions
        )
        expected, sight = moved(before, move), None
        self._recent = [expected, before]

        def look_early() -> None:
            nonlocal sight
            attempt.handling = Handling.PLACED
            sight = self._observer.glance_at(expected)

        onward = Onward(then, look_early) if then and self._observer.takes_glances else None
        attempt.handling = self._mover.make(before, move, onward)
        attempt.ended_s = self._clock.now_s()
        attempt.reached_target = attempt.handling is Handling.PLACED
        self._arm_is_clear = attempt.handling is not Handling.CUT_SHORT
        if sight:
            self._settle(sight, expected)
        else:
            self.position()

    def ask(
        self, request: Help, sight: Sight | None = None, move: Move | None = None, **details: Any
    ) -> None:
        """Asks a person for help. `move` is the arm's own move that led to the trouble, if any."""
        self._verified = None
        during = {"during": move_details(move)} if move else {}
        self._forget_attempt()
        self._failed.clear()
        self._start_afresh()
        self._observer.get_help(request, sight or self._reader.glance(), **during, **details)

    def _start_afresh(self) -> None:
        self._remedies = 0
        if self._retrieval:
            self._retrieval.start_afresh()

    def _read_again(self, sight: Sight) -> Sight | None:
        """Gives a better reading than the reader's, if what has just happened explains the picture."""
        return self._read_with_loose_disk(sight) or self._read_with_covered_disk(sight)

    def _read_with_loose_disk(self, sight: Sight) -> Sight | None:
        """Gives a better reading, if the last move went wrong and its disk has misled the reader."""
        attempt, state = self._attempt, sight.reading.state
        if not (attempt and self._retrieval) or (state is None and self._mover.holds_disk):
            return None
        if attempt.handling is Handling.PLACED and state == moved(attempt.before, attempt.move):
            return None
        return self._retrieval.survey.read_with_loose_disk(sight, attempt.before, attempt.move.disk)

    def _read_with_covered_disk(self, sight: Sight) -> Sight | None:
        """Gives a better reading, if the reader is unsure because a disk lies under a larger one."""
        if (
            sight.reading.certain
            or self._mover.holds_disk
            or not (self._retrieval and self._recent)
        ):
            return None
        return self._retrieval.survey.read_with_covered_disk(sight, self._recent)

    def _forget_attempt(self) -> None:
        """Gives up verifying the last move, since from here on a person may move its disk."""
        if self._attempt:
            self._publisher.tally.moves += self._attempt.handling is Handling.PLACED
        self._attempt = None
        self._publisher.update(move=None)

    def _settle(self, sight: Sight, state: State) -> None:
        """Accepts a legal position, and reports the last move as verified or as failed."""
        if self._attempt and self._attempt.was_fetched:
            self._forget_attempt()
        attempt, self._attempt = self._attempt, None
        self._start_afresh()
        self._verified = self._publisher.tally.state = state
        self._recent = [state]
        self._publisher.update(state=state, move=None)
        if attempt is None:
            return
        move = attempt.move
        as_planned = state == moved(attempt.before, move)
        is_prompt = self._clock.now_s() - attempt.ended_s < _PROMPTLY_S
        slipped_into_place = as_planned and is_prompt and attempt.handling is Handling.SLIPPED
        # Two disks at once is no move of this game, though each may have ended on the target.
        carried = [m for m in moves_between(attempt.before, state) if m[1:] == move[1:]]
        # After any interruption, it may have been a person who put the disk there.
        was_watched = attempt.interruptions == self._recovery.interruptions
        if was_watched and (slipped_into_place or (attempt.reached_target and carried == [move])):
            if as_planned and not self._reader.written_off:
                self._reader.learn_from(sight, state)
            self._report_verified(attempt, state)
        elif attempt.handling is not Handling.CUT_SHORT:
            self._publisher.tally.moves += attempt.handling is Handling.PLACED
            if state == attempt.before:
                self._report_failed(attempt, _FAILURES[attempt.handling], sight)

    def _report_verified(self, attempt: _Attempt, state: State) -> None:
        publisher, move = self._publisher, attempt.move
        attempts = 1 + self._failed.count((attempt.before, move))
        self._failed.clear()
        self._recovery.all_is_well()
        self.own_moves.append(move)
        self._moves_s.append(took_s := self._clock.now_s() - attempt.started_s)
        publisher.tally.moves += 1
        publisher.tally.verified += 1
        publisher.update(seconds_per_move=median(self._moves_s))
        publisher.tell(
            EventName.MOVE,
            f"Disk {move.disk} from {peg_name(move.source)} to {peg_name(move.target)}.",
            **move_details(move),
            state=state,
            attempts=attempts,
            seconds=round(took_s, 2),
        )

    def _report_failed(self, attempt: _Attempt, cause: str, sight: Sight) -> None:
        failure = (attempt.before, attempt.move)
        self._failed = [failure] * (1 + self._failed.count(failure))
        if len(self._failed) > MOST_RETRIES:
            self.ask(remedies.about_a_stuck_disk(*failure), sight, attempt.move)
            return
        self._publisher.tell(
            EventName.RETRY,
            Message("Disk {disk} did not move. Trying again.", disk=attempt.move.disk),
            sight.frame,
            **move_details(attempt.move),
            attempt=len(self._failed),
            cause=cause,
        )

    def _put_right(self, sight: Sight) -> None:
        """Chooses a remedy for a board that shows no legal position, and applies it."""
        mover, publisher, attempt = self._mover, self._publisher, self._attempt
        reading, move = sight.reading, attempt.move if attempt else None
        if (reading.unless_hidden or reading).reason is Reason.MISSING_DISK:
            self._reader.loop.energize()  # Only an arm that is being driven can feel what it holds.
        earlier, written_off = publisher.status.state, self._reader.written_off
        remedy = remedies.remedy(reading, move, earlier, mover.holds_disk, written_off)
        if self._remedies >= _MOST_REMEDIES:
            remedy = remedies.what_to_ask(reading, move, mover.holds_disk)
        try:
            self._apply(remedy, sight)
        except NoGripError as error:
            request = remedies.what_to_ask(reading, move, mover.holds_disk)
            self._give_up(remedies.because_of(error.hindrance, request), sight, why=error.hindrance)

    def _apply(self, remedy: remedies.Remedy, sight: Sight) -> None:
        mover, publisher, attempt = self._mover, self._publisher, self._attempt
        if self._has_dealt_with_loose_disk(remedy, sight):
            return
        match remedy:
            case Fetch():
                move = attempt.move if attempt else None
                self._give_up(remedies.what_to_ask(sight.reading, move), sight)
            case DoWithout(state, _):
                self._settle(sight, state)
            case WaitForLight():
                self._observer.wait_for_light(sight)
            case SetDown(stacks, disk, peg):
                self._remedies += 1
                message = Message(
                    "Disk {disk} is still in the jaws. Putting it on {peg}.",
                    disk=disk,
                    peg=peg_name(peg),
                )
                publisher.tell(
                    EventName.SET_DOWN, message, sight.frame, disk=disk, to=peg_name(peg)
                )
                if attempt and (disk, peg) == (attempt.move.disk, attempt.move.target):
                    # The camera has just seen it off the pegs, so the rest is the arm's own work.
                    attempt.reached_target = True
                    attempt.interruptions = self._recovery.interruptions
                if mover.set_down(stacks, disk, peg) is not Handling.PLACED and attempt:
                    attempt.reached_target = False
            case Unstack(stacks, undoing):
                self._recovery.pause_if_due()
                self._remedies += 1
                message = Message(
                    "A disk lies on a smaller one. Moving disk {disk} off.", disk=undoing.disk
                )
                publisher.tell(EventName.UNSTACK, message, sight.frame, **move_details(undoing))
                self._recent = [moved(stacks, undoing), stacks]
                mover.make(stacks, undoing)
            case Help():
                self._give_up(remedy, sight)

    def _has_dealt_with_loose_disk(self, remedy: remedies.Remedy, sight: Sight) -> bool:
        """Applies a remedy that needs a loose disk to be located, and says whether it did."""
        if (retrieval := self._retrieval) is None:
            return False
        match remedy:
            case Fetch(stacks, disk):
                self._fetch(retrieval, sight, stacks, disk)
            case SetDown(stacks, disk, _) if retrieval.has_missed(sight, stacks):
                self._fetch(retrieval, sight, stacks, disk)
            case SetDown(stacks, disk, _) if retrieval.must_lay_down:
                self._remedies += 1
                retrieval.lay_down(sight, stacks, disk)
            case DoWithout(state, disks) if in_the_way := [
                disk for disk in disks if retrieval.survey.is_in_the_way(sight, state, disk)
            ]:
                self._give_up(remedies.about_a_disk_in_the_way(sight.reading, in_the_way[0]), sight)
            case _:
                return False
        return True

    def _fetch(self, retrieval: Retrieval, sight: Sight, stacks: State, disk: int) -> None:
        if self._attempt:
            self._attempt.was_fetched = True
        if (peg := retrieval.fetch(sight, stacks, disk).on_tip) is not None:
            self._mover.mark_peg_uncertain(peg)

    def _give_up(self, request: Help, sight: Sight, **details: Any) -> None:
        attempt = self._attempt
        if attempt and attempt.handling not in (Handling.CUT_SHORT, Handling.NOT_GRIPPED):
            self._mover.mark_peg_uncertain(attempt.move.target)
        self.ask(request, sight, attempt.move if attempt else None, **details)
