"""Everything that stands between a well-formed rig file and a game, found with no device."""

from contextlib import suppress

import numpy as np

from calibration.cartesian import reach
from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.rig.checks import check_all
from calibration.rig.models import Family
from calibration.rig.schema import Rig, required
from calibration.so101 import toy_suitability
from controller.station.arm_families import CARTESIAN, reachable_layout

_CLEARANCE_CHECKS = {
    Family.JOINT: toy_suitability.check_clearance,
    Family.CARTESIAN: reach.check_clearance,
}


def check_clearance(rig: Rig) -> None:
    """Raises if the disks' holes are too tight on the pegs for this arm."""
    _CLEARANCE_CHECKS[rig.model.family](required(rig.puzzle, "puzzle"))


def clearance_doubt(rig: Rig) -> str | None:
    """Gives what `hanoi calibrate toy` would say of holes that are only just wide enough."""
    finding = toy_suitability.judge_clearance(required(rig.puzzle, "puzzle"))
    return finding.text if finding.outlook and rig.model.boards else None


def check_everything(rig: Rig, disks: int) -> None:
    """Raises one error that lists every fault, with a value to try where one can be found."""
    check_all(lambda: check_clearance(rig), lambda: _check_layout(rig, disks))


def _check_layout(rig: Rig, disks: int) -> None:
    try:
        if rig.pegs:
            reachable_layout(rig, disks)
    except RigError as error:
        if (rest_mm := _better_rest_mm(rig)) is None:
            raise
        # A rest that is out of reach hides every other fault, so look again with a better one.
        others = _faults(_resting_at(rig, rest_mm), disks)
        if not (cured := [line for line in str(error).split("\n") if line not in others]):
            raise
        advice = Message(
            "Try rest_mm = [{x:g}, {y:g}, {z:g}].", x=rest_mm[0], y=rest_mm[1], z=rest_mm[2]
        )
        raise RigError("\n".join([sentences(*cured, advice), *others])) from None


def _faults(rig: Rig, disks: int) -> list[str]:
    try:
        reachable_layout(rig, disks)
    except RigError as error:
        return str(error).split("\n")
    return []


def _better_rest_mm(rig: Rig) -> list[float] | None:
    wanted_mm = getattr(getattr(rig, rig.model.section or "", None), "rest_mm", None)
    if wanted_mm is None:
        return None
    # There is no workspace without a rest that can be reached, and a peg's foot usually can.
    for start_mm in [wanted_mm, *(peg.foot_mm for peg in (rig.pegs or {}).values() if peg.foot_mm)]:
        with suppress(RigError):
            layout = CARTESIAN.layout(_resting_at(rig, start_mm))
            return reach.better_rest_mm(layout, np.array(wanted_mm))
    return None


def _resting_at(rig: Rig, rest_mm: list[float]) -> Rig:
    name = rig.model.section or ""
    return rig.model_copy(update={name: getattr(rig, name).model_copy(update={"rest_mm": rest_mm})})
