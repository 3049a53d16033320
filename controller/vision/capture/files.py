"""Plays files in place of a camera. They play by the clock, and stay on their last frame."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import cast

import cv2

from calibration.messages import Message
from controller.errors import DeviceError, InputError
from controller.vision.camera import Camera, thumbnail_of
from controller.vision.capture.pictures import PICTURE_SUFFIXES, read_picture
from controller.vision.reading import Image
from firmware_protocol.clock import Clock

SLIDE_S = 1.0

_VIDEO_SUFFIXES = (".avi", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".webm", ".wmv")
_USUAL_FRAMES_PER_S = 30.0


def open_files(path: Path, clock: Clock) -> Camera:
    """Opens a picture, a folder of pictures or a video as a camera."""
    if path.is_dir():
        return _Slides(_pictures_in(path), clock)
    return _Video(path, clock) if path.suffix.lower() in _VIDEO_SUFFIXES else _Slides([path], clock)


class _Recording(ABC):
    """Plays frames by the clock, from the moment that it is made."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._start_s = clock, clock.now_s()
        self._index, self._is_open = 0, True

    def frame_after(self, after_s: float) -> Image | None:
        now_s = self._clock.now_s()
        image = self._frame_at(now_s - self._start_s) if now_s > after_s and self._is_open else None
        return None if image is None else image.copy()

    def thumbnail_after(self, after_s: float) -> Image | None:
        return thumbnail_of(self.frame_after(after_s))

    def close(self) -> None:
        self._is_open = False

    @abstractmethod
    def _frame_at(self, elapsed_s: float) -> Image | None: ...


class _Slides(_Recording):
    def __init__(self, paths: list[Path], clock: Clock) -> None:
        self._paths = paths
        try:
            self._image: Image | None = read_picture(paths[0])
        except InputError as error:
            raise DeviceError(str(error)) from None
        super().__init__(clock)

    def _frame_at(self, elapsed_s: float) -> Image | None:
        if (index := min(int(elapsed_s / SLIDE_S), len(self._paths) - 1)) != self._index:
            self._index, self._image = index, None
            with suppress(InputError):  # Any camera misses a frame now and then.
                self._image = read_picture(self._paths[index])
        return self._image


class _Video(_Recording):
    def __init__(self, path: Path, clock: Clock) -> None:
        # Absolute, or FFmpeg would take a colon in the name for a protocol.
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        came, self._image = self._capture.read()
        if not came:
            self._capture.release()
            raise DeviceError(
                Message("Cannot play the video {path}. Save it again as MP4 (H.264).", path=path)
            )
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._frames_per_s = rate if 0 < rate <= 1000 else _USUAL_FRAMES_PER_S
        super().__init__(clock)

    def close(self) -> None:
        super().close()
        self._capture.release()

    def _frame_at(self, elapsed_s: float) -> Image:
        while self._index + 1 <= elapsed_s * self._frames_per_s:
            came, image = self._capture.read()
            if not came:
                break
            self._image, self._index = image, self._index + 1
        return cast(Image, self._image)


def _pictures_in(folder: Path) -> list[Path]:
    """Lists a folder's pictures as a file manager orders them, with 2 before 10.

    It leaves out the hidden files that macOS makes.
    """
    paths = [p for p in folder.glob("[!.]*") if p.suffix.lower() in PICTURE_SUFFIXES]
    if not paths:
        raise DeviceError(
            Message(
                "The folder {folder} has no JPEG or PNG pictures. Choose another.", folder=folder
            )
        )
    return sorted(paths, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), p.name.casefold()))
