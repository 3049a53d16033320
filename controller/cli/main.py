"""The entry point, and the list of commands.

Only the command that is run is loaded, and it imports NumPy, OpenCV and the web stack only once its
options have been read. So `hanoi stop`, `hanoi solve` and `--help` all start at once.
"""

import os
import sys
from typing import Annotated, Any

import typer

from controller.cli.exits import ExplainingGroup, treat_termination_as_interrupt
from controller.cli.loading import LazyCommands
from controller.vision.capture.quiet import prepare_opencv

_COMMANDS = LazyCommands(
    {
        "Playing": {
            "demo": "exhibition.show",
            "show": "exhibition.show",
            "run": "play.run",
            "plan": "play.plan",
            "see": "play.see",
            "follow": "play.follow",
            "sim": "play.simulate",
        },
        "Safety": {"park": "play.safety", "release": "play.safety", "stop": "play.safety"},
        "Running an exhibition": {
            "doctor": "exhibition.doctor",
            "report": "exhibition.report",
            "pin": "exhibition.show",
            "autostart": "exhibition.autostart",
            "backup": "exhibition.backup",
            "restore": "exhibition.backup",
        },
        "The puzzle alone": {
            "solve": "puzzle.solve",
            "check": "puzzle.check",
            "hint": "puzzle.hint",
        },
        "Setting up": {
            "kit": "setup.kit",
            "firmware": "setup.firmware",
            "rig": "groups",
            "calibrate": "groups",
        },
    }
)


class _Hanoi(ExplainingGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _COMMANDS
        super().__init__(**settings)


app = typer.Typer(
    cls=_Hanoi, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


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
    """A robot arm plays the Tower of Hanoi, and a camera checks every move."""


def main() -> None:
    """Runs the `hanoi` command."""
    # Our matrices are tiny, and a pool of spinning threads would only take time from the arm's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    sys.setswitchinterval(0.001)  # Each system call in a tick may wait this long for a busy thread.
    prepare_opencv()
    treat_termination_as_interrupt()
    app(prog_name="hanoi")
