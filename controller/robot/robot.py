"""Lets a script move the arm and look at the board."""

import atexit
import operator
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import Self, SupportsIndex

from calibration.files import default_rig_path
from calibration.rig.file import RigFile
from calibration.rig.models import MODELS
from controller.errors import InputError
from controller.motion.pace import Pace
from controller.puzzle import (
    Move,
    PuzzleError,
    Rules,
    State,
    apply_move,
    format_state,
    parse_peg,
    parse_state,
)
from controller.robot.control_thread import ControlThread
from controller.robot.drawing import board_as_svg
from controller.show.move_list import MoveFollower
from controller.show.scorecard import Scorecard, disks_in
from controller.show.session import Session
from controller.station.real import real_station
from controller.vision.capture.quiet import prepare_opencv

_USUAL_DISKS = 3


class Robot:
    """Drives an arm and its camera. Get one from `Robot.simulated` or `Robot.open`.

    A peg is a letter, or an index with A as 0. Use the robot in a `with` block, which parks and
    releases the arm at its end. Ctrl-C stops the arm where it is instead.
    """

    url: str | None = None
    """The address of the page, if one was asked for."""

    def __init__(self, control: ControlThread) -> None:
        self._control = control
        self._page = ExitStack()
        self._card: Scorecard | None = None
        atexit.register(self.close)

    @classmethod
    def simulated(
        cls,
        arm: str = "so101",
        *,
        disks: int | None = None,
        pegs: int | None = None,
        start: str = "A",
        seed: int = 0,
        speed: float | None = None,
        pace: str = "gentle",
        faults: Iterable[str] = (),
        page: bool = False,
    ) -> Self:
        """Sets up a simulated arm, with three disks on peg A unless told otherwise.

        `speed` is simulated seconds for each real one. If it is absent the simulator runs as fast
        as it can, or in real time when `page` shows it in a browser. `faults` are written as for
        `--fault`, and a simulated person puts right whatever the arm cannot.
        """
        from controller.simulation.scenario import Scenario, parse_fault, parse_speed, setup_for
        from controller.simulation.station import simulated_station

        arms = [name for name, model in MODELS.items() if model.simulated]
        if arm not in arms:
            raise InputError(f"There is no simulated arm {arm!r}. Choose from {', '.join(arms)}.")
        if disks is None and start.strip().isalpha():
            disks = _USUAL_DISKS
        position, chosen_pace = parse_state(start, disks=disks, pegs=pegs), _pace(pace)
        scenario = Scenario(
            setup_for(seed, "kit", position, arm),
            position,
            speed=(1.0 if page else None) if speed is None else parse_speed(str(speed)),
            faults=[
                parse_fault(fault) for fault in ([faults] if isinstance(faults, str) else faults)
            ],
            attendant=True,
        )
        station = simulated_station(scenario)
        time_passes = scenario.speed is not None
        robot = cls(ControlThread(station, chosen_pace, wait=True, time_passes=time_passes))
        if page:
            from controller.robot.page import shown_on_page

            robot.url = robot._page.enter_context(shown_on_page(robot._control))
        return robot._after_first_look()

    @classmethod
    def open(
        cls,
        rig: str | PathLike[str] | None = None,
        *,
        pace: str = "gentle",
        wait: bool = False,
        go_ahead: Callable[[str], object] | None = None,
    ) -> Self:
        """Connects to the real arm of a rig file, or of the saved rig. The arm parks to look.

        When the board needs a person, a call raises `PersonNeededError`, or with `wait` it waits
        until the board has been put right. An arm that must home or power up does so only once
        `go_ahead`, such as `input`, has been given the question and has returned anything but False.
        """
        chosen_pace = _pace(pace)
        prepare_opencv()
        station = real_station(RigFile.load(Path(rig) if rig else default_rig_path()))
        control = ControlThread(station, chosen_pace, wait=wait, go_ahead=go_ahead)
        return cls(control)._after_first_look()

    def look(self) -> State:
        """Gives the position that the camera sees now."""
        seen: list[State] = []

        def look_afresh(session: Session, state: State) -> bool:
            seen.append(state)
            if len(seen) == 1:
                session.player.forget_position()
            return len(seen) > 1

        self._control.carry_out(look_afresh)
        return seen[-1]

    def move(self, source: str | SupportsIndex, target: str | SupportsIndex) -> None:
        """Moves the top disk of one peg to another, and returns once the camera has verified it.

        An illegal move raises `PuzzleError`, and moves nothing. If the board is disturbed during
        the move, the arm puts it back, so that the script's next move is still right.
        """
        follower: MoveFollower | None = None

        def make_move(session: Session, state: State) -> bool:
            nonlocal follower
            if follower is None:
                start, end = _peg(source, state), _peg(target, state)
                move = Move(state[start][-1] if state[start] else 0, start, end)
                apply_move(state, move)
                follower = MoveFollower(session, state, [move])
            next_move = follower.next_move(state)
            self._show_score(session, follower.state)
            if next_move:
                session.player.make(next_move)
            return next_move is None

        self._control.carry_out(make_move)

    def solve(self, to: str | SupportsIndex = "C") -> None:
        """Takes every disk to that peg by the shortest way from wherever they are."""
        card: Scorecard | None = None
        self._card = None

        def play(session: Session, state: State) -> bool:
            nonlocal card
            card = card or session.open_game(state, _peg(to, state), Rules.CLASSIC)
            card = session.keep_score(card, state)
            if card.plan:
                session.player.make(card.plan[0])
            else:
                session.close_game(card)
            return not card.plan

        self._control.carry_out(play)

    def close(self) -> None:
        """Parks the arm, releases it and disconnects. A second call does nothing."""
        atexit.unregister(self.close)
        with self._page:
            self._control.park_and_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._control.hold_and_close(error)
        self.close()

    def __repr__(self) -> str:
        state = self._control.session.publisher.status.state
        return f"<Robot, last seen at {format_state(state)}>" if state else "<Robot>"

    def _repr_svg_(self) -> str | None:
        """Shows the board, as it was last seen, in a notebook."""
        state = self._control.session.publisher.status.state
        return board_as_svg(state) if state else None

    def _show_score(self, session: Session, state: State) -> None:
        """Counts the script's moves for the page, as a game that ends on the last peg."""
        if self._card is None or disks_in(self._card.state) != disks_in(state):
            number = session.publisher.tally.games + 1
            self._card = Scorecard(number, state, len(state) - 1, Rules.CLASSIC)
        self._card.see(state)
        session.publisher.update(game=self._card.game)

    def _after_first_look(self) -> Self:
        try:
            self._control.carry_out(lambda session, state: True)
        except BaseException:
            self.close()
            raise
        return self


def _pace(name: str) -> Pace:
    if name not in list(Pace):
        raise InputError(f"There is no pace {name!r}. Choose from {', '.join(Pace)}.")
    return Pace(name)


def _peg(peg: object, state: State) -> int:
    if isinstance(peg, str):
        return parse_peg(peg, len(state))
    if isinstance(peg, bool) or not isinstance(peg, SupportsIndex):
        raise PuzzleError(
            f"{peg!r:.60} is not a peg. Give a letter such as 'A', or an index from 0."
        )
    if not 0 <= (index := operator.index(peg)) < len(state):
        raise PuzzleError(
            f"There is no peg {index}: as indexes, the pegs are 0 to {len(state) - 1}."
        )
    return index
