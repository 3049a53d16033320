"""Fits a model of the arm, and a line for each peg, to taught joint readings.

A servo's zero is only roughly the model's, which bends and stretches short moves by up to a
tenth. So the zeros are fitted to what is known of the taught poses: each peg is upright, the
board has a stated height, and the gripper had a stated pitch. The pegs' lines then pass through the
taught points themselves, and the model only fills the gaps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from calibration.geometry import PegAxis, Vector, upright_axis
from calibration.so101 import gripper
from calibration.so101.kinematics import ELBOW, JAW, LIFT, ROLL, SIDEWAYS_ROLL_DEG, WRIST, ArmModel

# How far each kind of knowledge is trusted.
_POINT_SIGMA_MM = 1.5
_BOARD_SIGMA_MM = 2.0
_PITCH_SIGMA_DEG = 2.0
_ZERO_SIGMA_DEG = 4.0


@dataclass(frozen=True)
class TaughtPeg:
    """One peg's readings: with a held disk on the board, and with its underside `rise_mm` higher."""

    low_deg: Vector
    high_deg: Vector
    rise_mm: float


@dataclass(frozen=True)
class TaughtGrip:
    """How the disk was held: sideways, its underside level with the lowest fingertip."""

    diameter_mm: float
    pitch_deg: float


def underside_mm(model: ArmModel, joints_deg: Vector, grip: TaughtGrip) -> Vector:
    """Gives the centre of the held disk's underside."""
    point_mm = model.forward(joints_deg, grip.diameter_mm / 2).point_mm
    point_mm[2] -= gripper.overhang_mm(grip.diameter_mm, grip.pitch_deg)
    return point_mm


def fit_model(
    pegs: Sequence[TaughtPeg], grip: TaughtGrip, board_height_mm: float, arm: ArmModel
) -> ArmModel:
    """Gives the arm with its zeros fitted afresh."""
    poses_deg = np.array([pose for peg in pegs for pose in (peg.low_deg, peg.high_deg)])
    mean_deg = poses_deg.mean(axis=0)
    drawn_zeros_deg = arm.drawn_zeros_deg[[LIFT, ELBOW, WRIST]]
    rises_mm = np.array([[0.0, 0.0, peg.rise_mm] for peg in pegs])

    def model_with(bending_zeros_deg: Vector) -> ArmModel:
        zeros_deg = np.zeros(6)
        zeros_deg[[LIFT, ELBOW, WRIST]] = bending_zeros_deg
        # LeRobot's zero for the roll is however the owner held it, so only teaching can tell.
        zeros_deg[ROLL] = SIDEWAYS_ROLL_DEG - mean_deg[ROLL]
        zeros_deg[JAW] = gripper.jaw_deg(grip.diameter_mm) - mean_deg[JAW]
        return replace(arm, zeros_deg=zeros_deg)

    def misfit(bending_zeros_deg: Vector) -> Vector:
        model = model_with(bending_zeros_deg)
        points_mm = np.array([underside_mm(model, pose, grip) for pose in poses_deg])
        lows_mm, highs_mm = points_mm[0::2], points_mm[1::2]
        return np.concatenate(
            [
                (highs_mm - lows_mm - rises_mm).ravel() / (_POINT_SIGMA_MM * np.sqrt(2)),
                [(lows_mm[:, 2].mean() - board_height_mm) / _BOARD_SIGMA_MM],
                [(model.forward(mean_deg).pitch_deg - grip.pitch_deg) / _PITCH_SIGMA_DEG],
                (bending_zeros_deg - drawn_zeros_deg) / _ZERO_SIGMA_DEG,
            ]
        )

    return model_with(least_squares(misfit, drawn_zeros_deg).x)


def taught_axis(model: ArmModel, peg: TaughtPeg, grip: TaughtGrip, peg_length_mm: float) -> PegAxis:
    """Gives the line through a peg's two taught points, or an upright one if it has only one."""
    foot_mm = underside_mm(model, peg.low_deg, grip)
    if not peg.rise_mm:
        return upright_axis(foot_mm, peg_length_mm)
    high_mm = underside_mm(model, peg.high_deg, grip)
    return PegAxis(foot_mm, foot_mm + (high_mm - foot_mm) * peg_length_mm / peg.rise_mm)
