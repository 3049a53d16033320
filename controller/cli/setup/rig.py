"""`hanoi rig`."""

from typing import Annotated

import typer

from controller.cli.station_options import ArmOption, BoardKind, RigOption
from controller.errors import InputError


def new(
    rig: RigOption = None,
    arm: ArmOption = None,
    board: Annotated[
        BoardKind, typer.Option(case_sensitive=False, help="The puzzle that an SO-101 is to play.")
    ] = BoardKind.KIT,
) -> None:
    """Write a rig file to edit. Sections that it already has are left as they are."""
    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile
    from calibration.rig.models import MODELS

    path = rig or default_rig_path()
    rig_file = RigFile.load_or_begin(path)
    saved = rig_file.rig.arm.model if rig_file.rig.arm else None
    model = arm or rig_file.rig.model.name
    if saved and not MODELS[saved].shares_rigs_with(MODELS[model]):
        raise InputError(
            f"{path} is for another arm: {saved}. Name a new file with --rig, or run "
            "`hanoi calibrate` and start again."
        )
    # An arm that has no preset starts from that of another with the same kind of settings.
    kin = [m.name for m in MODELS.values() if m.preset and m.section == MODELS[model].section]
    like = model if MODELS[model].preset or not kin else kin[0]
    rig_file = rig_file.completed_for(like, board).changed({"arm": {"model": str(model)}})
    if board is not BoardKind.KIT:
        instead = "Leave it out, and choose the puzzle in `hanoi calibrate`."
        rig_file.rig.model.require_board(board, "--board", instead)
    rig_file.save()
    print(f"Wrote {path}. Correct the sizes in it, then run `hanoi calibrate`.")
    if like != model:
        print(f"Its arm has the {MODELS[like].title}'s lengths and pins. Replace them with yours.")


def check(rig: RigOption = None) -> None:
    """Check a rig file, and that the arm can reach everything in it. No device is opened."""
    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile
    from calibration.rig.schema import is_taught
    from controller.setup.rig_faults import check_everything, clearance_doubt
    from controller.station.arm_families import family_of

    rig_file = RigFile.load(rig or default_rig_path())
    settings = rig_file.rig
    reach = []
    if puzzle := settings.puzzle:
        disks = settings.vision.disks if settings.vision else len(puzzle.disk_diameters_mm)
        check_everything(settings, disks)
        if settings.pegs:
            grip = family_of(settings).layout(settings).describe_grip()
            where = "at every place on the mat" if puzzle.mat else "on every peg"
            reach.append(f"The arm reaches {disks} disks {where}, {grip}.")
        if (doubt := clearance_doubt(settings)) is not None:
            reach.append(f"It may miss now and then. {doubt}")
    print(f"{rig_file.path} is a sound rig file.", *reach, sep="\n")
    for is_done, step in ((is_taught(settings), "pegs"), (settings.vision, "vision")):
        if not is_done:
            print(f"Still to do: `hanoi calibrate {step}`.")
