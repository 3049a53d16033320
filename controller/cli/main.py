"""The entry point, and the list of commands.

Commands import NumPy, OpenCV and the web stack only when they run, so `hanoi solve` starts at once.
"""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from controller.cli.calibrate import arm, auto, guided, lens, pegs, toy, vision
from controller.cli.calibrate import check as calibrate_check
from controller.cli.exhibition import autostart, backup, doctor, report, show
from controller.cli.exits import ExplainingGroup, treat_termination_as_interrupt
from controller.cli.play import follow, plan, run, safety, see, simulate
from controller.cli.puzzle import check, hint, solve
from controller.cli.setup import firmware, kit, rig, rig_history
from controller.cli.station_options import spread_options
from controller.vision.capture.quiet import prepare_opencv

app = typer.Typer(
    cls=ExplainingGroup,
    help="A robot arm plays the Tower of Hanoi, and a camera checks every move.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
rig_app = typer.Typer(help="Make and check rig files.", no_args_is_help=True)
calibrate_app = typer.Typer()
calibrate_app.callback(invoke_without_command=True)(spread_options(guided.calibrate))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from controller.version import version

        print(f"hanoi-arm {version()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Declares the options that come before a command."""


def _offer(group: typer.Typer, *commands: Callable[..., None], panel: str | None = None) -> None:
    for command in commands:
        group.command(rich_help_panel=panel)(spread_options(command))


_offer(
    app,
    show.demo,
    show.show,
    run.run,
    plan.plan,
    see.see,
    follow.follow,
    simulate.sim,
    panel="Playing",
)
_offer(app, safety.park, safety.release, safety.stop, panel="Safety")
_offer(
    app, doctor.doctor, report.report, show.pin, autostart.autostart, panel="Running an exhibition"
)
_offer(app, backup.backup, backup.restore, panel="Running an exhibition")
_offer(app, solve.solve, check.check, hint.hint, panel="The puzzle alone")
_offer(app, kit.kit, firmware.firmware, panel="Setting up")
_offer(rig_app, rig.new, rig.check)
rig_app.command("list")(rig_history.list_rigs)
_offer(rig_app, rig_history.compare, rig_history.restore)
_offer(
    calibrate_app,
    toy.toy,
    arm.arm,
    pegs.pegs,
    vision.vision,
    lens.lens,
    auto.auto,
    calibrate_check.check,
)
app.add_typer(rig_app, name="rig", rich_help_panel="Setting up")
app.add_typer(calibrate_app, name="calibrate", rich_help_panel="Setting up")


def main() -> None:
    # Our matrices are tiny, and a pool of spinning threads would only take time from the arm's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    sys.setswitchinterval(0.001)  # Each system call in a tick may wait this long for a busy thread.
    prepare_opencv()
    treat_termination_as_interrupt()
    app(prog_name="hanoi")
