"""Turns the light that reaches the camera into the picture that it hands over."""

import math
from statistics import NormalDist
from typing import cast

import cv2
import numpy as np

from sim.optics.room import Room
from sim.optics.view import Field, Picture, View

_NOISE_OFFSETS = 1 << 16
_DRIFT_PERIODS_S = np.array([23.0, 71.0, 310.0])
_DRIFT_WEIGHTS = np.array([0.2, 0.35, 0.45])


class Sensor:
    """Adds a webcam's drift, blur and noise to a picture."""

    def __init__(self, view: View, room: Room, rng: np.random.Generator) -> None:
        self._room = room
        self._rng = rng
        self._phases = rng.uniform(0, math.tau, (2, len(_DRIFT_PERIODS_S)))
        # Fresh noise would cost more than the rest of a frame, so each frame takes a different
        # stretch of one long run. Most of it is common to a pixel's three colours.
        shape = (view.width_px * view.height_px + _NOISE_OFFSETS, 3)
        own = rng.integers(0, 256, shape, np.uint8)
        common = cv2.merge([rng.integers(0, 256, (shape[0], 1), np.uint8)] * 3).reshape(shape)
        bell = np.array([NormalDist().inv_cdf((i + 0.5) / 256) for i in range(256)], np.float32)
        noise = cv2.addWeighted(cv2.LUT(own, bell), 0.6, cv2.LUT(common, bell), 0.8, 0)
        # As two arrays of bytes, which OpenCV adds ten times faster than one with signs.
        self._up, self._down = (
            cv2.convertScaleAbs(np.maximum(sign * noise, 0), alpha=room.noise) for sign in (1, -1)
        )
        self._offset = 0

    def expose(self, lit: Picture, kept: Field, brightness: float, time_s: float) -> Picture:
        """Gives the finished picture.

        `kept` is the share of the light that shadows and vignetting leave, at any size.
        """
        height, width = lit.shape[:2]
        gains = [gain * max(brightness, 0.0) for gain in self._gains(time_s)]
        top = max(*gains, 1e-6)
        tinted = cv2.merge([cv2.convertScaleAbs(kept, alpha=255 * gain / top) for gain in gains])
        picture = cv2.multiply(lit, cv2.resize(tinted, (width, height)), scale=top / 255)
        blur_px = self._room.blur_px
        if blur_px > 0:
            picture = cv2.GaussianBlur(picture, (2 * math.ceil(1.6 * blur_px) + 1,) * 2, blur_px)
        # Never the same stretch twice running, which would look like a frozen camera.
        self._offset = (self._offset + int(self._rng.integers(1, _NOISE_OFFSETS))) % _NOISE_OFFSETS
        stretch = slice(self._offset, self._offset + width * height)
        cv2.add(picture, self._up[stretch].reshape(lit.shape), dst=picture)
        cv2.subtract(picture, self._down[stretch].reshape(lit.shape), dst=picture)
        return cast(Picture, picture)

    def _gains(self, time_s: float) -> list[float]:
        """Gives the gains of blue, green and red, which drift with time."""
        waves = np.sin(math.tau * time_s / _DRIFT_PERIODS_S + self._phases) @ _DRIFT_WEIGHTS
        exposure, warmth = (self._room.exposure_drift * waves).tolist()
        red, green, blue = self._room.colour_cast
        balance = ((1 - warmth / 2) * blue, green, (1 + warmth / 2) * red)
        return [gain * (1 + exposure) for gain in balance]
