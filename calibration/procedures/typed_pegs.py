"""Pegs whose places are typed, in the arm's frame, rather than taught."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from calibration.errors import RigError
from calibration.rig.schema import PEG_NAMES, Rig
from calibration.so101.layout_from_rig import survey

_NUMBER = r"([-+]?(?:\d{1,4}\.?\d{0,6}|\.\d{1,6}))"
_FURTHEST_MM = 1000


def parse_places(texts: Sequence[str], pegs: int) -> dict[str, list[float]]:
    """Reads the values of `--at`, such as B=213.8,0,4, into each peg's foot."""
    names, places_mm = PEG_NAMES[:pegs], {}
    for text in texts:
        found = re.fullmatch(
            rf"([A-Z])={_NUMBER},{_NUMBER},{_NUMBER}", "".join(text.upper().split())
        )
        if not found or found[1] not in names:
            raise RigError(
                f"--at cannot be {text!r}. Give a peg from A to {names[-1]} and its foot's x, y and "
                "z in millimetres, as in B=213.8,0,4."
            )
        if found[1] in places_mm:
            raise RigError(f"--at places peg {found[1]} twice. Give each peg once.")
        places_mm[found[1]] = [float(number) for number in found.groups()[1:]]
        if max(map(abs, places_mm[found[1]])) > _FURTHEST_MM:
            raise RigError(f"--at {text} is over a metre from the arm. Give millimetres.")
    return places_mm


def rough_feet_mm(rig: Rig) -> list[list[float]]:
    """Gives whatever the rig knows of its pegs' places, even if the arm could not play there."""
    with suppress(RigError):
        return [axis.foot_mm.tolist() for axis in survey(rig).pegs]
    return [peg.foot_mm for peg in (rig.pegs or {}).values() if peg.foot_mm]


def as_typed_entries(feet_mm: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Gives these feet as the pegs' tables in a rig file, with anything that was taught removed."""
    untaught = {"low_deg": None, "high_deg": None, "tip_mm": None, "shift_mm": None}
    return {
        name: {"foot_mm": [round(mm, 1) for mm in foot_mm], **untaught}
        for name, foot_mm in feet_mm.items()
    }
