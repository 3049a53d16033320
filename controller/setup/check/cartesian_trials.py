"""Tries each peg with a real disk, for an arm that cannot feel a tip.

Two disks go round as they would in a game. The smallest then goes round twice more, aimed off to
one side and then to the other, which shows whether there is room to spare.
"""

from dataclasses import replace

import numpy as np

from calibration.cartesian.layout import CartesianLayout
from calibration.cartesian.reach import problem_at_peg
from calibration.check_verdict import CheckVerdict, PegFinding
from calibration.geometry import Vector
from calibration.messages import Message
from controller.control.board_reader import BoardReader
from controller.control.cartesian_mover import CartesianMover
from controller.puzzle import Move, State, apply_move
from controller.setup.trial_moves import lap, what_went_wrong

_HANDICAP_SHARE = 0.25
"""How far off the hard trials aim along x and y, as a share of the clearance."""


def measure_pegs(*_: object) -> list[PegFinding]:
    """Returns no findings, since these arms carry no marker to measure by."""
    return []


def try_pegs(
    mover: CartesianMover, reader: BoardReader, state: State, *, hard: bool
) -> list[PegFinding]:
    """Carries disks to each peg, and gives a finding for each move. `hard` adds moves aimed off.

    It stops at the first miss. Otherwise the disks end as they began.
    """
    planner, true_mm = mover.planner, np.zeros(3)
    off_mm = _HANDICAP_SHARE * planner.layout.puzzle.clearance_mm * np.array([1.0, 1.0, 0.0])
    trials = [(move, true_mm) for move in lap(state, min(2, reader.board.disks))]
    if hard:
        trials += [(move, aim_mm) for aim_mm in (off_mm, -off_mm) for move in lap(state, 1)]

    findings, lying_mm = [], true_mm
    for move, aim_mm in trials:
        # On a mat the camera finds the disk wherever it was left.
        from_mm = true_mm if planner.layout.puzzle.mat else lying_mm
        layout = _aimed(planner.layout, move, from_mm, aim_mm)
        if layout is None:
            findings.append(
                PegFinding(
                    move.target, CheckVerdict.MARGINAL, Message("there is no reach to spare")
                )
            )
            layout, aim_mm = planner.layout, true_mm
        mover.planner = replace(planner, layout=layout)
        mover.make(state, move)
        handicapped = aim_mm.any() or lying_mm.any()
        before, state, lying_mm = state, apply_move(state, move), aim_mm
        note = what_went_wrong(mover, reader, move, state)
        if note is None:
            findings.append(PegFinding(move.target, CheckVerdict.PASS))
            continue
        peg = move.target
        if reader.sight and reader.sight.reading.state == before:
            peg, note = (
                move.source,
                Message(
                    "the {name} could not take disk {disk}", name=layout.tool.name, disk=move.disk
                ),
            )
        if handicapped:
            aside_mm = np.linalg.norm(off_mm)
            note = Message("when aimed {aside_mm:.1f} mm off, {note}", aside_mm=aside_mm, note=note)
        return [
            *findings,
            PegFinding(peg, CheckVerdict.MARGINAL if handicapped else CheckVerdict.FAIL, note),
        ]
    return findings


def _aimed(
    layout: CartesianLayout, move: Move, lying_mm: Vector, aim_mm: Vector
) -> CartesianLayout | None:
    """Gives a layout that takes the disk where it was left, and puts it down off the peg's axis.

    Gives None if either place is out of reach.
    """
    layout = layout.shifted(move.source, lying_mm).shifted(move.target, aim_mm)
    return (
        None if any(problem_at_peg(layout, peg) for peg in (move.source, move.target)) else layout
    )
