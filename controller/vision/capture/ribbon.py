"""Reads a Raspberry Pi's ribbon camera through the system's own `rpicam-vid`.

Such a camera shows as V4L2 devices, but only libcamera can make pictures from them.
"""

import json
import os
import re
import select
import shutil
import subprocess
import tempfile
from dataclasses import dataclass

from calibration.messages import Message
from controller.errors import DeviceError
from controller.vision.capture.feed import Frame
from controller.vision.capture.jpeg_stream import JpegStream

SILENCE_S = 6.0

_TOOLS = ("rpicam-vid", "libcamera-vid")
"""The second is its name before the end of 2023."""
_V4L2_NAMES = ("unicam", "rp1-cfe", "bcm2835-isp", "pispbe")
_LISTED = re.compile(r"^(\d+) : (\S+) \[[^\]]*\] \((.+)\)", re.MULTILINE)
_SETTLING_MS = 1500
_LONGEST_RUN_S = 10.0
_GULP_BYTES = 1 << 20


@dataclass(frozen=True)
class RibbonCamera:
    """A ribbon camera, as `rpicam-vid --list-cameras` lists it."""

    index: int
    sensor: str
    socket: str
    """Its path in the device tree, which stays the same from one start to the next."""


def is_part_of_ribbon_camera(v4l2_name: str) -> bool:
    return v4l2_name.startswith(_V4L2_NAMES)


def find_tool() -> str | None:
    """Gives the path of `rpicam-vid`, under either of its names, or None if it is not installed."""
    return next(filter(None, map(shutil.which, _TOOLS)), None)


def list_ribbon_cameras() -> list[RibbonCamera]:
    listing = _output_of(["--list-cameras"])
    return [RibbonCamera(int(index), *names) for index, *names in _LISTED.findall(listing)]


class RibbonFeed:
    """Runs `rpicam-vid` with its exposure held still, and reads the JPEGs that it prints."""

    may_repeat_s = 0.0

    def __init__(self, index: int, name: str, width_px: int, height_px: int) -> None:
        self._name = name
        options = [f"--camera={index}", f"--width={width_px}", f"--height={height_px}"]
        options += ["--nopreview", "--codec=mjpeg", "--framerate=30"]
        locks = _settled_settings(options)
        self.summary = (
            f"{name}, {width_px} x {height_px}, MJPG, "
            f"{'exposure and white balance' if locks else 'nothing'} locked"
        )
        self._jpegs = JpegStream()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (A pipe would fill, and block it.)
        streaming = ["--quality=85", "--timeout=0", "--flush", "--output", "-"]
        self._process = subprocess.Popen(
            [find_tool() or _TOOLS[0], *options, *locks, *streaming],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    def read(self) -> Frame:
        """Waits for the next frame, and raises `DeviceError` after `SILENCE_S` without one.

        It must give up by itself, since the camera is not free again until the process has ended.
        """
        pipe = self._process.stdout
        while pipe and select.select([pipe], [], [], SILENCE_S)[0]:
            if not (received := os.read(pipe.fileno(), _GULP_BYTES)):
                break
            if jpeg := self._jpegs.newest(received):
                return Frame(jpeg)
        self._log.seek(0)
        errors = re.findall(r"ERROR:? \** ?(.*?) ?\**$", self._log.read().decode("latin-1"), re.M)
        raise DeviceError(
            Message(
                "The camera {name} sends no pictures ({cause}). Close other programs that use it. "
                "If there are none, switch off and check both ends of its ribbon.",
                name=self._name,
                cause=errors[-1] if errors else Message("it gave no reason"),
            )
        )

    def close(self) -> None:
        with self._process, self._log:
            self._process.kill()


def _settled_settings(options: list[str]) -> list[str]:
    """Lets the camera adjust itself, and gives the options that hold it where it settled."""
    metadata = _output_of([*options, f"--timeout={_SETTLING_MS}", "--metadata", "-"])
    try:
        last = json.loads(metadata)[-1]
        red, blue = last["ColourGains"]
        settings = [f"--shutter={last['ExposureTime']}", f"--gain={last['AnalogueGain']}"]
    except (ValueError, LookupError, TypeError):
        return []
    # A lens that can focus would otherwise follow the arm.
    focus = [f"--lens-position={last['LensPosition']}"] if "LensPosition" in last else []
    return [*settings, f"--awbgains={red},{blue}", *focus]


def _output_of(options: list[str]) -> str:
    if (tool := find_tool()) is None:
        return ""
    try:
        return subprocess.run(
            [tool, *options],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="latin-1",
            timeout=_LONGEST_RUN_S,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
