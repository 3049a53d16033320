"""Refuses a measurement by markers that cannot be trusted, and says why."""

import numpy as np

from calibration.auto import estimate as unknowns
from calibration.auto.detection import Sightings
from calibration.auto.fitting import Fit
from calibration.auto.observations import Evidence
from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.schema import Puzzle
from calibration.so101.kinematics import JOINT_NAMES
from calibration.so101.markers import KIT_PEG_COUNTS

FEWEST_BOARD_MARKERS = 3

_FEWEST_POSES = 4
_STEADY_MARKER_SIZES = 0.025
_WORST_MISFIT = 2.5
_WORST_SLIP_DEG = 0.45
_WORST_FOCAL_LENGTH = 0.04
_WORST_ZERO_DEG = 15.0
_WORST_PRINT_SCALE = 0.015
_WORST_BOARD_HEIGHT_MM = 6.0
_WORST_BOARD_TILT_DEG = 2.5
_WORST_CLIP_MM, _WORST_CLIP_DEG = 2.0, 4.0
_WORST_LINK_MM = 3.5
_WORST_UNCERTAINTY_MM = 1.6


class PoorFitError(RigError):
    """What was seen of the markers does not add up."""


class UnseenError(PoorFitError):
    """The camera saw too few of the markers."""


def check_board_seen(board_px: Sightings, puzzle: Puzzle) -> None:
    """Raises unless the camera sees enough of the board's markers."""
    if puzzle.pegs not in KIT_PEG_COUNTS:
        raise UnseenError(
            Message(
                "No kit board has {pegs} pegs, so this one has no markers. Teach the pegs by hand "
                "(`hanoi calibrate pegs`).",
                pegs=puzzle.pegs,
            )
        )
    if len(board_px) < FEWEST_BOARD_MARKERS:
        raise UnseenError(
            Message(
                "The camera sees {seen} of the {all} markers of the kit's {pegs}-peg board, and "
                "needs {needed}. Aim it so that they all show, sharp and uncovered. For a board "
                "without markers, teach the pegs by hand (`hanoi calibrate pegs`).",
                seen=len(board_px),
                all=2 * puzzle.pegs,
                pegs=puzzle.pegs,
                needed=FEWEST_BOARD_MARKERS,
            )
        )


def check_steady(before_px: Sightings, after_px: Sightings) -> None:
    """Raises if the board's markers moved in the picture, or were covered, between two looks."""
    shifts = [
        np.abs(after_px[number] - corners_px).max() / np.ptp(corners_px, axis=0).max()
        for number, corners_px in before_px.items()
        if number in after_px
    ]
    if not shifts or np.median(shifts) > _STEADY_MARKER_SIZES:
        raise PoorFitError(
            Message(
                "The camera or the board moved, or was covered, while the arm was measuring. "
                "Fix both firmly, keep clear, and try again."
            )
        )


def check_hand_seen(evidence: Evidence, shown: int) -> None:
    """Raises unless the gripper's marker was seen in enough poses, and the right way up."""
    seen = len(evidence.hand_px)
    if seen < max(_FEWEST_POSES, shown / 3):
        raise UnseenError(
            Message(
                "The camera saw the gripper's marker in {seen} of {shown} poses. Clip it on "
                "the side of the gripper that faces the camera, and draw the camera back or "
                "tilt it up until it sees 200 mm above the board.",
                seen=seen,
                shown=shown,
            )
        )
    hand, board = (
        np.mean([complex(*(corners[1] - corners[0])) for corners in sightings_px])
        for sightings_px in (evidence.hand_px, evidence.board_px.values())
    )
    if abs(np.angle(hand / board, deg=True)) > 60:
        raise PoorFitError(
            Message(
                "The gripper's marker is not the same way up as the board's. Turn it in its "
                "clip, or turn the board so that its markers lie between the pegs and the "
                "camera."
            )
        )


def check_fit(fit: Fit, puzzle: Puzzle) -> None:
    """Raises if the fit shows a wrong lens, a misplaced part or a loose joint."""
    if cause := _wrong_lens(fit) or _wrong_part(fit, puzzle) or _unexplained(fit):
        raise PoorFitError(Message("The measurement is refused: {cause}.", cause=cause))


def check_certainty(uncertainty_mm: float) -> None:
    """Raises if the pegs' places are too uncertain to play by."""
    if uncertainty_mm > _WORST_UNCERTAINTY_MM:
        raise PoorFitError(
            Message(
                "The measurement is refused: it places the pegs only to ±{uncertainty_mm:.1f} mm. "
                "Bring the camera nearer, with all the markers in view, or measure its lens "
                "(`hanoi calibrate lens`).",
                uncertainty_mm=uncertainty_mm,
            )
        )


def _wrong_lens(fit: Fit) -> str | None:
    focal_px = fit.estimate.camera_matrix[0, 0]
    if fit.lens is None or abs(focal_px / fit.lens.fx - 1) < _WORST_FOCAL_LENGTH:
        return None
    return Message(
        "the focal length measures {focal_px:.0f} px, and the rig's [lens] says {fx:.0f}. Measure "
        "this camera's lens (`hanoi calibrate lens`), or delete that section",
        focal_px=focal_px,
        fx=fit.lens.fx,
    )


def _wrong_part(fit: Fit, puzzle: Puzzle) -> str | None:
    """Names a part that the fit explains only by putting it far from what it should be."""
    if fit.misfit > 2 * _WORST_MISFIT:
        return None  # Then the values mean nothing.
    values, board = fit.estimate.values, fit.estimate.from_board
    scale = values[unknowns.PRINT_SCALE]
    if abs(scale - 1) > _WORST_PRINT_SCALE:
        return Message(
            "the markers seem to be printed at about {scale:.0%} of their size. Print "
            "them at 100%, not fitted to the page, and check the sheet's ruler",
            scale=scale,
        )
    if _largest(fit.estimate.zeros_deg) > _WORST_ZERO_DEG:
        joint = int(np.abs(fit.estimate.zeros_deg).argmax())
        return Message(
            "the zero of {joint} is {zeros_deg:+.0f}° out. Calibrate the arm's servos again",
            joint=JOINT_NAMES[joint],
            zeros_deg=fit.estimate.zeros_deg[joint],
        )
    if abs(board[2, 3] - puzzle.board_height_mm) > _WORST_BOARD_HEIGHT_MM:
        return Message(
            "the board's top is about {found_mm:.0f} mm above the arm's foot, and "
            "board_height_mm says {board_height_mm:g}. Correct the rig file",
            found_mm=board[2, 3],
            board_height_mm=puzzle.board_height_mm,
        )
    if (tilt_deg := np.degrees(np.arccos(min(board[2, 2], 1)))) > _WORST_BOARD_TILT_DEG:
        return Message(
            "the board and the arm's base lean {tilt_deg:.0f}° apart. Clamp both flat",
            tilt_deg=tilt_deg,
        )
    turn_deg, shift_mm = values[unknowns.CLIP].reshape(2, 3)
    if _largest(shift_mm) > _WORST_CLIP_MM or _largest(turn_deg) > _WORST_CLIP_DEG:
        return Message(
            "the gripper's marker is not where its clip should hold it. Press the clip home"
        )
    if _largest(values[unknowns.STRETCHES]) > _WORST_LINK_MM:
        return Message(
            "the arm's links do not measure as an SO-101's. Check the clip and the arm's model"
        )
    return None


def _unexplained(fit: Fit) -> str | None:
    """Says which joint seems loose, if the sightings miss the fit by too much."""
    slips_deg = np.sqrt((fit.joint_slips_deg**2).mean(axis=0))
    if fit.misfit <= _WORST_MISFIT and slips_deg.max() <= _WORST_SLIP_DEG:
        return None
    return Message(
        "the gripper's marker strays {rms_px:.1f} px from where the joints put it, most "
        "of all as if {joint} were loose. Tighten the arm's screws and the clip. If the "
        "camera's picture lags, raise latency_s",
        rms_px=fit.rms_px,
        joint=JOINT_NAMES[int(slips_deg.argmax())],
    )


def _largest(values: Vector) -> float:
    return float(np.abs(values).max())
