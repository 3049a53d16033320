"""What a rig file says of a G-code machine, whichever firmware it runs."""

from calibration.rig.gcode import Box, GcodeSettings
from calibration.rig.schema import Rig, required

_OVER_TIPS_MM = 12


def settings(rig: Rig) -> GcodeSettings:
    """Gives the rig's [gcode] section, after checking that its tool commands suit the firmware."""
    section = required(rig.gcode, "gcode")
    section.check_dialect(required(rig.arm, "arm").model)
    return section


def workspace(rig: Rig) -> Box:
    return Box(settings(rig))


def baud(rig: Rig) -> int:
    return settings(rig).baud


def tool_commands(rig: Rig, gap_mm: float, *, gripping: bool) -> list[str]:
    opening = gap_mm / required(rig.tool, "tool").size_mm
    return settings(rig).tool_commands(gripping=gripping, opening=opening)


def set_up_lines(rig: Rig) -> list[str]:
    """Selects millimetres and absolute moves, and for Marlin full speed and motors that stay on."""
    return ["G21", "G90", *(["M220 S100", "M18 S0"] if _is_marlin(rig) else [])]


def homing_lift_mm(rig: Rig) -> float:
    """Gives how far a printer's head must rise from the bed to pass over the pegs."""
    puzzle = required(rig.puzzle, "puzzle")
    return max(puzzle.board_height_mm, 0) + puzzle.peg_length_mm + _OVER_TIPS_MM


def homing_line(rig: Rig) -> str:
    return f"G28 R{homing_lift_mm(rig):.0f}" if _is_marlin(rig) else "$H"


def _is_marlin(rig: Rig) -> bool:
    return required(rig.arm, "arm").model == "marlin"
