"""An exhibit left to itself among faults, with every claim it makes judged against the truth."""

import math
from collections import Counter
from dataclasses import dataclass, field, fields
from functools import partial
from unittest import mock

from controller.motion.pace import Pace
from controller.simulation.station import playing_world, station_in
from controller.station.build_show import ready_exhibit
from sim.people.attendant import Attendant

NEEDING_A_PERSON = {"drop", "lodge", "double-pick", "illegal-stack"}
KINDS_OF_FAILURE = ("false move", "wrong reading", "hang", "collision", "needless person")
HANG_S = 300


class HangError(Exception):
    pass


@dataclass
class Findings:
    moves: int = 0
    seconds: float = 0.0
    readings: int = 0
    false_alarms: int = 0
    """The times that the arm held for a hand, with no hand or open door in the last two seconds."""
    faults: Counter = field(default_factory=Counter)
    said: Counter = field(default_factory=Counter)
    excused_contacts: Counter = field(default_factory=Counter)
    help_after: Counter = field(default_factory=Counter)
    """The calls for a person, by the faults in this move or the one before, and the reason given."""
    failures: list = field(default_factory=list)
    """Each a kind, a seed, a simulated time and the particulars."""

    def add(self, other):
        """Adds the findings of another run, given as a dictionary."""
        for name in (each.name for each in fields(self)):
            mine = getattr(self, name)
            setattr(self, name, mine + type(mine)(other[name]))

    def count(self, kind):
        return sum(failure[0] == kind for failure in self.failures)


class Soak:
    """Keeps only counts and failures, so that the memory it uses is the exhibit's."""

    def __init__(self, scenario, rig_file, on_move=lambda moves: None, log=lambda line: None):
        self.findings = Findings()
        self._on_move, self._log = on_move, log
        self._seated, self._faults, self._earlier_faults = [], [], []
        self._moves_wanted = self._last_move_s = 0
        self._somebody_there_s = -math.inf
        self.world = playing_world(scenario, self._witness)
        # Somebody who tidied up unasked would hide the calls that are to be counted.
        only_when_called = partial(Attendant, comes_unasked=False)
        with mock.patch("controller.simulation.station.Attendant", only_when_called):
            self.station = station_in(self.world, rig_file, attended=True)

    def run(self, moves, pace=Pace.FAST, wrap=lambda listener: listener):
        self._moves_wanted = moves
        self.world.begin(self._mind_the_time())
        with self.station:
            self.exhibit = ready_exhibit(self.station, pace, wrap(self._hear))
            try:
                self.exhibit.run()
            except HangError:
                self._fail("hang", self.exhibit.status.phase, self.exhibit.status.cause)
        return self.findings

    def _mind_the_time(self):
        while self.world.time_s < self._last_move_s + HANG_S:
            if self.world.visitor or self.world.door_open:
                self._somebody_there_s = self.world.time_s
            yield
        raise HangError

    def _fail(self, kind, *particulars):
        when = f"seed {self.world.setup.seed}", f"{self.world.time_s:.1f} s"
        faults = self._earlier_faults + self._faults
        self.findings.failures.append((kind, *when, *particulars, faults))

    def _witness(self, event):
        self._log(f"truth {event}")
        if event["event"] == "seated":
            self._seated.append((event["disk"], event["to"]))
        elif event["event"] == "fault":
            self._faults.append(event["name"])
            self.findings.faults[event["name"]] += 1
        elif event["event"] == "contact":
            self.findings.excused_contacts[event["cause"]] += 1
        elif event["event"] == "collision":
            self._fail("collision", event["what"])

    def _hear(self, event):
        self._log(f"{self.world.time_s:.2f} {event.name} {dict(event.details)} {event.message}")
        self.findings.said[event.name] += 1
        if event.name == "reading":
            self._judge_reading()
        elif event.name == "move":
            self._judge_move(event.details)
        elif event.name == "hand" and self.world.time_s > self._somebody_there_s + 2:
            self._log("That alarm was false.")
            self.findings.false_alarms += 1
        elif event.name in ("help", "go-ahead"):
            faults = {*self._earlier_faults, *self._faults}
            why = event.details.get("why", event.details["cause"])
            self.findings.help_after[f"{'+'.join(sorted(faults))}: {why}"] += 1
            if not faults & NEEDING_A_PERSON:
                self._fail("needless person", event.message)

    def _judge_reading(self):
        """The arm acts on a reading only if it is certain."""
        sight = self.exhibit.sight
        reading = sight.reading.unless_hidden if self.world.contacts.held else None
        if (reading := reading or sight.reading).certain:
            self.findings.readings += 1
            truth = self.world.truth_of(sight.frame).state
            if reading.stacks != truth:
                self._fail("wrong reading", reading.stacks, truth)

    def _judge_move(self, move):
        if (move["disk"], move["to"]) not in self._seated:
            self._fail("false move", move["disk"], move["to"], list(self._seated))
        self._seated.clear()
        self._earlier_faults, self._faults = self._faults, []
        self._last_move_s = self.findings.seconds = self.world.time_s
        self.findings.moves += 1
        self._on_move(self.findings.moves)
        if self.findings.moves >= self._moves_wanted:
            self.exhibit.close()
