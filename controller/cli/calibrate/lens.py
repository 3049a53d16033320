"""`hanoi calibrate lens`."""

import glob
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.puzzle_options import JsonOption, read_text
from controller.cli.station_options import RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from calibration.rig.schema import Lens

_MOST_PICTURES = 100
_INNER_CORNERS = range(3, 41)
_SIDES_PX = range(16, 16385)


def lens(
    images: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[IMAGE]...", help="Pictures of the pattern, or a folder of them."),
    ] = None,
    chessboard: Annotated[
        str | None,
        typer.Option(
            metavar="9x6", help="The pictures show a chessboard with this many inner corners."
        ),
    ] = None,
    charuco: Annotated[
        bool,
        typer.Option("--charuco", help="The pictures show a ChArUco board, such as the kit's."),
    ] = False,
    file: Annotated[
        str | None,
        typer.Option("--import", metavar="FILE", help="Take a ROS or OpenCV calibration instead."),
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="640x480", help="The pictures' size, if the imported file omits it."),
    ] = None,
    rig: RigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the camera's lens from pictures of a pattern, or import it. This is optional."""
    if (chessboard is not None) + charuco + (file is not None) != 1 or bool(images) == bool(file):
        raise InputError(
            "Give one of `IMAGE... --chessboard 9x6`, `IMAGE... --charuco` and `--import FILE`."
        )
    if images and size is not None:
        raise InputError("--size is for --import: pictures tell their own size. Leave it out.")

    from calibration.files import default_rig_path
    from calibration.lens.plausibility import doubt_about
    from calibration.rig.file import RigFile
    from calibration.rig.schema import CameraSettings

    rig_file = RigFile.load_or_begin(rig or default_rig_path())
    camera = rig_file.rig.camera or CameraSettings(source="0")
    camera_px = camera.width_px, camera.height_px
    if file:
        size_px = None if size is None else _pair("--size", size, _SIDES_PX, "640x480")
        found, notes = _imported(file, size_px, camera_px)
    else:
        corners = None if charuco else _pair("--chessboard", chessboard, _INNER_CORNERS, "9x6")
        found, notes = _measured(_picture_files(images or []), corners)
    if doubt := doubt_about(found):
        notes.append(
            f"This looks like a poor fit. {doubt} It is saved, but `hanoi calibrate auto` will "
            "measure the lens for itself. For a better one, take pictures in which the pattern is "
            "tilted and reaches the corners."
        )
    if (found.width_px, found.height_px) != camera_px:
        notes.append(
            f"This lens is for pictures of {found.width_px}x{found.height_px}, but the rig asks "
            f"the camera for {camera.width_px}x{camera.height_px}. Many cameras crop differently "
            "at each size: set width_px and height_px in [camera] to match."
        )
    rig_file.changed({"lens": found.model_dump()}).save()
    for note in notes:
        console().print(note, style="yellow")
    print(json.dumps(found.model_dump()) if as_json else _summary(found, rig_file.path))


def _pair(flag: str, text: str | None, allowed: range, example: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,5})\s*[xX\N{MULTIPLICATION SIGN},*]\s*(\d{1,5})\s*", text or "")
    if not (found and all(int(number) in allowed for number in found.groups())):
        raise InputError(
            f"{flag} cannot be {text!r:.40}. Give two numbers from {allowed[0]} to {allowed[-1]}, "
            f"as in {example}."
        )
    return int(found[1]), int(found[2])


def _imported(
    name: str, size_px: tuple[int, int] | None, camera_px: tuple[int, int]
) -> tuple["Lens", list[str]]:
    from calibration.lens.file_formats import LensFileError
    from calibration.lens.importing import LARGEST_FILE_BYTES, import_lens

    try:
        return import_lens(read_text(name, limit_bytes=LARGEST_FILE_BYTES), size_px, camera_px)
    except LensFileError as error:
        raise InputError(f"Cannot import {name}: {error}.") from None


def _picture_files(given: list[Path]) -> list[Path]:
    from controller.vision.capture.pictures import PICTURE_SUFFIXES

    paths = []
    for path in given:
        if path.is_dir():
            inside = sorted(path.glob("[!.]*"))
            paths += [file for file in inside if file.suffix.lower() in PICTURE_SUFFIXES]
        elif path.exists():
            paths.append(path)
        else:  # Windows leaves `*.jpg` for the program to expand.
            paths += sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207
    if not 0 < len(paths) <= _MOST_PICTURES:
        raise InputError(
            f"That is {len(paths)} pictures. Give 10 to 20, and at most {_MOST_PICTURES}."
        )
    return paths


def _measured(paths: list[Path], corners: tuple[int, int] | None) -> tuple["Lens", list[str]]:
    from calibration.lens.fit import fit_lens
    from calibration.lens.patterns import find_charuco, find_chessboard
    from controller.vision.capture.pictures import read_picture

    views, size_px = {}, None
    for path in paths:
        picture = read_picture(path)
        height, width = picture.shape[:2]
        size_px = size_px or (width, height)
        if (width, height) != size_px:
            raise InputError(
                f"{path} is {width}x{height}, but {paths[0]} is {size_px[0]}x{size_px[1]}. "
                "Take them all with one camera, at one size and the same way up."
            )
        if min(size_px) not in _SIDES_PX or max(size_px) not in _SIDES_PX:
            raise InputError(f"{path} is {width}x{height}, which no camera takes. Check the name.")
        if view := find_chessboard(picture, corners) if corners else find_charuco(picture):
            views[str(path)] = view
        else:
            console().print(f"No board found in {path}.", style="yellow")
    if not (views and size_px):
        raise InputError(
            f"No picture shows a whole chessboard of {corners[0]}x{corners[1]} inner corners. "
            "Count the corners where four squares meet: 10 by 7 squares are 9x6."
            if corners
            else "No picture shows a ChArUco board whose markers count from 0. Hold it nearer, "
            "and turn off any mirroring of the picture. `hanoi kit` makes a board to print."
        )
    fit = fit_lens(views, size_px)
    console().print(f"Used {fit.views} of {len(paths)} pictures.")
    return fit.lens, fit.notes


def _summary(found: "Lens", rig_path: Path) -> str:
    error = "" if found.rms_px is None else f", RMS error {found.rms_px:.2f} px"
    return (
        f"Focal length {found.fx:.1f} by {found.fy:.1f} px, centre ({found.cx:.1f}, {found.cy:.1f}) "
        f"in {found.width_px}x{found.height_px}{error}. Saved in {rig_path}."
    )
