"""`hanoi calibrate toy`."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibration.messages import listed
from controller.cli.console import console
from controller.cli.puzzle_options import JsonOption
from controller.cli.station_options import BoardKind, RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from calibration.procedures.puzzle_sizes import Toy

_DECIDING = {
    "hole_diameter_mm": "--hole",
    "peg_diameter_mm": "--peg-diameter",
    "peg_length_mm": "--peg-length",
    "spacing_mm": "--spacing",
    "disk_thickness_mm": "--thickness",
    "disk_diameters_mm": "--diameters",
}


def _size(text: str) -> Any:
    return typer.Option(metavar="MM", help=text, rich_help_panel="Sizes")


def toy(
    pegs: Annotated[
        int | None, typer.Option(metavar="N", help="The number of pegs.", rich_help_panel="Sizes")
    ] = None,
    peg_diameter: Annotated[float | None, _size("The thickness of a peg.")] = None,
    peg_length: Annotated[
        float | None, _size("The length of a peg, from the board to its tip.")
    ] = None,
    spacing: Annotated[
        float | None, _size("The distance from one peg's centre to the next.")
    ] = None,
    pointed: Annotated[
        bool | None,
        typer.Option(
            "--pointed/--flat",
            help="Whether the pegs' tips are pointed or flat.",
            rich_help_panel="Sizes",
        ),
    ] = None,
    hole: Annotated[float | None, _size("The width of a disk's hole.")] = None,
    thickness: Annotated[float | None, _size("The thickness of a disk.")] = None,
    diameters: Annotated[str | None, _size("The width of each disk, as in 30,36,42.")] = None,
    board_height: Annotated[
        float | None, _size("The height of the board's top above the table.")
    ] = None,
    board: Annotated[
        BoardKind | None,
        typer.Option(
            case_sensitive=False,
            help="Take the other sizes from this preset. Use mat for disks with no pegs.",
        ),
    ] = None,
    rig: RigOption = None,
    picture: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw where everything goes in this PNG file."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether your toy will work with an SO-101, and if not what would help.

    The answer is yes, marginal or no, and needs no hardware. Sizes that you do not give come from
    your rig. With no rig they are guessed from a typical shop toy, and the answer is then never yes.
    """
    if picture and picture.suffix.lower() != ".png":
        raise InputError(f"--picture cannot be {picture}. Name a .png file.")
    if board and rig:
        raise InputError("--board and --rig both give sizes. Leave one out.")

    from calibration.procedures.puzzle_sizes import DISK_SIZES, parse_sizes_mm
    from calibration.so101.placement_picture import draw_placement
    from calibration.so101.toy_suitability import Outlook, assess
    from controller.vision.capture.pictures import write_picture

    sizes = {
        "pegs": pegs,
        "peg_diameter_mm": peg_diameter,
        "peg_length_mm": peg_length,
        "spacing_mm": spacing,
        "pointed_pegs": pointed,
        "hole_diameter_mm": hole,
        "disk_thickness_mm": thickness,
        "disk_diameters_mm": None if diameters is None else parse_sizes_mm(diameters),
        "board_height_mm": board_height,
    }
    given = {key: size for key, size in sizes.items() if size is not None}
    start, is_guessing = _starting_from(board, rig, given)
    # On the mat a hole plays no part, and the preset's could be wider than the given disks.
    chosen = start.changed({"hole_diameter_mm": 0} | given if start.puzzle.mat else given)
    deciding = DISK_SIZES if chosen.puzzle.mat else _DECIDING
    guessed = [_DECIDING[key] for key in deciding if is_guessing and key not in given]
    verdict = replace(assess(chosen.puzzle, chosen.spacing_mm), guessed=guessed)
    if picture and verdict.placement:
        write_picture(picture, draw_placement(verdict.placement))
    if as_json:
        print(json.dumps(verdict.as_json()))
    else:
        console().print(f"Can an SO-101 play on {chosen.describe()}?", soft_wrap=False)
        print(verdict.answer)
        if guessed:
            print(f"- Measure and give {listed(guessed)}. What follows rests on guesses for them.")
        print(*(f"- {finding.text}" for finding in verdict.findings), sep="\n")
        if verdict.outlook and not chosen.puzzle.mat:
            print("To check the same disks on the paper mat, add --board mat.")
        if verdict.placement:
            print(
                f"The drawing is {picture}" if picture else "For a drawing, add --picture FILE.png"
            )
    if verdict.outlook is Outlook.NO:
        raise typer.Exit(2)


def _starting_from(
    board: BoardKind | None, rig: Path | None, given: Collection[str]
) -> tuple["Toy", bool]:
    """Gives the toy that lends the sizes that were not given, and whether those are guesses."""
    from calibration.files import default_rig_path
    from calibration.procedures.puzzle_sizes import Toy
    from calibration.rig.file import RigFile

    if board:
        return Toy.preset(board), board is BoardKind.MAT  # A mat comes with no disks of its own.
    own = (RigFile.load(rig) if rig else RigFile.load_or_begin(default_rig_path())).rig
    instead = "For yours, put the sizes in the rig file and run `hanoi rig check`."
    own.model.require_board("toy", "`hanoi calibrate toy`", instead)
    asks_of_pegs = any("peg" in key or key == "spacing_mm" for key in given)
    if not (rig or own.puzzle) or (own.puzzle and own.puzzle.mat and asks_of_pegs):
        return Toy.preset(BoardKind.TOY), True
    # Other disks than the saved rig's belong to another toy, of which that rig knows nothing.
    return Toy.of(own), not rig and "disk_diameters_mm" in given
