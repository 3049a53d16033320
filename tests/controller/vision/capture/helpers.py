"""Pictures that say which they are, and waiting without fixed sleeps."""

import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.vision.capture.live import Patience

PATIENT = Patience(opening_s=60, silence_s=60, retry_s=0.02, closing_s=0.2)
"""No stall of a busy computer is taken for a fault of the camera."""
_BRISK = replace(PATIENT, opening_s=3, silence_s=0.3)
_rng = np.random.default_rng(0)


def picture(level, size=(48, 64)):
    """A grey with sensor noise, so no two are the same."""
    return np.clip(level + _rng.normal(0, 12, (*size, 3)), 0, 255).astype(np.uint8)


def jpeg(level):
    return cv2.imencode(".jpg", picture(level))[1].tobytes()


def shows(image, level):
    return image is not None and abs(image.mean() - level) < 6


def eventually(condition):
    deadline_s = time.monotonic() + 90
    while time.monotonic() < deadline_s:
        if condition():
            return
        time.sleep(0.005)
    pytest.fail("it never happened")


def hurried(camera):
    """Makes an open camera give up quickly on silence, for a test that is about to silence it."""
    camera._patience = _BRISK
    eventually(lambda: camera._connection.deadline_s <= time.monotonic() + _BRISK.opening_s)
    return camera


def comes_to_show(camera, clock, level):
    after_s = clock.now_s()
    eventually(lambda: shows(camera.frame_after(after_s), level))


def goes_silent(camera, clock):
    def silent():
        after_s = clock.now_s()
        time.sleep(0.15)
        return camera.frame_after(after_s) is None

    eventually(silent)
