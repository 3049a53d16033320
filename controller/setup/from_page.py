"""The guided set-up, with its questions on the page. It runs on the control thread."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from calibration.check_verdict import CheckVerdict
from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.rig.file import RigFile
from calibration.rig.schema import PegClicks
from calibration.rig.store import draft_path
from controller.control.interlock import Stop, StoppedError
from controller.errors import HOLDING_ADVICE, DeviceError, InputError, PersonNeededError
from controller.prompter import Prompter
from controller.setup.context import SetupDevices, real_devices
from controller.setup.runners.base import LIMP_ADVICE
from controller.setup.viewfinder import Viewfinder
from controller.setup.wizard import Wizard
from controller.station.station import Station
from controller.vision.camera import Camera
from controller.vision.reading import Image
from controller.web.setup_prompter import SetupPrompter
from controller.web.setup_questions import MarkPegs
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError

_EXPLAINED = (RigError, InputError, PersonNeededError, DeviceError, LinkError)


class _Abandoned(BaseException):
    """Ends a set-up that the page has left. As with Ctrl-C, the arm holds, and no step can catch it."""


def set_up_from_page(page: SetupPrompter, rig_file: RigFile, stop: Stop) -> bool:
    """Runs the set-up, and says whether the rig came out fit to play. The page is told how."""
    plain = real_devices(lambda image, pegs: clicks_from(page, devices, image, pegs))
    with closing(Viewfinder(plain.clock)) as viewfinder:
        devices: SetupDevices = watched(_filmed(plain, viewfinder), page, stop)
        page.open(viewfinder.look, rehearsal=False)
        return set_up_at(page, devices, page, rig_file)


def set_up_at(
    page: SetupPrompter, devices: SetupDevices, prompter: Prompter, rig_file: RigFile
) -> bool:
    """Runs the wizard on these devices, tells the page how it ended, and says whether the rig passed."""

    def kept() -> dict[str, bool]:
        return {"draft": draft_path(rig_file.path).exists()}

    try:
        report = Wizard(devices, prompter, rig_file).run()
    except BaseException as trouble:
        kind = {_Abandoned: "left", StoppedError: "stopped"}.get(type(trouble), "trouble")
        notes = getattr(trouble, "__notes__", [])
        cause = Message("{error}", error=trouble) if kind == "trouble" else ""
        message = sentences(cause, LIMP_ADVICE if LIMP_ADVICE in notes else "")
        page.finish(
            {"kind": kind, "message": message, "holding": HOLDING_ADVICE in notes, **kept()}
        )
        if isinstance(trouble, (_Abandoned, *_EXPLAINED)):
            return False
        raise
    page.finish(
        {"kind": report.verdict, "camera": report.camera, **report.as_json(), **kept()},
        report.picture,
    )
    return report.verdict is not CheckVerdict.FAIL


def watched(devices: SetupDevices, page: SetupPrompter, stop: Stop) -> SetupDevices:
    """Gives devices that obey the page's stop, and end the set-up when the page leaves it."""
    has_left = False

    def before_waiting() -> None:
        nonlocal has_left
        if page.is_abandoned and not has_left:
            has_left = True  # Only once, because holding the arm takes a few more ticks.
            raise _Abandoned

    def station_for(rig_file: RigFile) -> Station:
        station = devices.station_for(rig_file)
        return replace(station, clock=_WatchedClock(station.clock, before_waiting), stop=stop)

    clock = _WatchedClock(devices.clock, before_waiting)
    return replace(devices, clock=clock, stop=stop, station_for=station_for)


def clicks_from(
    page: SetupPrompter, devices: SetupDevices, image: Image, pegs: int
) -> list[PegClicks]:
    """Asks the page for the pegs' places. Gives none if that was left to the simulated person."""
    page.show(image)
    page.ask(MarkPegs(pegs, width_px=image.shape[1], height_px=image.shape[0]))
    while (reply := page.reply()) is None:
        devices.interview(page).wait()
    return [] if reply.delegate else reply.clicks


@dataclass(frozen=True)
class _WatchedClock:
    """A clock that calls a check before each sleep, so that even a long step can be left."""

    clock: Clock
    before_waiting: Callable[[], None]

    def now_s(self) -> float:
        return self.clock.now_s()

    def sleep(self, duration_s: float) -> None:
        self.before_waiting()
        self.clock.sleep(duration_s)


def _filmed(devices: SetupDevices, viewfinder: Viewfinder) -> SetupDevices:
    """Gives devices whose camera is opened through the viewfinder, so that the page can show it."""

    def station_for(rig_file: RigFile) -> Station:
        station = devices.station_for(rig_file)

        def lend() -> Camera:
            station.opened.callback(viewfinder.take_back)
            return viewfinder.lend(station.open_camera)

        return replace(station, open_camera=lend)

    return replace(devices, station_for=station_for)
