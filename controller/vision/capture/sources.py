"""Opens whatever a user names as a camera."""

import os
from functools import partial
from pathlib import Path

from calibration.messages import Message
from controller.errors import DeviceError
from controller.vision.camera import Camera
from controller.vision.capture.address import Address
from controller.vision.capture.devices import RIBBON, find_webcam
from controller.vision.capture.files import open_files
from controller.vision.capture.live import LiveCamera, Patience
from controller.vision.capture.network import HttpFeed, RtspFeed
from controller.vision.capture.quiet import prepare_opencv
from controller.vision.capture.ribbon import RibbonFeed
from controller.vision.capture.webcam import WebcamFeed, ask_permission
from firmware_protocol.clock import Clock

NETWORK_PATIENCE = Patience(opening_s=15.0)
WEBCAM_PATIENCE = Patience(opening_s=30.0)


def open_camera(source: str, clock: Clock, *, width_px: int = 640, height_px: int = 480) -> Camera:
    """Opens a camera and waits for a good frame, or raises `DeviceError`. Call it on the main thread.

    `source` is a webcam's index, device path, name or identity; an http(s) or rtsp URL; or a
    picture, a folder of pictures or a video. The size is a request, and only a webcam hears it.
    """
    prepare_opencv()
    source = source.strip()
    if not source:
        raise DeviceError(Message("No camera is named. Give a webcam's number, a URL or a file."))
    if "://" in source:
        address = Address.parse(source)
        feed = HttpFeed if address.scheme.startswith("http") else RtspFeed
        return LiveCamera(
            Message("at {address}", address=str(address)),
            lambda: feed(address),
            clock,
            NETWORK_PATIENCE,
        )
    # `os.path` answers False for a name that could not be a path, where `Path` raises.
    path = os.path.expanduser(source)  # noqa: PTH111
    if not source.isdigit() and (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113
        return open_files(Path(path), clock)
    webcam = find_webcam(source)
    if webcam.backend == RIBBON:
        open_feed = partial(RibbonFeed, webcam.index, webcam.name, width_px, height_px)
        return LiveCamera(webcam.name, open_feed, clock, WEBCAM_PATIENCE)
    ask_permission(webcam)
    return LiveCamera(
        webcam.name, lambda: WebcamFeed(webcam, width_px, height_px), clock, WEBCAM_PATIENCE
    )
