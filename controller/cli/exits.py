"""How a command ends: an error becomes one message and an exit status, with no traceback."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from calibration.errors import RigError
from controller.errors import HOLDING_ADVICE, DeviceError, InputError, PersonNeededError
from firmware_protocol.errors import LinkError

EXIT_STATUS: dict[type[BaseException], int] = {
    InputError: 2,
    RigError: 2,
    PersonNeededError: 3,
    DeviceError: 4,
    LinkError: 4,
    KeyboardInterrupt: 130,
}


class ExplainingGroup(TyperGroup):
    """A group of commands that turns each expected error into a message and an exit status."""

    def invoke(self, ctx: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # A legacy code page must not turn a degree sign or a file's name into a crash.
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        try:
            with _logging_errors():
                result = super().invoke(ctx)
            sys.stdout.flush()
        except tuple(EXIT_STATUS) as error:
            message = "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)
            print(f"hanoi: {message}", *_advice(error), sep="\n", file=sys.stderr)
            status = next(status for kind, status in EXIT_STATUS.items() if isinstance(error, kind))
            raise typer.Exit(status) from None
        except OSError as error:
            if error.filename:
                cause = f"{error.filename!s:.200}: {error.strerror}"
                print(f"hanoi: Cannot use {cause}. Name another file or folder.", file=sys.stderr)
                raise typer.Exit(EXIT_STATUS[InputError]) from None
            if not _is_closed_pipe(error):
                raise
            # Python flushes standard output once more as it exits; give that somewhere to go.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(0) from None
        return result


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns any failure to write this file or folder into an error that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


@contextmanager
def _logging_errors() -> Iterator[None]:
    """Logs a failure for a later bug report. A typing slip or a simulation leaves no trace."""
    try:
        yield
    except Exception as error:
        is_expected = isinstance(error, InputError | BrokenPipeError | typer.Exit | typer.Abort)
        if not (is_expected or _is_simulated() or hasattr(error, "exit_code")):
            from controller.journal.command_log import log_error

            log_error(error)
        raise


def _advice(error: BaseException) -> list[str]:
    """Gives an error's notes. A simulated arm ends with the command, so none is left to park."""
    notes = getattr(error, "__notes__", ())
    return [note for note in notes if not (note == HOLDING_ADVICE and _is_simulated())]


def _is_simulated() -> bool:
    return sys.argv[1:2] in (["sim"], ["demo"]) or any(
        word.split("=")[0] == "--sim" for word in sys.argv
    )


def treat_termination_as_interrupt() -> None:
    """Makes a request to end the program stop the arm as Ctrl-C does.

    The servos have no watchdog of their own.
    """
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows
