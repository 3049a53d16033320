"""The checks of a puzzle that hold for every arm, and a way to report several faults at once."""

from collections.abc import Callable, Mapping

from calibration.errors import RigError
from calibration.geometry import GRIP_HEIGHT_MM
from calibration.messages import Message
from calibration.rig.error_messages import on_lines
from calibration.rig.schema import Puzzle

MAT_REMEDY = Message(
    "Play the disks with no pegs, on the paper mat that the set-up offers (`hanoi calibrate`)."
)
"""It comes before any other remedy for a toy's pegs, since it needs no tool and spoils nothing."""

_OFF_THE_BOARD_MM = 15.0
_LEAST_GRIPPED_MM = 3.0


def check_all(*checks: Callable[[], object]) -> None:
    """Runs every check, and raises one error that has each fault on a line of its own."""
    errors = []
    for check in checks:
        try:
            check()
        except RigError as error:
            errors.append(error)
    if errors:
        raise type(errors[0])(on_lines([str(error) for error in errors]))


def check_on_board(feet_z_mm: Mapping[str, float], board_z_mm: float) -> None:
    """Refuses a peg whose foot is not on the board. The arm would ram a disk into the table."""
    for peg, z_mm in feet_z_mm.items():
        if abs(z_mm - board_z_mm) > _OFF_THE_BOARD_MM:
            raise RigError(
                Message(
                    "The foot of peg {peg} is {off_mm:.0f} mm {side} the board. Give it a z of "
                    "about {z_mm:z.0f}, or teach the pegs again.",
                    peg=peg,
                    off_mm=abs(z_mm - board_z_mm),
                    side=Message("below") if z_mm < board_z_mm else Message("above"),
                    z_mm=board_z_mm,
                )
            )


def check_listed(puzzle: Puzzle, disks: int) -> None:
    """Raises if more disks are in play than the rig lists sizes for."""
    listed = len(puzzle.disk_diameters_mm)
    if disks > listed:
        raise RigError(
            Message(
                "There are {disks} disks in play, but disk_diameters_mm in the rig file lists "
                "{listed}. List them all, or play with fewer.",
                disks=disks,
                listed=listed,
            )
        )


def check_thickness(puzzle: Puzzle) -> None:
    """Raises if the disks are too thin for jaws to take one at a time."""
    thinnest_mm = GRIP_HEIGHT_MM + _LEAST_GRIPPED_MM
    if puzzle.disk_thickness_mm < thinnest_mm:
        raise RigError(
            Message(
                "The disks are {disk_thickness_mm:g} mm thick, and the jaws need "
                "{thinnest_mm:g} mm to take one at a time. Use thicker disks.",
                disk_thickness_mm=puzzle.disk_thickness_mm,
                thinnest_mm=thinnest_mm,
            )
        )
