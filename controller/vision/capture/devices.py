"""Finds the webcams that are plugged in, by names that outlast unplugging."""

import platform
from dataclasses import dataclass
from pathlib import Path

import cv2

from calibration.messages import Message, sentences
from controller.errors import DeviceError
from controller.vision.capture import ribbon

RIBBON = -1
"""Stands in place of an OpenCV backend, for a Raspberry Pi's ribbon camera."""

_NUMBERS_TO_OFFER = 4
_LINK_FOLDERS = (Path("/dev/v4l/by-id"), Path("/dev/v4l/by-path"))
# DirectShow first: Media Foundation can take minutes to open.
_BACKENDS = {
    "Linux": (cv2.CAP_V4L2,),
    "Darwin": (cv2.CAP_AVFOUNDATION,),
    "Windows": (cv2.CAP_DSHOW, cv2.CAP_MSMF),
}


@dataclass(frozen=True)
class Webcam:
    """A camera that is plugged in, with one backend by which it can be opened."""

    identity: str
    """What to store in a rig file."""
    name: str
    index: int
    """The backend's number for it, which holds only until something is plugged in or out."""
    path: str
    backend: int


def list_cameras() -> list[Webcam]:
    """Lists each webcam once, and opens none."""
    first: dict[str, Webcam] = {}
    for webcam in _every_way_in():
        first.setdefault(webcam.identity, webcam)
    return list(first.values())


def ways_into(webcam: Webcam) -> list[Webcam]:
    """Finds that same camera again, by each backend, best first. Empty if it is unplugged."""
    return [w for w in _every_way_in() if (w.identity, w.name) == (webcam.identity, webcam.name)]


def find_webcam(source: str) -> Webcam:
    """Finds a webcam by its index, identity, device path or name."""
    webcams = list_cameras()
    path = str(Path(source).resolve()) if Path(source).is_absolute() else source
    found = [w for w in webcams if source in (str(w.index), w.identity) or path == w.path]
    found = found or [w for w in webcams if w.name.casefold() == source.casefold()]
    if len(found) == 1 or (found and source.isdigit()):
        return found[0]
    choices = "; ".join(f"{w.index} ({w.name}, {w.identity})" for w in found or webcams)
    if found:
        raise DeviceError(
            Message(
                "Several cameras are called {name}. Choose one of: {choices}.",
                name=source,
                choices=choices,
            )
        )
    # It may be a URL that lacks its scheme, and holds a password.
    cause = Message("There is no camera or file {name}.", name=source.partition("?")[0])
    if "@" in source:
        cause = Message("There is no camera or file by that name.")
    advice = Message("Choose one of: {choices}.", choices=choices) if webcams else _how_to_get_one()
    raise DeviceError(sentences(cause, advice))


def _how_to_get_one() -> str:
    on_a_pi = any(ribbon.is_part_of_ribbon_camera(w.name) for w in _through_opencv())
    if on_a_pi and ribbon.find_tool() is None:
        return Message(
            "Plug in a webcam. For a Raspberry Pi's ribbon camera, whoever looks after this "
            "computer must run `sudo apt install rpicam-apps`."
        )
    return Message("Plug in a webcam, or give a URL or file.")


def _every_way_in() -> list[Webcam]:
    webcams = [w for w in _through_opencv() if not ribbon.is_part_of_ribbon_camera(w.name)]
    return webcams + [
        Webcam(f"rpicam:{found.socket}", f"Raspberry Pi {found.sensor}", found.index, "", RIBBON)
        for found in ribbon.list_ribbon_cameras()
    ]


def _through_opencv() -> list[Webcam]:
    backends = _BACKENDS.get(platform.system(), ())
    try:
        from cv2_enumerate_cameras import enumerate_cameras
    except ImportError:  # It has no build for Windows on ARM, where a webcam has only its number.
        numbers = range(_NUMBERS_TO_OFFER)
        return [Webcam(str(n), f"#{n}", n, "", backend) for backend in backends for n in numbers]
    webcams = []
    for backend in backends:
        for found in sorted(enumerate_cameras(backend), key=lambda found: found.index):
            name, path = found.name or "", found.path or ""
            webcams.append(
                Webcam(_identity(path, backend) or name, name, found.index, path, backend)
            )
    return webcams


def _identity(path: str, backend: int) -> str:
    if backend == cv2.CAP_V4L2:
        links = (link for folder in _LINK_FOLDERS for link in sorted(folder.glob("*")))
        return next((str(link) for link in links if link.resolve() == Path(path)), path)
    # Windows ends the path with a class that differs between its two backends.
    return path.partition("#{")[0]
