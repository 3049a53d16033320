"""`hanoi calibrate pegs`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.station_options import StationOptions
from controller.errors import InputError
from controller.puzzle import parse_peg

if TYPE_CHECKING:
    from calibration.rig.file import RigFile
    from controller.station.station import Station


def pegs(
    options: StationOptions,
    ring: Annotated[
        float | None,
        typer.Option(
            min=17,
            max=55,
            metavar="MM",
            help="The outside diameter of a gauge ring that fits the pegs snugly. If absent, "
            "a disk is used, pressed to each side of the peg in turn.",
        ),
    ] = None,
    jog: Annotated[
        bool, typer.Option("--jog", help="Steer the arm from the keyboard, rather than by hand.")
    ] = False,
    only: Annotated[
        str | None,
        typer.Option(metavar="PEG", help="Nudge this peg alone, or with --jog teach it afresh."),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PEG=X,Y,Z",
            help="Type the place of a peg's foot, in millimetres from the arm's base. Repeat it "
            "for each peg.",
        ),
    ] = None,
) -> None:
    """Teach the arm where the pegs are: guide it to each by hand, then nudge it true.

    Only an SO-101 can be guided. Every other arm is steered from the keyboard.
    """
    options.check("board")
    if ring is not None and (math.isnan(ring) or jog or only or at):
        raise InputError(
            "--ring is a size for guiding by hand. Leave out --ring, or the other options."
        )
    if at and (jog or only):
        raise InputError("--at moves nothing. Type the places first, then use --jog or --only.")

    from calibration.rig.schema import is_taught
    from controller.setup.pegs import with_typed_pegs
    from controller.station.arm_families import reachable_layout

    draft = None if options.sim else options.rig_file(may_be_new=True)
    if draft and draft.rig.model.boards:
        draft = draft.completed_for(draft.rig.model.name, options.board)
    with options.station(draft, calibrated=only is not None) as station:
        if ring is not None:
            station.rig_file.rig.model.require_board("kit", "--ring", "Leave it out.")
        rig_file = with_typed_pegs(station, at) if at else _taught(station, ring, jog, only)
        if rig_file is station.rig_file:
            print("The peg keeps its old place. Nothing has been changed.")
            return
        if is_taught(station.rig_file.rig):  # Pegs that cannot be played never replace taught ones.
            reachable_layout(rig_file.rig, disks=1)
        rig_file.save()
        reachable_layout(rig_file.rig, disks=1)
    if options.sim:
        print(
            f"{'The pegs fit' if at else 'A simulated person taught'} the simulated arm.", end=" "
        )
        print("Your own rig is untouched.")
    elif at:
        print(f"Saved in {rig_file.path}. The arm may be well off a typed place:", end=" ")
        print("correct it with `hanoi calibrate pegs --jog` before any game.")
    else:
        print(f"Take any disk from the gripper. The pegs are saved in {rig_file.path}.")
        print(f"Next: `hanoi calibrate {'check' if rig_file.rig.vision else 'vision'}`.")


def _taught(station: "Station", ring_mm: float | None, jog: bool, only: str | None) -> "RigFile":
    from calibration.procedures.puzzle_sizes import Toy
    from controller.cli.prompters import prompter_for
    from controller.setup.pegs import with_taught_pegs

    toy = Toy.of(station.rig_file.rig)
    peg = None if only is None else parse_peg(only, toy.puzzle.pegs)
    console().print(
        f"The set: {toy.describe()}. If yours differs, press Ctrl-C and run `hanoi calibrate`, "
        "which asks for the sizes.",
        soft_wrap=False,
    )
    with prompter_for(station.stop, station.stand_in_prompter()) as prompter:
        return with_taught_pegs(station, prompter, ring_mm, jog=jog, only_peg=peg)
