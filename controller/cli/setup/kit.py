"""`hanoi kit`."""

import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.messages import listed
from calibration.rig.models import MODELS, Family
from controller.cli.console import console
from controller.cli.station_options import ArmOption, BoardKind, RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from calibration.kit.contents import Kit
    from calibration.kit.sheets import KitFile
    from calibration.rig.schema import Rig

_LIBRARIES = ("manifold3d", "trimesh")
_USUAL_RISER_MM = 30.0


def kit(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The folder to write in.")] = Path(
        "hanoi-kit"
    ),
    rig: RigOption = None,
    arm: ArmOption = None,
    board: Annotated[
        BoardKind | None,
        typer.Option(case_sensitive=False, help="Take the sizes from this preset, not your rig."),
    ] = None,
    play: Annotated[
        float,
        typer.Option(
            min=0.05,
            max=0.5,
            metavar="MM",
            help="The gap to leave on each side where two parts fit together.",
        ),
    ] = 0.15,
    riser: Annotated[
        float | None,
        typer.Option(
            min=10,
            max=200,
            metavar="MM",
            help="The height of an SO-101's riser. The default is 30.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Write the things to print: the paper mat, the markers, and STL files for a board with pegs.

    The mat needs only an ordinary printer. Use --board mat to write nothing else.
    """
    if math.isnan(play + (riser or 0)):
        raise InputError("--play and --riser must be numbers. Give millimetres, as in --riser 30.")
    if board and (rig or arm) and board is not BoardKind.MAT:
        raise InputError("--board gives an SO-101's sizes. Leave it out, or --rig and --arm.")

    from calibration.kit.sheets import mat_files
    from controller.setup.rig_faults import check_clearance, clearance_doubt

    sizes, source = _sizes(rig, arm, board)
    if riser is not None:
        instead = "Its riser follows from board_height_mm in the rig file."
        sizes.model.require_board("kit", "--riser", instead)
    missing = [name for name in _LIBRARIES if find_spec(name) is None]
    wants_parts = riser is not None or not (sizes.puzzle and sizes.puzzle.mat)
    if missing or not wants_parts:
        _write(mat_files(), folder, "", force=force)
        print(
            "Print the one that suits your paper. Then run `hanoi calibrate`, and choose the mat."
        )
        if wants_parts:
            console().print(
                f"The parts for a 3D printer are left out, since they need {listed(missing)}. "
                'For those, run `pip install ".[kit]"` in the checkout.',
                style="yellow",
            )
        return
    check_clearance(sizes)
    make, trial = _KITS[sizes.model.family]
    made = make(sizes, play, riser or _USUAL_RISER_MM)
    _write([*made.files, *mat_files()], folder, f", sized from {source}", force=force)
    for note in filter(None, [*made.notes, clearance_doubt(sizes)]):
        console().print(note, style="yellow")
    if len(made.files) > 1:
        print(f"These parts have never been printed. Try a peg and {trial} first, to set --play.")


def _joint_kit(rig: "Rig", play_mm: float, riser_mm: float) -> "Kit":
    from calibration.kit.contents import make_kit
    from calibration.rig.schema import required

    return make_kit(required(rig.puzzle, "puzzle"), play_mm=play_mm, riser_mm=riser_mm)


def _cartesian_kit(rig: "Rig", play_mm: float, riser_mm: float) -> "Kit":
    from calibration.kit.cartesian_contents import make_cartesian_kit
    from controller.station.arm_families import CARTESIAN

    return make_cartesian_kit(CARTESIAN.layout(rig), play_mm=play_mm)


_KITS = {
    Family.JOINT: (_joint_kit, "the gauge ring"),
    Family.CARTESIAN: (_cartesian_kit, "its tile"),
}


def _sizes(rig: Path | None, arm: str | None, board: BoardKind | None) -> tuple["Rig", str]:
    """Gives a rig with a puzzle, and says where it came from."""
    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile, preset_text

    if board:
        return RigFile.from_text(Path(board), preset_text(board)).rig, f"the {board} preset"
    own = RigFile.load(rig) if rig else RigFile.load_or_begin(default_rig_path())
    model = MODELS[arm] if arm else own.rig.model
    if own.rig.puzzle and model.shares_rigs_with(own.rig.model):
        return own.rig, str(own.path)
    if rig and own.rig.puzzle:
        raise InputError(
            f"{rig} is for another arm: {own.rig.model.name}. Leave out --arm or --rig."
        )
    preset = model.preset or model.name
    return RigFile.from_text(own.path, preset_text(preset)).rig, f"the {preset} preset"


def _write(files: list["KitFile"], folder: Path, origin: str, *, force: bool) -> None:
    wanted = {folder / file.name: file.data for file in files}
    stale = {path: data for path, data in wanted.items() if not _holds(path, data)}
    in_the_way = [path.name for path in stale if os.path.lexists(path)]
    if in_the_way and not force:
        raise InputError(
            f"{folder} already holds a different {', '.join(in_the_way)}. Nothing was written. "
            "Name another folder, or add --force."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, data in stale.items():
            path.write_bytes(data)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
        ) from None
    print(f"Wrote {len(files)} files in {folder}{origin}:")
    for file in files:
        print(f"  {file.name:<20}{file.remark}")


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
