"""`hanoi autostart`."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from controller.cli.exits import writing
from controller.cli.station_options import RigOption
from controller.errors import InputError

_UNIT_NAME = "hanoi-arm.service"
_MARK = "# Written by `hanoi autostart`."
_UNIT = """\
{mark} Keep changes of your own in `systemctl --user edit hanoi-arm`.
[Unit]
Description=Tower of Hanoi exhibit
StartLimitIntervalSec=0

[Service]
Environment={home}
ExecStart={command}
Restart=always
RestartSec=10
# On being told to end, it finishes its move and parks.
TimeoutStopSec=60
SuccessExitStatus=130

[Install]
WantedBy=default.target
"""


def autostart(
    rig: RigOption = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="The address of the page, as for `hanoi show`."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the unit to this file instead of your systemd folder."
        ),
    ] = None,
) -> None:
    """Start the exhibition by itself whenever this computer is switched on.

    This writes a systemd unit for `hanoi show`, and prints the commands that enable it.

    To end a show that started by itself, run `systemctl --user stop hanoi-arm`.
    """
    from calibration.files import home_folder
    from calibration.rig.file import RigFile
    from controller.web.serving import Address

    # A mistake is refused now, and not at a boot that nobody watches.
    command = [_program(), "show", "--no-browser"]
    if rig:
        command += ["--rig", str(RigFile.load(rig).path.absolute())]
    if listen:
        Address.parse(listen)
        command += ["--listen", listen]
    if sys.platform != "linux" and not out:
        raise InputError(
            "There is no systemd here. Follow docs/exhibiting/autostart.md to have this run at log-in: "
            + " ".join(f'"{word}"' if " " in word else word for word in command)
        )
    own_units = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    path = out or own_units / _UNIT_NAME
    _write(path, unit_text(command, home_folder().absolute()))
    unit = shlex.quote(str(path.absolute())) if out else "hanoi-arm"
    print(
        f"Wrote {path}. The arm will start playing by itself, so put its barrier up, then run:",
        "  systemctl --user daemon-reload",
        f"  systemctl --user enable --now {unit}",
        '  sudo loginctl enable-linger "$USER"    # So that it starts with nobody logged in.',
        sep="\n",
    )


def unit_text(command: Sequence[str], home: Path) -> str:
    """Gives the systemd unit that runs this command with this data folder."""
    if any(letter in "\"'\\$" or letter < " " for letter in command[0]):
        # systemd takes no such program's name, however it is escaped.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    words = " ".join(_quoted(word.replace("$", "$$")) for word in command)
    return _UNIT.format(mark=_MARK, home=_quoted(f"HANOI_HOME={home}"), command=words)


def _quoted(text: str) -> str:
    """Quotes a text as one word, in which systemd sees no specifier, no quote and no new line."""
    escaped = "".join(
        letter
        if letter.isprintable() and letter not in '"\\'
        else "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))
        for letter in text.replace("%", "%%")
    )
    return f'"{escaped}"'


def _program() -> str:
    """Finds this environment's `hanoi` by its full path, since a service does not have our PATH."""
    program = shutil.which("hanoi", path=sysconfig.get_path("scripts")) or shutil.which("hanoi")
    if not program:
        raise InputError("The `hanoi` program cannot be found. Install it with `pip install .`.")
    return str(Path(program).absolute())


def _write(path: Path, text: str) -> None:
    if path.suffix != ".service":
        raise InputError(f"--out cannot be {path}. Name a file ending in .service.")
    with writing(path):
        if path.exists() and not path.read_bytes().startswith(_MARK.encode()):
            raise InputError(
                f"{path} was not written by `hanoi autostart`. Move it away, or name another --out."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
