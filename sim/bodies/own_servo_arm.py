"""Models an arm of hobby servos that its owner has described. Its masses, give and shapes are guesses."""

from collections.abc import Mapping
from dataclasses import replace

from sim.bodies.hobby_servo import Fitting
from sim.bodies.servo_machine import FOREARM, GROUND, HAND, TURRET, UPPER_ARM, Kit, Part
from sim.devices.device import Jaws, Tool
from sim.scene import Rgb

_GREY: Rgb = (120, 126, 136)
_BLACK: Rgb = (38, 38, 42)
_WOOD: Rgb = (176, 146, 108)
_KG_PER_MM = 0.0007
_GIVE_DEG_PER_NM = 2.5


def described_kit(
    *,
    riser_mm: float,
    shoulder_height_mm: float,
    lengths_mm: tuple[float, float, float],
    fittings: Mapping[str, Fitting],
    play_deg: float,
    rest_deg: Mapping[str, float],
    tool: Tool,
) -> Kit:
    """Makes a plain arm of these sizes. `shoulder_height_mm` is above the riser."""
    upper_arm_mm, forearm_mm, hand_mm = lengths_mm
    shoulder_mm = riser_mm + shoulder_height_mm
    tool_mm = tool.finger_length_mm if isinstance(tool, Jaws) else tool.length_mm
    parts = [
        Part(GROUND, (-50, -50, riser_mm), (50, 50, shoulder_mm - 24), _BLACK, is_round=True),
        Part(TURRET, (-20, -24, shoulder_mm - 24), (20, 24, shoulder_mm + 14), _BLACK),
        Part(UPPER_ARM, (-12, -20, -12), (upper_arm_mm + 12, 20, 12), _GREY),
        Part(FOREARM, (-12, -14, -11), (forearm_mm + 10, 14, 11), _GREY),
        Part(HAND, (-10, -17, -4), (max(hand_mm - tool_mm - 10, 0), 17, 14), _BLACK),
    ]
    if riser_mm:
        parts.append(Part(GROUND, (-60, -60, 0), (60, 60, riser_mm), _WOOD))
    loaded = {
        name: replace(fittings[name], give_deg_per_nm=_GIVE_DEG_PER_NM)
        for name in ("shoulder", "elbow", "wrist")
        if name in fittings
    }
    masses_kg = (_KG_PER_MM * upper_arm_mm, _KG_PER_MM * forearm_mm, _KG_PER_MM * hand_mm + 0.02)
    fittings = {**fittings, **loaded}
    return Kit(shoulder_mm, lengths_mm, masses_kg, fittings, play_deg, rest_deg, tool, tuple(parts))
