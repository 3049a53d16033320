"""`hanoi see`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.puzzle_options import JsonOption
from controller.cli.station_options import StationOptions
from controller.errors import InputError
from controller.puzzle import format_state

if TYPE_CHECKING:
    from controller.station.station import Station
    from controller.vision.reading import Image

_PERSON_NEEDED = 3


def see(
    options: StationOptions,
    images: Annotated[
        list[Path] | None, typer.Argument(metavar="[IMAGE]...", help="If absent, the live camera.")
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw what was read, and why, into this folder."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say what is on each peg, or why that cannot be told."""
    options.check()

    from controller.station.build_show import learned_board
    from controller.vision.annotate import annotate as annotated
    from controller.vision.capture.pictures import write_picture

    refused = False
    with options.station() as station:
        board = learned_board(station.rig_file)
        for name, image in _pictures(station, images):
            reading = board.read(image)
            refused |= reading.state is None
            if as_json:
                told = {
                    "state": reading.state,
                    "reason": reading.reason,
                    "message": reading.message,
                }
                print(json.dumps({"image": name, **told}), flush=True)
            else:
                verdict = (
                    format_state(reading.state)
                    if reading.state
                    else f"[{reading.reason}] {reading.message}"
                )
                print(f"{name}: {verdict}", flush=True)
            if annotate:
                write_picture(
                    _new_file(annotate, Path(name).stem), annotated(image, board, reading)
                )
    if refused:
        raise typer.Exit(_PERSON_NEEDED)


def _pictures(station: "Station", paths: list[Path] | None) -> Iterator[tuple[str, "Image"]]:
    from controller.station.station import fresh_frame
    from controller.vision.capture.pictures import read_picture

    if not paths:
        yield "camera", fresh_frame(station, station.connect_camera())
    for path in paths or ():
        yield str(path), read_picture(path)


def _new_file(folder: Path, stem: str) -> Path:
    """Gives a file name that is not in use, since an existing picture may be somebody's only copy."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make {folder}: {error.strerror}. Choose another --annotate."
        ) from None
    path, number = folder / f"{stem}-read.png", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-read-{number}.png"
    return path
