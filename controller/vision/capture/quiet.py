"""Silences OpenCV's messages and sets its timeouts, without importing it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2
_SETTINGS = {
    "OPENCV_LOG_LEVEL": "SILENT",
    # FFmpeg's complaints quote the URL, password and all.
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    "OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT": "2",
    # With hardware transforms, Media Foundation can take minutes to open a camera.
    "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0",
}


def prepare_opencv() -> None:
    """Quietens OpenCV and sets its timeouts.

    Call it before OpenCV is imported, since only then does Windows heed it all.

    A variable that the user has set is left alone.
    """
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    if (cv2 := sys.modules.get("cv2")) and os.environ["OPENCV_LOG_LEVEL"] == "SILENT":
        getattr(cv2.utils, "logging", cv2).setLogLevel(0)


@contextmanager
def stderr_discarded() -> Iterator[None]:
    """Discards what native code prints to standard error. It silences every thread, so be brief."""
    kept, nowhere = os.dup(_STDERR), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
        os.close(nowhere)
