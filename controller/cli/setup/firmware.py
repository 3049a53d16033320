"""`hanoi firmware`."""

from pathlib import Path
from typing import Annotated

import typer

from controller.cli.exits import writing
from controller.errors import InputError
from firmware_protocol import sketch


def firmware(
    folder: Annotated[
        Path,
        typer.Argument(
            help="The folder in which to put the sketch, such as your Arduino sketchbook."
        ),
    ] = Path(),
) -> None:
    """Write out the Arduino sketch for a Braccio, an EEZYbotARM, an AL5D or another servo arm."""
    target = folder.expanduser()
    if target.resolve().name != sketch.NAME:
        target /= sketch.NAME
    files = {target / name: data for name, data in sketch.files().items()}
    with writing(target):
        if changed := [
            p.name for p, data in files.items() if p.exists() and p.read_bytes() != data
        ]:
            raise InputError(
                f"{target} already holds a different {', '.join(sorted(changed))}, from another "
                "version or edited. Move that folder away, or name another place."
            )
        target.mkdir(parents=True, exist_ok=True)
        for path, data in files.items():
            path.write_bytes(data)
    print(f"Open {target / sketch.NAME}.ino in the Arduino IDE, choose your board, and upload it.")
    print(
        "Next: `hanoi rig new --arm braccio` (or eezybot, al5d, pca9685), then `hanoi calibrate`."
    )
