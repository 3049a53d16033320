"""`hanoi doctor`."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.errors import RigError
from controller.cli.exits import EXIT_STATUS
from controller.cli.puzzle_options import JsonOption
from controller.cli.station_options import StationOptions
from controller.cli.terminal import keyboard
from controller.puzzle.wording import counted

if TYPE_CHECKING:
    from controller.doctor.checks import Check

_WORST_FIRST = (2, 4, 3)
"""Exit statuses. A bad rig explains a missing device, and that explains an unread board."""
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


def doctor(
    options: StationOptions,
    connect: Annotated[
        bool,
        typer.Option(
            "--connect",
            help="Also check an arm that restarts when it is connected. It may sink, so support "
            "it.",
        ),
    ] = False,
    move: Annotated[
        bool,
        typer.Option(
            "--move",
            help="Also switch the arm on and move it to its rest pose. This includes --connect.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check everything that a show needs, and say how to fix what fails.

    Nothing moves unless you add --move.
    """
    options.check()

    from controller.doctor.checks import Check, CheckResult

    found = []
    for check in _examined(options, connect, move):
        found.append(check)
        _show(check, as_json)
    failed, warned, skipped = (
        [check for check in found if check.verdict is verdict]
        for verdict in (CheckResult.FAIL, CheckResult.WARN, CheckResult.SKIPPED)
    )
    if failed:
        last = Check("all", CheckResult.FAIL, f"Not ready: {counted(len(failed), 'check')} failed.")
    elif any(check.name == "arm" for check in skipped):
        last = Check("all", CheckResult.WARN, "Nothing failed, but the arm was not checked.")
    elif warned:
        last = Check("all", CheckResult.WARN, f"Ready, with {counted(len(warned), 'warning')}.")
    else:
        last = Check.passed("all", "Ready.")
    print(json.dumps(last.as_json()) if as_json else f"\n{last.message}")
    if failed:
        raise typer.Exit(min(map(_exit_status, failed), key=_WORST_FIRST.index))


def _examined(options: StationOptions, connect: bool, move: bool) -> Iterator["Check"]:
    from controller.doctor.arm_checks import Permissions
    from controller.doctor.examine import examine, examine_without_rig

    try:
        rig_file = None if options.sim else options.rig_file()
    except RigError as error:
        yield from examine_without_rig(error)
        return

    def ask(what_will_happen: str) -> bool:
        if options.sim:
            return True
        is_attended = sys.stdin.isatty() and sys.stderr.isatty()
        return is_attended and typer.confirm(f"{what_will_happen} Go ahead?", err=True)

    with options.station(rig_file) as station:
        allowed = Permissions(
            connect or move, move, ask, lambda: keyboard.as_stop_button(station.stop)
        )
        yield from examine(station, allowed)


def _show(check: "Check", as_json: bool) -> None:
    if as_json:
        print(json.dumps(check.as_json()), flush=True)
        return
    verdict = typer.style(f"{check.verdict.upper():7}", fg=_COLOURS.get(check.verdict))
    lines = [*check.message.splitlines(), *[f"Fix: {check.fix_in_terminal}"] * bool(check.fix)]
    typer.echo(f"{verdict}  {check.name:7}  " + f"\n{'':18}".join(lines))


def _exit_status(check: "Check") -> int:
    return next(status for kind, status in EXIT_STATUS.items() if issubclass(check.kind, kind))
