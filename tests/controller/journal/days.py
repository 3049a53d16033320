"""Made-up days, written through the real journal on a clock that the test moves."""

import math
import random
import sqlite3
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count, islice
from pathlib import Path

from calibration.rig.file import RigFile
from controller.journal.analysis.summary import summarise
from controller.journal.analysis.tries import Side, Try
from controller.journal.reader import reading
from controller.journal.recorder import Journal
from controller.puzzle import peg_name, solve, tower
from controller.show.events import Event

MORNING = datetime(2027, 3, 1, 9).timestamp()
BARE_RIG = RigFile.from_text(Path("rig.toml"), "format = 1\n")


class Day:
    def __init__(self, path, rig_file=BARE_RIG, start_at=MORNING):
        self.t_s, self.heard, self.rig_file = 0.0, [], rig_file
        self.journal = Journal(
            path, self, lambda: self.rig_file, self._hear, simulated_from=start_at
        )

    def now_s(self):
        return self.t_s

    def _hear(self, event):
        if event.name == "warning":
            self.heard.append(event.message)

    def tell(self, name, message="", frame=None, /, **details):
        self.journal(Event(name, message or name, details, frame))

    def spend(self, seconds, phase, cause=None):
        self.tell("phase", phase=phase, cause=cause)
        self.t_s += seconds

    def play(self, tries, frame=None):
        """Five seconds each, and a miss is made good at the second try."""
        self.spend(0, "playing")
        for number, each in enumerate(tries):
            move = {"disk": each.disk, "from": each.source, "to": each.target}
            if each.missed:
                self.t_s += 5
                cause = "put-back" if each.missed is Side.PUTTING_DOWN else "not-gripped"
                told = f"Disk {each.disk} did not move. Trying again."
                self.tell("retry", told, frame, **move, attempt=1, cause=cause)
            self.t_s += 5
            state = ((3, 2), (1,), ())
            self.tell("reading", "Every disk is seated.", reason="settled", state=state)
            told = f"Disk {each.disk} from {each.source} to {each.target}."
            self.tell(
                "move", told, **move, state=state, attempts=1 + bool(each.missed), seconds=5.0
            )
            if number % 6 == 0:
                warmth = 1 - math.exp(-self.t_s / 3000)
                heat_c = [round(24 + rise * warmth) for rise in (6, 22, 16, 8, 4, 12)]
                self.tell("heat", temperatures_c=heat_c, bad_exchanges=0)
            if number % 31 == 30:
                self.tell("solved", game=number // 31 + 1, moves=31, shortest=31, mode="attract")
            if number % 500 == 499:
                self.journal.flush()  # No real arm outruns the disk like this.


@contextmanager
def day(path, *arguments, **settings):
    made = Day(path, *arguments, **settings)
    try:
        yield made
    finally:
        made.journal.close()


def tries(moves, seed=0, chance=lambda peg, side, share: 0.005):
    """Five-disk games round the pegs. `chance` of a miss is given the share of the day gone by."""
    draw, made = random.Random(seed), []
    games = (solve(tower(5, n % 3, 3), tower(5, (n + 1) % 3, 3)) for n in count())
    for number, move in enumerate(islice((move for game in games for move in game), moves)):
        ends = peg_name(move.source), peg_name(move.target)
        missed = (
            side
            for peg, side in zip(ends, Side, strict=True)
            if draw.random() < chance(peg, side, number / moves)
        )
        made.append(Try(MORNING + 5 * number, move.disk, *ends, next(missed, None)))
    return made


def drifting(drifter="B", last_chance=0.1, onset=0.5):
    """Putting down on one peg gets steadily worse."""

    def chance(peg, side, share):
        gone = max(share - onset, 0) / (1 - onset) * ((peg, side) == (drifter, Side.PUTTING_DOWN))
        return 0.005 + gone * (last_chance - 0.005)

    return chance


def account(path, *period):
    with reading(path) as reader:
        return summarise(reader, reader.period(*period))


def rows(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()
