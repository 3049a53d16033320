"""The pieces of paper that carry the markers. The sheet prints them and the solids make room."""

from dataclasses import dataclass

import numpy as np

from calibration.rig.schema import PEG_NAMES
from calibration.so101.markers import CELLS, HAND_MARKER, Marker, board_markers, drawn_pegs_mm

CAPTION_STRIP_MM = 3.5
_CUT_CORNER_MM = 4.0


@dataclass(frozen=True)
class Card:
    """A piece of paper with markers on it.

    Its points are measured to the right of and above its first marker's centre, seen upright.
    """

    markers: list[Marker]
    outline_mm: list[tuple[float, float]]
    caption: str = ""

    def place_mm(self, marker: Marker) -> tuple[float, float]:
        return _place_mm(marker, self.markers[0])


def hand_card() -> Card:
    """Gives the gripper's card. One corner is cut off, so that it fits its clip only one way."""
    half, cut = _half_with_border_mm(HAND_MARKER), _CUT_CORNER_MM
    corners = [(-half, -half), (half, -half), (half, half - cut), (half - cut, half), (-half, half)]
    return Card([HAND_MARKER], corners)


def board_cards(pegs: int) -> list[Card]:
    """Gives a card for each peg. Markers that share one cannot be stuck askew of each other."""
    markers = board_markers(drawn_pegs_mm(pegs))
    each = len(markers) // pegs
    cards = []
    for peg, name in enumerate(PEG_NAMES[:pegs]):
        own = markers[peg * each : (peg + 1) * each]
        places_mm = np.array([_place_mm(marker, own[0]) for marker in own])
        half_mm = _half_with_border_mm(own[0])
        left, bottom = (places_mm.min(axis=0) - (half_mm, half_mm + CAPTION_STRIP_MM)).tolist()
        right, top = (places_mm.max(axis=0) + half_mm).tolist()
        outline_mm = [(left, bottom), (right, bottom), (right, top), (left, top)]
        cards.append(Card(own, outline_mm, f"Peg {name} of {pegs}. This edge away from the arm."))
    return cards


def _half_with_border_mm(marker: Marker) -> float:
    return marker.size_mm / 2 + marker.size_mm / CELLS


def _place_mm(marker: Marker, origin: Marker) -> tuple[float, float]:
    offset_mm = np.subtract(marker.centre_mm, origin.centre_mm)
    return float(offset_mm @ origin.right), float(offset_mm @ origin.up)
