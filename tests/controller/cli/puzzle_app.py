"""Runs the puzzle's commands without starting a process."""

import typer
from typer.testing import CliRunner

from controller.cli.puzzle.check import check
from controller.cli.puzzle.hint import hint
from controller.cli.puzzle.solve import solve

app = typer.Typer()
for command in (solve, check, hint):
    app.command()(command)


def hanoi(line, *more, stdin=None):
    """An `InputError` is raised, since turning it into an exit status is the entry point's job."""
    return CliRunner().invoke(app, [*line.split(), *map(str, more)], stdin, catch_exceptions=False)
