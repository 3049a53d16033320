"""An exhibit on the simulator, with a script that plays the visitors and the operator."""

import numpy as np

from controller.motion.pace import Pace
from controller.simulation.station import playing_world, station_in
from controller.station.build_show import ready_exhibit


class Visit:
    """A script is a generator that runs on simulated time. The exhibit closes when it ends."""

    def __init__(self, scenario, rig_file):
        self.scenario, self.events, self.truth = scenario, [], []
        self.world = playing_world(scenario, self.truth.append)
        self.station = station_in(self.world, rig_file, attended=scenario.attendant)
        self.exhibit = None

    def run(self, script):
        def script_then_close():
            yield from script(self)
            self.exhibit.close()

        with self.station:
            self.exhibit = self.exhibit or self.ready()
            self.world.begin(script_then_close())
            self.exhibit.run()
        assert [event for event in self.truth if event["event"] == "collision"] == []
        return self

    def ready(self):
        self.exhibit = ready_exhibit(self.station, Pace.FAST, self.events.append)
        return self.exhibit

    @property
    def status(self):
        return self.exhibit.status

    @property
    def stacks(self):
        return self.world.truth_log.stacks()

    def said(self, name):
        return [event.details for event in self.events if event.name == name]

    def until(self, done, longest_s=90):
        for _ in self.world.pause(longest_s):
            if done():
                return
            yield
        raise AssertionError(f"still waiting, with the show at {self.status}")

    def until_in(self, phase, cause=None):
        yield from self.until(lambda: (self.status.phase, self.status.cause) == (phase, cause))

    def press(self, wish, *, then):
        """Sends a wish, and waits for the next event of that name. Returns its details."""
        count = len(self.said(then))
        self.exhibit.send(wish)
        yield from self.until(lambda: len(self.said(then)) > count)
        return self.said(then)[-1]

    def keeps_still(self, duration_s):
        yield from self.world.pause(0.6)
        before_deg = self.world.robot.joints
        for _ in self.world.pause(duration_s):
            assert np.abs(self.world.robot.joints - before_deg).max() < 1
            yield
