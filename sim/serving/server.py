"""Runs a world on the real clock, behind a serial port and a camera URL, for another process to drive."""

import threading
import time
from contextlib import ExitStack
from typing import Self

from sim.optics.lens import Lens
from sim.optics.view import Picture
from sim.serving.control_url import control_server
from sim.serving.mjpeg import MjpegServer
from sim.serving.serial_port import SerialEnd, open_serial_end
from sim.world import CAMERA_LATENCY_S, STEP_S, World

_REPLY_POLL_S = 0.002


class WorldServer:
    """Serves a world's serial port, camera and control URL while its `with` block lasts."""

    def __init__(self, world: World, serial_end: SerialEnd | None = None) -> None:
        self._world = world
        self._lock = threading.Lock()
        self._lens = Lens(world.view, world.noise("camera"))
        self._ending = threading.Event()
        self._plugged = True
        self._reply_expected_until_s = 0.0
        self._last_picture: Picture | None = None
        self._opened = opened = ExitStack()
        self._serial = serial_end or open_serial_end()
        opened.callback(self._serial.close)
        self.port = self._serial.name
        self.camera_url = opened.enter_context(MjpegServer(self._picture)).url
        self.control_url = opened.enter_context(control_server(world, self._lock)).url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def run(self) -> None:
        """Keeps the world in step with the real clock until `end` is called."""
        world = self._world
        epoch_s, wait_s = time.perf_counter() - world.time_s, STEP_S
        while not self._ending.is_set():
            data = self._serial.receive(wait_s)
            with self._lock:
                world.advance(max(time.perf_counter() - epoch_s - world.time_s, 0))
                wait_s = self._serve(data)

    def end(self) -> None:
        """Makes `run` return. Any thread may call it."""
        self._ending.set()

    def _serve(self, data: bytes) -> float:
        """Passes bytes both ways, and says how soon to look again."""
        wire, now_s = self._world.wire, self._world.time_s
        if wire.plugged != self._plugged:
            self._plugged = not self._plugged
            (self._serial.plug_in if self._plugged else self._serial.unplug)()
        if not self._plugged:
            return STEP_S
        wire.baud = self._serial.baud() or wire.baud
        if self._serial.was_opened():
            wire.open(now_s)
        if data:
            wire.send(data, now_s)
            self._reply_expected_until_s = now_s + STEP_S
        if answer := wire.arrived(now_s):
            self._serial.send(answer)
            self._reply_expected_until_s = 0.0
        if wire.next_arrival_s is not None:
            return min(wire.next_arrival_s - now_s, STEP_S)
        return _REPLY_POLL_S if now_s < self._reply_expected_until_s else STEP_S

    def _picture(self) -> Picture | None:
        with self._lock:
            world = self._world
            if world.troubles["camera-unplug"]:
                return None
            if world.troubles["camera-freeze"] and self._last_picture is not None:
                return self._last_picture
            taken_s = world.time_s - CAMERA_LATENCY_S
            moment = world.moment(taken_s)
            world.truth_log.excuses.picture_handed_over(moment.time_s, world.time_s)
        self._last_picture = self._lens.picture(moment.scene(), taken_s)
        return self._last_picture
