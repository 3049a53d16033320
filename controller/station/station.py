"""An arm, a camera and a clock. Nothing that is given one can tell whether they are real."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from typing import Self, TypeVar

from calibration.messages import Message
from calibration.rig.file import RigFile
from calibration.rig.schema import PegClicks, required
from controller.arms.cartesian_arm import CartesianArm
from controller.arms.so101.driver import So101
from controller.control.board_reader import Worker
from controller.control.interlock import Interlock, Stop
from controller.control.joint_loop import JointLoop
from controller.errors import DeviceError
from controller.journal.traffic import Traffic
from controller.prompter import Prompter
from controller.show.events import Event
from controller.vision.camera import Camera
from controller.vision.capture.live import problem_with
from controller.vision.hand_watch.from_rig import hand_watch_for
from controller.vision.reading import Image
from controller.web.backend import SimControls
from firmware_protocol.clock import Clock
from firmware_protocol.link import Link

_Driver = TypeVar("_Driver", So101, CartesianArm)

_WEBCAM_LATENCY_S = 0.2
_RTSP_LATENCY_S = 1.5


@dataclass(frozen=True)
class StandIns:
    """Holds the simulator's people, for the steps that need somebody."""

    prompter: Callable[[], Prompter]
    click_pegs: Callable[[], list[PegClicks]]
    hear: Callable[[Event], Event]
    """Lets them hear an event, and gives it back with the simulator's verdict if it is a summary."""
    confirms: Callable[[], bool]
    """Says whether they have cleared the way since they were last asked to."""


@dataclass(frozen=True)
class Station:
    """Opens its devices when they are first asked for, and closes them when the `with` block ends.

    To change a part, make another station with `dataclasses.replace` before anything is connected.
    """

    rig_file: RigFile
    clock: Clock
    stop: Stop
    worker: Worker
    open_link: Callable[[], Link]
    open_camera: Callable[[], Camera]
    stand_ins: StandIns | None = None
    opened: ExitStack = field(default_factory=ExitStack)
    door_open: Callable[[], bool] | None = None
    """Says whether the door is open. It is None where no door switch is fitted."""
    _connection: ExitStack = field(default_factory=ExitStack, init=False)
    _cameras: list[Camera] = field(default_factory=list, init=False, repr=False)
    controls: SimControls | None = None
    traffic: Traffic | None = None
    """The latest bytes on every link that `open_link` has given."""
    _interlocks: dict[object, Interlock] = field(default_factory=dict, repr=False)
    """Shared with the stations that `replace` makes, so that none of them loses the hand watch."""

    @property
    def interlock(self) -> Interlock:
        """Gives the one interlock that guards every control loop of this station."""
        parts = (self.clock, self.stop, self.door_open)
        key = tuple(map(id, parts))
        if key not in self._interlocks:
            self._interlocks[key] = Interlock(*parts)
        return self._interlocks[key]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.opened:
            self._connection.close()

    def stand_in_prompter(self) -> Prompter | None:
        return self.stand_ins.prompter() if self.stand_ins else None

    def connect_arm(self) -> JointLoop:
        """Connects an SO-101 and checks it over. Nothing moves."""
        settings = required(self.rig_file.rig.arm, "arm")

        def connect() -> So101:
            return self.connect_driver(lambda link: So101(link, self.clock, settings))

        return JointLoop(connect, self.clock, self.interlock)

    def connect_driver(self, make: Callable[[Link], _Driver]) -> _Driver:
        """Makes a driver on a port that is opened afresh. Any earlier driver is closed first."""
        self._connection.close()
        with ExitStack() as connection:
            link = self.open_link()
            connection.callback(link.close)
            driver = make(link)
            connection.callback(driver.close)
            self._connection.enter_context(connection.pop_all())
        return driver

    def connect_camera(self, *, watches: bool = True) -> Camera:
        """Opens the camera once, which from then on also watches for hands whenever the arm moves.

        Leave `watches` on unless the rig's pictures, which the watch needs, cannot be read.
        """
        if self._cameras:
            return self._cameras[0]
        self._cameras.append(camera := self.open_camera())
        self.opened.callback(lambda: self._cameras.pop().close())
        if watches:
            self.interlock.watch_through(
                camera, cache(lambda: hand_watch_for(self.rig_file, self.camera_latency_s))
            )
        return camera

    @property
    def camera_latency_s(self) -> float:
        settings = required(self.rig_file.rig.camera, "camera")
        if settings.latency_s is not None:
            return settings.latency_s
        return _RTSP_LATENCY_S if settings.source.lower().startswith("rtsp") else _WEBCAM_LATENCY_S


_LONGEST_WAIT_FOR_FRAME_S = 5.0


def fresh_frame(station: Station, camera: Camera) -> Image:
    """Photographs the board as it is now, while the arm is not being driven."""
    after_s = station.clock.now_s() + station.camera_latency_s
    while (frame := camera.frame_after(after_s)) is None:
        if station.clock.now_s() > after_s + _LONGEST_WAIT_FOR_FRAME_S:
            raise DeviceError(
                problem_with(camera)
                or Message("The camera sends no new pictures. Check its cable, then try again.")
            )
        station.clock.sleep(0.02)
    return frame
