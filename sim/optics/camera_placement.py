"""Places the camera as somebody would, to suit the board."""

from dataclasses import replace

import numpy as np

from sim.boards import DESIGNS, Design
from sim.optics.view import View, reference_view
from sim.transforms import Array


def aimed_at(design: Design, pegs: int, rng: np.random.Generator) -> View:
    """Gives the reference view, moved with the board, and nearer or further to frame it alike."""
    view, kit = reference_view(rng), DESIGNS["kit"]
    further = _width_mm(design) / _width_mm(kit) + 0.22 * (pegs - 3)
    middle_mm, kit_middle_mm = _middle_mm(design), _middle_mm(kit)
    target_mm = middle_mm + min(further, 1) * (view.target_mm - kit_middle_mm)
    eye_mm = target_mm + further * np.subtract(view.eye_mm, view.target_mm)
    return replace(view, eye_mm=tuple(eye_mm.tolist()), target_mm=tuple(target_mm.tolist()))


def _width_mm(design: Design) -> float:
    """Gives the width of three pegs and their disks, or more for tall pegs, which need room too."""
    spacing_mm = design.spacing_mm or design.reach_mm * np.sin(np.radians(design.step_deg))
    return max(2 * spacing_mm + design.disk_diameters_mm[-1], 2.13 * design.peg_length_mm)


def _middle_mm(design: Design) -> Array:
    height_mm = design.board_thickness_mm + design.peg_length_mm / 3
    return np.array([design.pivot_x_mm + design.reach_mm, 0, height_mm])
