"""`hanoi run`."""

import json
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from controller.cli.console import console
from controller.cli.exhibition.report import JournalOption
from controller.cli.play.listed_moves import with_list
from controller.cli.puzzle_options import JsonOption, RulesOption
from controller.cli.station_options import StationOptions
from controller.cli.terminal import keyboard
from controller.motion.pace import Pace
from controller.puzzle import Rules, parse_peg
from controller.puzzle.position import MAX_PEGS

PaceOption = Annotated[Pace, typer.Option(case_sensitive=False, help="How fast the arm moves.")]
ToOption = Annotated[
    str, typer.Option("--to", metavar="PEG", help="The peg on which the tower must end.")
]


def run(
    options: StationOptions,
    to: ToOption = "C",
    rules: RulesOption = Rules.CLASSIC,
    games: Annotated[
        int,
        typer.Option(
            min=1,
            metavar="N",
            help="How many games to play. Each takes the tower on to the next peg.",
        ),
    ] = 1,
    pace: PaceOption = Pace.GENTLE,
    wait: Annotated[
        bool,
        typer.Option("--wait", help="When the arm needs help, wait for it instead of ending."),
    ] = False,
    moves: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Play the moves in this file. Give - to read standard input."
        ),
    ] = None,
    film: Annotated[
        Path | None,
        typer.Option("--record", metavar="FILE", help="Film the game, as a .gif or an .mp4."),
    ] = None,
    as_json: JsonOption = False,
    journal: JournalOption = None,
) -> None:
    """Play a game from the position that the camera sees, checking every move."""
    options.check()
    goal_peg = parse_peg(to, MAX_PEGS)

    from rich.live import Live

    from controller.cli.terminal.live_view import LiveView
    from controller.cli.terminal.printer import printing_aside
    from controller.control.loop import PositionLostError
    from controller.film.filming import check_film_name, filming
    from controller.show.commands import OperatorButton
    from controller.show.events import Event, EventName
    from controller.show.game import Programme
    from controller.show.move_list import ListRun
    from controller.show.status import Phase
    from controller.station.build_show import ready_show
    from controller.station.journalling import journalled
    from controller.station.keep_awake import kept_awake

    check_film_name(film)
    options, text = with_list(options, moves, goal_peg, rules, games)
    heading = f"Simulated {options.sim}, seed {options.seed}" if options.sim else "Tower of Hanoi"
    view = LiveView(console(), heading, "Esc or space stops the arm." * keyboard.has_keyboard())
    waits = wait or options.attendant
    programme = Programme(goal_peg, rules, games, waits, keyboard.has_keyboard())
    summaries: list[Event] = []

    def write(event: Event) -> None:
        # Unless the show waits, its request for help comes as the error that it ends with.
        if event.name != EventName.HELP or programme.wait_for_help:
            view.hear(event)
        if as_json and not event.is_routine:
            print(json.dumps(event.as_json()), flush=True)

    def hear(event: Event) -> None:
        if event.name == EventName.SUMMARY:
            summaries.append(event)
        if not event.is_routine or event.details.get("phase") is Phase.COUNTDOWN:
            print_soon(partial(write, replace(event, frame=None)))

    live = Live(view, console=console(), redirect_stdout=False)
    try:
        # The terminal comes first and goes last, so the arm is never left waiting for it.
        with (
            options.station() as station,
            live if console().is_terminal else nullcontext(),
            printing_aside() as print_soon,
            journalled(station, journal, hear) as record,
        ):
            show = ready_show(station, programme, pace, record)
            game = show if text is None else ListRun(show, text, goal_peg, rules)
            with (
                filming(film, show.session, station.controls) if film else nullcontext(),
                kept_awake(station, record, screen=False),
                keyboard.as_stop_button(station.stop, lambda: show.send(OperatorButton.GO_AHEAD)),
            ):
                game.play()
    except PositionLostError as error:
        otherwise = "add --attendant" if options.sim else "use `hanoi show`"
        error.add_note(f"That needs a go-ahead. Run this at a terminal, or {otherwise}.")
        raise
    finally:
        if summaries and not as_json:
            print(summaries[0].message)
    if isinstance(game, ListRun) and game.verdict and not as_json:
        print(game.verdict.text)
    if not summaries[0].details.get("sound", True):
        console().print("hanoi: The simulator failed this run. `--truth FILE` records what it saw.")
        raise typer.Exit(1)
