"""Drawings of where a Cartesian arm and its board go, from that rig's own sizes."""

import math

import numpy as np

from calibration.cartesian.hobby_servo_kinematics import ServoKinematics
from calibration.cartesian.layout import UP, CartesianLayout
from calibration.geometry import Vector, direction_deg
from calibration.mat import CROSS_MM
from calibration.procedures.svg import ARM, DISK, FAINT, INK, MARK, WOOD, Canvas, svg
from calibration.rig.schema import PEG_NAMES

_BASE_MM = 55.0
_RIM_MM = 12.0


def board_placement(layout: CartesianLayout) -> str:
    """Shows the pegs from above, with the person at the bottom, and any riser from the side."""
    above, forward = Canvas(16), layout.workspace.forward
    feet = [_on_page(axis.foot_mm, forward) for axis in layout.pegs]
    widest_mm = layout.puzzle.disk_diameters_mm[-1]
    rim = (widest_mm / 2 + _RIM_MM) * (1 + 1j)
    low = complex(min(foot.real for foot in feet), min(foot.imag for foot in feet)) - rim
    high = complex(max(foot.real for foot in feet), max(foot.imag for foot in feet)) + rim
    above.box(low, high, "#fff" if layout.puzzle.mat else WOOD)
    above.circle(feet[0], widest_mm, DISK)
    for name, foot, axis in zip(PEG_NAMES, feet, layout.pegs, strict=False):
        above.circle(foot, layout.puzzle.peg_diameter_mm, INK)
        for arm in (CROSS_MM / 2, CROSS_MM / 2 * 1j) if layout.puzzle.mat else ():
            above.line(foot - arm, foot + arm, width_mm=1)
        above.text(complex(foot.real, low.imag - 14), name)
        for row, letter in enumerate("xy"):
            label = f"{letter} {axis.foot_mm[row]:z.0f}"
            above.text(complex(foot.real, low.imag - 36 - 18 * row), label, MARK)
    above.person(complex((low + high).real / 2, low.imag - 105))
    if layout.workspace.swings:
        above.circle(0, 2 * _BASE_MM, ARM)
        above.circle(0, 8, INK)
        above.measure(0, feet[len(feet) // 2], 42)
    if not isinstance(layout.workspace, ServoKinematics):
        return svg(above)
    top_mm, out_mm = layout.puzzle.board_height_mm, abs(feet[len(feet) // 2])
    table_mm = min(top_mm - 4, 0)
    side = _from_the_side(layout.workspace, layout.over(len(feet) // 2), table_mm)
    side.box(complex(out_mm - rim.real, table_mm), complex(out_mm + rim.real, top_mm), WOOD)
    if not layout.puzzle.mat:
        foot = complex(out_mm, top_mm)
        side.line(foot, foot + layout.puzzle.peg_length_mm * 1j, width_mm=6)
    if abs(top_mm) > _RIM_MM:
        edge_mm = out_mm + rim.real + 14
        side.line(_BASE_MM, edge_mm, colour=FAINT)
        side.measure(edge_mm, complex(edge_mm, top_mm), 38)
    return svg(above, side)


def hobby_arm_at_rest(kinematics: ServoKinematics, table_mm: float) -> str:
    """Shows the pose in which the servos power up, from the side and from above."""
    side, above = _from_the_side(kinematics, kinematics.rest_mm, table_mm), Canvas(16)
    rest = _on_page(kinematics.rest_mm, kinematics.forward)
    above.circle(0, 2 * _BASE_MM, ARM)
    above.line(0, -200j, colour=FAINT)
    above.links(0, rest)
    bearing_deg = direction_deg(rest * 1j)
    above.text(-45 * math.copysign(1, bearing_deg) - 110j, f"{abs(bearing_deg):.0f}°", MARK)
    above.turn(0, 110, -90, bearing_deg - 90)
    above.person(-240j)
    return svg(side, above)


def _from_the_side(kinematics: ServoKinematics, tool_mm: Vector, table_mm: float) -> Canvas:
    canvas, shoulder = Canvas(16), kinematics.servos.shoulder_height_mm * 1j
    canvas.line(table_mm * 1j - 110, table_mm * 1j + 330, width_mm=3)
    canvas.box(-_BASE_MM, _BASE_MM + 0.6 * shoulder, ARM)
    outline = kinematics.outline_mm(kinematics.posture(tool_mm))
    canvas.links(0.6 * shoulder, shoulder, *outline)
    if table_mm < -_RIM_MM:
        canvas.box(-70 + table_mm * 1j, 70, WOOD)
    return canvas


def _on_page(point_mm: Vector, forward: Vector) -> complex:
    return complex(point_mm @ np.cross(UP, forward), -(point_mm @ forward))
