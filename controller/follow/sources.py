"""Frames from a video file, as fast as they can be read, or from a camera, as they come."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from calibration.messages import Message
from controller.errors import InputError
from controller.follow.follower import Frame
from controller.vision.camera import Camera, thumbnail_of
from controller.vision.hand_watch.hindsight import emptiest
from controller.vision.reading import Image
from firmware_protocol.clock import Clock

_USUAL_FRAMES_PER_S = 30.0
_ENOUGH_FRAMES_PER_S = 14.0
_SAMPLES = 11
_LIVE_PERIOD_S = 0.08
_WARMING_UP_S = 1.0
"""A webcam's first frames come before it has found its exposure."""


class VideoFile:
    """A film on disk. Frames are numbered from 0."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.frames_read = 0
        if not path.is_file():
            raise InputError(Message("There is no video at {path}. Check the name.", path=path))
        capture = self._open()
        try:
            if not capture.read()[0]:
                raise InputError(
                    Message(
                        "Cannot play the video {path}. Save it again as MP4 (H.264).", path=path
                    )
                )
            rate = capture.get(cv2.CAP_PROP_FPS)
            self._frames_per_s = rate if 0 < rate <= 1000 else _USUAL_FRAMES_PER_S
        finally:
            capture.release()

    def frames(self) -> Iterator[Frame]:
        """Yields the frames in order. Of a fast film, only every second or third one is needed."""
        stride = max(int(self._frames_per_s / _ENOUGH_FRAMES_PER_S), 1)
        capture = self._open()
        try:
            for number in count():
                if not capture.grab():
                    return
                self.frames_read = number + 1
                if number % stride == 0 and (image := capture.retrieve()[1]) is not None:
                    yield Frame(number, number / self._frames_per_s, cast(Image, image))
        finally:
            capture.release()

    def emptiest(self, taught: Sequence[Image] = ()) -> Image:
        """Returns the picture least likely to have a hand in it, of these and of some from the film.

        A film may begin with a hand in view, so its first frame cannot be taken for the empty scene.
        """
        return emptiest(taught, self._samples())

    def _samples(self) -> list[Image]:
        capture, samples = self._open(), []
        last = max(capture.get(cv2.CAP_PROP_FRAME_COUNT) - 1, 0)
        for number in np.unique(np.linspace(0, last, _SAMPLES).astype(int)).tolist():
            if number:
                capture.set(cv2.CAP_PROP_POS_FRAMES, number)
            if (sample := thumbnail_of(cast(Image | None, capture.read()[1]))) is not None:
                samples.append(sample)
        capture.release()
        return samples

    def _open(self) -> cv2.VideoCapture:
        # Absolute, or FFmpeg would take a colon in the name for a protocol.
        capture = cv2.VideoCapture(str(self._path.resolve()), cv2.CAP_FFMPEG)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture


def live_frames(camera: Camera, clock: Clock) -> Iterator[Frame | None]:
    """Yields about twelve frames a second for ever, and None whenever the camera has no new one."""
    clock.sleep(_WARMING_UP_S)
    number, taken_s = 0, -math.inf
    while True:
        now_s = clock.now_s()
        if (image := camera.frame_after(taken_s)) is None:
            yield None
        else:
            yield Frame(number, now_s, image)
            number, taken_s = number + 1, now_s
        clock.sleep(max(now_s + _LIVE_PERIOD_S - clock.now_s(), 0.01))
