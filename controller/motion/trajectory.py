"""Times a path through joint space, inside the speed and acceleration limits.

A trajectory is an array with a row of joint angles for each control period, from rest to rest.
"""

import math

import numpy as np
from scipy.interpolate import CubicSpline

from calibration.geometry import Vector
from controller.motion.pace import Pace

PERIOD_S = 0.02

_SHORTEST_STEP_DEG = 1e-6


def timed(waypoints_deg: Vector, pace: Pace, slowdown: float = 1.0) -> Vector:
    """Gives a smooth trajectory through the waypoints, which takes `slowdown` times the least time."""
    # Distance is that of whichever joint moves most, so one trapezoid keeps it at its limit.
    steps_deg = np.abs(np.diff(waypoints_deg, axis=0)).max(axis=1)
    moves = steps_deg > _SHORTEST_STEP_DEG
    if not moves.any():
        return waypoints_deg[-1:]
    distances_deg = np.concatenate([[0.0], np.cumsum(steps_deg[moves])])
    path = CubicSpline(distances_deg, waypoints_deg[np.concatenate([[True], moves])])

    length_deg = distances_deg[-1]
    top_speed_deg_s = min(pace.speed_deg_s, math.sqrt(length_deg * pace.acceleration_deg_s2))
    ramp_s = top_speed_deg_s / pace.acceleration_deg_s2
    least_s = length_deg / top_speed_deg_s + ramp_s
    periods = math.ceil(least_s * slowdown / PERIOD_S)
    while True:
        share = _trapezoid(np.linspace(0, 1, periods + 1), ramp_s / least_s)
        trajectory = np.asarray(path(share * length_deg), dtype=float)
        excess = demand(trajectory, pace)
        if excess <= 1:
            return trajectory
        periods = max(periods + 1, int(periods * excess))  # Bends cost acceleration too.


def demand(trajectory: Vector, pace: Pace) -> float:
    """Gives the factor by which a trajectory is faster than the pace allows. At most 1 keeps to it."""
    from_rest = np.vstack([trajectory[:1], trajectory, trajectory[-1:]])
    speed_deg_s = np.abs(np.diff(from_rest, axis=0)).max() / PERIOD_S
    acceleration_deg_s2 = np.abs(np.diff(from_rest, 2, axis=0)).max() / PERIOD_S**2
    return float(
        max(
            speed_deg_s / pace.speed_deg_s,
            math.sqrt(acceleration_deg_s2 / pace.acceleration_deg_s2),
        )
    )


def blended(first: Vector, second: Vector, most_periods: int, pace: Pace) -> Vector:
    """Joins two trajectories, starting the second up to `most_periods` early to round the corner."""
    for overlap in range(min(most_periods, len(first) - 1, len(second) - 1), 0, -1):
        trajectory = _overlapped(first, second, overlap)
        if demand(trajectory, pace) <= 1:
            return trajectory
    return _overlapped(first, second, 0)


def _overlapped(first: Vector, second: Vector, periods: int) -> Vector:
    trajectory = np.vstack([first, np.tile(first[-1], (len(second) - 1 - periods, 1))])
    trajectory[-len(second) :] += second - second[0]
    return trajectory


def _trapezoid(time: Vector, ramp: float) -> Vector:
    """Gives progress from 0 to 1 over a time from 0 to 1, of which each ramp takes the share `ramp`."""
    speed = 1 / (1 - ramp)
    return np.select(
        [time < ramp, time > 1 - ramp],
        [speed * time**2 / (2 * ramp), 1 - speed * (1 - time) ** 2 / (2 * ramp)],
        speed * (time - ramp / 2),
    )
