"""Whether a rig is fit to play, from its measured errors and from how its trials went."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message

_PASSING_SHARE = 0.7
"""The share of the clearance that an error may take. The rest allows for measurement and scatter."""
_PASSING_HEIGHT_MM = (-2.0, 2.5)
_FAILING_HEIGHT_MM = (-3.0, 4.0)
"""Any lower, the fingers meet the disk below; any higher, they barely hold their own."""


class CheckVerdict(StrEnum):
    """The result of a check. The members are in order from best to worst."""

    PASS = "pass"
    MARGINAL = "marginal"
    FAIL = "fail"


@dataclass(frozen=True)
class PegFinding:
    """What the check found at one peg."""

    peg: int
    verdict: CheckVerdict
    note: str = ""
    offset_mm: Vector | None = None
    """From the peg to where the arm holds a disk for it, if that was measured."""

    @property
    def error_mm(self) -> float | None:
        """Gives the horizontal length of the offset, if it was measured."""
        return None if self.offset_mm is None else float(np.linalg.norm(self.offset_mm[:2]))


def worst(verdicts: Iterable[CheckVerdict]) -> CheckVerdict:
    return max(verdicts, key=list(CheckVerdict).index, default=CheckVerdict.PASS)


def judge_offsets(offsets_mm: Sequence[Vector], clearance_mm: float) -> list[PegFinding]:
    """Judges each peg by how far off the arm holds a disk.

    Each peg has two rows in `offsets_mm`: the offset at its tip, and the offset at its foot.
    """
    tips_mm = np.array([tip_mm for tip_mm, _ in offsets_mm])
    findings = []
    for peg, both_mm in enumerate(offsets_mm):
        error_mm = np.linalg.norm(both_mm[:, :2], axis=1).max()
        height_mm = max(both_mm[:, 2].tolist(), key=abs)
        # A disk keeps the error with which it was picked up, so two pegs' errors can add.
        apart_mm = np.linalg.norm((tips_mm - tips_mm[peg])[:, :2], axis=1).max()
        height = Message("the gripper is {height_mm:.1f} mm too high", height_mm=height_mm)
        if height_mm < 0:
            height = Message("the gripper is {height_mm:.1f} mm too low", height_mm=abs(height_mm))
        verdict, note = CheckVerdict.PASS, ""
        if error_mm > clearance_mm:
            verdict, note = (
                CheckVerdict.FAIL,
                Message("a disk would be held further off than its hole allows"),
            )
        elif not _FAILING_HEIGHT_MM[0] < height_mm < _FAILING_HEIGHT_MM[1]:
            verdict, note = CheckVerdict.FAIL, height
        elif error_mm > _PASSING_SHARE * clearance_mm:
            verdict, note = CheckVerdict.MARGINAL, Message("little room to spare")
        elif not _PASSING_HEIGHT_MM[0] < height_mm < _PASSING_HEIGHT_MM[1]:
            verdict, note = CheckVerdict.MARGINAL, height
        elif apart_mm > _PASSING_SHARE * clearance_mm and error_mm > apart_mm / 3:
            verdict, note = CheckVerdict.MARGINAL, Message("another peg errs the opposite way")
        findings.append(PegFinding(peg, verdict, note, tips_mm[peg]))
    return findings


def merged(findings: Sequence[PegFinding], pegs: int) -> list[PegFinding]:
    """Reduces the findings to one for each peg: the first of its worst, with any measured offset."""
    summary = []
    for peg in range(pegs):
        own = [finding for finding in findings if finding.peg == peg]
        own = own or [PegFinding(peg, CheckVerdict.MARGINAL, Message("not tried"))]
        verdict = worst(finding.verdict for finding in own)
        note = next(finding.note for finding in own if finding.verdict is verdict)
        offset_mm = next((each.offset_mm for each in own if each.offset_mm is not None), None)
        summary.append(PegFinding(peg, verdict, note, offset_mm))
    return summary
