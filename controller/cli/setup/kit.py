"""`hanoi kit`."""

import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.rig.models import MODELS, Family
from controller.cli.console import console
from controller.cli.station_options import ArmOption, RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from calibration.kit.contents import Kit, KitFile
    from calibration.rig.schema import Rig

_LIBRARIES = ("manifold3d", "reportlab", "trimesh")
_USUAL_RISER_MM = 30.0


def kit(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(
        "hanoi-kit"
    ),
    rig: RigOption = None,
    arm: ArmOption = None,
    play: Annotated[
        float,
        typer.Option(min=0.05, max=0.5, metavar="MM", help="The gap on each side of a fit."),
    ] = 0.15,
    riser: Annotated[
        float | None,
        typer.Option(min=10, max=200, metavar="MM", help="An SO-101's riser. 30 if absent."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Write the parts to print: STL files for the board and its pieces, and PDFs of the markers."""
    if math.isnan(play + (riser or 0)):
        raise InputError("--play and --riser must be numbers. Give millimetres, as in --riser 30.")
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f'`hanoi kit` needs {", ".join(missing)}. In the checkout, run `pip install ".[kit]"`.'
        )

    from controller.setup.rig_faults import check_clearance, clearance_doubt
    from controller.station.arm_families import require_so101

    sizes, source = _sizes(rig, arm)
    if riser is not None:
        require_so101(sizes, "--riser", "Its riser follows from board_height_mm in the rig file.")
    check_clearance(sizes)
    make, trial = _KITS[sizes.model.family]
    made = make(sizes, play, riser or _USUAL_RISER_MM)
    try:
        _write(made.files, folder, force=force)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
        ) from None
    print(f"Wrote {len(made.files)} files in {folder}, sized from {source}:")
    for file in made.files:
        print(f"  {file.name:<20}{file.remark}")
    for note in filter(None, [*made.notes, clearance_doubt(sizes)]):
        console().print(note, style="yellow")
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


def _sizes(rig: Path | None, arm: str | None) -> tuple["Rig", str]:
    """A rig with a puzzle, and where it came from."""
    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile, preset_text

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


def _write(files: list["KitFile"], folder: Path, *, force: bool) -> None:
    wanted = {folder / file.name: file.data for file in files}
    stale = {path: data for path, data in wanted.items() if not _holds(path, data)}
    in_the_way = [path.name for path in stale if os.path.lexists(path)]
    if in_the_way and not force:
        raise InputError(
            f"{folder} already holds a different {', '.join(in_the_way)}. Nothing was written. "
            "Name another folder, or add --force."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in stale.items():
        path.write_bytes(data)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
