"""A whole exhibition on the simulator, with its control thread and its server."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import httpx
import numpy as np

from controller.exhibition.exhibition import Exhibition
from controller.exhibition.sources import SimulatedSource
from controller.motion.pace import Pace
from controller.motion.trajectory import PERIOD_S
from controller.show.status import Phase
from controller.simulation.station import playing_world, station_in
from controller.web.access.pin import Gate
from controller.web.access.visitors import VISITOR_COOKIE
from controller.web.serving import Address, served, url_of
from tests.support.games import scenario

TICKS_PER_DEG = 4096 / 360


def is_goals(packet):
    """Whether it is a Feetech sync write of the goal register, to all six servos."""
    return packet[3:7] == bytes([4 + 6 * 3, 0x83, 42, 2])


@dataclass
class TaughtVenue(SimulatedSource):
    """With a rig that was calibrated earlier. `prepare` may tap each station before it plays."""

    rig_file: object = None
    prepare: object = lambda station, world: station
    truth: list = field(default_factory=list)

    def open_station(self):
        world = playing_world(self.scenario, self.truth.append)
        station = station_in(world, self.rig_file, self.scenario.speed)
        return self.prepare(station, world)


@dataclass
class SteppedVenue(TaughtVenue):
    """Its simulated time passes only while a test waits, so a slow browser changes nothing."""

    def __post_init__(self):
        self.is_waiting = threading.Event()
        self.is_over = lambda: False

    def open_station(self):
        station = super().open_station()
        sleep, self.clock = station.clock.sleep, station.clock

        def sleep_if_waited_for(duration_s):
            if self.is_waiting.is_set() and self.is_over():
                self.is_waiting.clear()
            self.is_waiting.wait()
            sleep(duration_s)

        station.clock.sleep = sleep_if_waited_for
        return station

    def run_until(self, is_over):
        """Lets time pass, until `is_over` is true between two ticks."""
        self.is_over = is_over
        self.is_waiting.set()


@dataclass
class Running:
    exhibition: Exhibition
    url: str
    http: httpx.Client
    stepped: SteppedVenue | None
    ended: threading.Event = field(default_factory=threading.Event)

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status()

    def hand_turn_to(self, page):
        """Makes a page the same visitor as this client."""
        cookie = {"name": VISITOR_COOKIE, "value": self.http.cookies[VISITOR_COOKIE]}
        page.context.add_cookies([{**cookie, "url": self.url}])
        page.reload()

    def until(self, holds, longest_s=180):
        """Waits until the status satisfies `holds`. The limit is only against hanging."""
        deadline_s, stepped = time.monotonic() + longest_s, self.stepped
        if stepped:
            stepped.run_until(lambda: holds(self.exhibition.status))
        while (
            stepped.is_waiting.is_set() if stepped else not holds(status := self.exhibition.status)
        ):
            assert time.monotonic() < deadline_s, self.exhibition.status
            assert not self.ended.wait(0.02), "the control thread has ended"
        return self.exhibition.status if stepped else status


@contextmanager
def exhibiting(venue, **options):
    exhibition = Exhibition(venue, print, **options)
    stepped = venue if isinstance(venue, SteppedVenue) else None
    with Address("127.0.0.1", 0).listen() as listener, ThreadPoolExecutor(1) as control:
        url = url_of(listener)
        with (
            served(exhibition.app(Gate(None)), listener),
            httpx.Client(base_url=f"{url}api/", trust_env=False, timeout=60) as http,
        ):
            http.cookies[VISITOR_COOKIE] = "the-test"
            running = Running(exhibition, url, http, stepped)
            playing = control.submit(exhibition.run)
            playing.add_done_callback(lambda _: running.ended.set())
            try:
                yield running
            finally:
                exhibition.close()
                if stepped:
                    stepped.run_until(lambda: False)
                playing.result()


class Wiretap:
    """Notes each packet of goals, and posts the stop at an instant when the arm is at speed."""

    def __init__(self, into_period):
        self.goals, self.stopped_s, self.running = [], None, None
        self._into_period = into_period

    def attach(self, station, world):
        open_link, sleep = station.open_link, station.clock.sleep

        def open_tapped():
            link = open_link()
            write = link.write

            def tapped(data):
                write(data)
                if is_goals(data):
                    servos = np.frombuffer(data[7:-1], [("id", "u1"), ("goal", "<u2")])
                    self.goals.append((world.time_s, servos["goal"][:5] / TICKS_PER_DEG))

            link.write = tapped
            return link

        def sleep_and_stop(duration_s):
            if self.stopped_s is None and duration_s > PERIOD_S / 2 and self._is_at_speed():
                sleep(duration_s * self._into_period)
                duration_s *= 1 - self._into_period
                self.stopped_s = world.time_s
                self.running.post("stop")
            sleep(duration_s)

        station.clock.sleep = sleep_and_stop
        return replace(station, open_link=open_tapped)

    def _is_at_speed(self):
        steps_deg = np.diff([goal for _, goal in self.goals[-2:]], axis=0)
        return self.running is not None and np.abs(steps_deg).max(initial=0) > 1.0

    def hold_s(self):
        """From the request to the first packet that turns the fastest joint's goal back."""
        before = [goal for at_s, goal in self.goals if at_s <= self.stopped_s]
        heading = before[-1] - before[-2]
        joint, last = np.abs(heading).argmax(), before[-1]
        for at_s, goal in self.goals[len(before) :]:
            if (goal - last)[joint] * heading[joint] <= 0:
                return at_s - self.stopped_s
            last = goal
        return np.inf


def stop_to_hold_s(rig_file, into_period):
    tap = Wiretap(into_period)
    with exhibiting(TaughtVenue(scenario(seed=1), rig_file, tap.attach), pace=Pace.FAST) as running:
        tap.running = running
        running.until(lambda status: status.phase is Phase.STOPPED)
        running.until(lambda _: tap.goals[-1][0] > tap.stopped_s + 0.5)
        assert running.http.get("status").json()["phase"] == "stopped"
    later = [goal for at_s, goal in tap.goals if at_s > tap.stopped_s + 0.3]
    assert np.ptp(later, axis=0).max() == 0
    return tap.hold_s()
