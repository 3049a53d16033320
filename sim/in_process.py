"""Gives a controller in the same process a clock, a serial link and a camera on simulated time.

The world moves only while the controller waits, and bytes and frames take time to arrive.
"""

import math
import time
from collections.abc import Callable
from functools import cached_property

from sim.optics.lens import Lens
from sim.optics.room import Room
from sim.optics.thumbnail import Sketch
from sim.optics.view import Picture
from sim.world import CAMERA_LATENCY_S, World

FRAMES_PER_S = 30

_THUMBNAIL_PX = 160
_READ_WAIT_S = 0.002


class SimClock:
    """A clock that advances the world whenever the controller sleeps."""

    def __init__(self, world: World, speed: float | None = None) -> None:
        """Starts the clock. `speed` is simulated seconds for each real one, or None for flat out."""
        self._world = world
        self._speed = speed
        self._due_s = time.perf_counter()

    def now_s(self) -> float:
        return self._world.time_s

    def sleep(self, duration_s: float) -> None:
        if duration_s <= 0:
            return
        self._world.advance(duration_s)
        if self._speed is not None:
            # Having fallen behind, carry on from now rather than race to catch up.
            self._due_s = max(self._due_s + duration_s / self._speed, time.perf_counter() - 0.2)
            time.sleep(max(self._due_s - time.perf_counter(), 0))


class SimLink:
    """An open serial port to the simulated arm. Opening it resets some boards."""

    def __init__(
        self,
        world: World,
        clock: SimClock,
        baud: int | None = None,
        error: Callable[[str], Exception] = OSError,
    ) -> None:
        """Opens the port, at the arm's own rate unless a `baud` is given.

        `error` makes the exception that a lost port raises.
        """
        self._world, self._wire = world, world.wire
        self._clock = clock
        self._error = error
        self._incoming = bytearray()
        if not self._wire.plugged:
            raise error("The simulated port is not there. Plug in the arm's USB cable.")
        self._unpluggings = self._wire.unpluggings
        self._wire.baud = baud or world.robot.emulator.baud
        self._wire.open(world.time_s)

    def write(self, data: bytes) -> None:
        self._clock.sleep(self._wire.crossing_s(data))
        self._check_cable()
        self._wire.send(data, self._world.time_s)

    def read(self, count: int) -> bytes:
        deadline_s = self._world.time_s + _READ_WAIT_S
        self._take_arrivals()
        while len(self._incoming) < count and self._world.time_s < deadline_s - 1e-9:
            until_s = min(self._wire.next_arrival_s or deadline_s, deadline_s)
            self._clock.sleep(until_s - self._world.time_s)
            self._take_arrivals()
        data = bytes(self._incoming[:count])
        del self._incoming[:count]
        return data

    def discard_input(self) -> None:
        self._take_arrivals()
        self._incoming.clear()

    def close(self) -> None:
        self._incoming.clear()

    def _take_arrivals(self) -> None:
        self._check_cable()
        self._incoming += self._wire.arrived(self._world.time_s)

    def _check_cable(self) -> None:
        if self._wire.unpluggings != self._unpluggings:
            raise self._error(
                "The connection on the simulated port was lost. Check the USB cable, then start "
                "again."
            )


class SimCamera:
    """A camera that draws the world on demand, as it was one latency ago."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._closed = False

    def frame_after(self, after_s: float) -> Picture | None:
        if (taken_s := self._taken_s(after_s)) is None:
            return None
        world = self._world
        moment = world.moment(taken_s)
        picture = self._lens.picture(moment.scene(), taken_s)
        world.file_picture(picture, moment)
        world.truth_log.excuses.picture_handed_over(moment.time_s, world.time_s)
        return picture

    def thumbnail_after(self, after_s: float) -> Picture | None:
        if (taken_s := self._taken_s(after_s)) is None:
            return None
        return self._sketch.picture(self._world.scene(taken_s), taken_s)

    def close(self) -> None:
        self._closed = True

    def _taken_s(self, after_s: float) -> float | None:
        """Gives the time at which the newest frame was taken, or None unless it arrived after `after_s`."""
        world = self._world
        arrived_s = math.floor(world.time_s * FRAMES_PER_S) / FRAMES_PER_S
        silent = self._closed or world.troubles["camera-freeze"] or world.troubles["camera-unplug"]
        return None if silent or arrived_s <= after_s else arrived_s - CAMERA_LATENCY_S

    @cached_property
    def _lens(self) -> Lens:
        return Lens(self._world.view_as_set_up, self._world.noise("camera"))

    @cached_property
    def _sketch(self) -> Sketch:
        view = self._world.view_as_set_up
        # Shrinking a picture averages away its blur, and much of its noise.
        room = Room(noise=Room.noise / 2, blur_px=0)
        return Sketch(view.scaled(_THUMBNAIL_PX / view.width_px), self._world.noise("camera"), room)
