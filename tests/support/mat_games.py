"""Games on the paper mat with nobody there, and where the simulator says that the disks lay."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from controller.errors import PersonNeededError
from controller.motion.pace import Pace
from controller.puzzle import tower
from controller.simulation.scenario import Scenario, setup_for
from controller.simulation.station import calibrated_rig
from tests.support.games import Game


@dataclass
class MatRun:
    game: Game
    moves_due: int
    offsets_mm: np.ndarray
    """After each move, each disk's true x and y from the mark of its place: moves x disks x 2."""
    places: np.ndarray
    """After each move, the place of each disk."""

    @property
    def troubles(self):
        """Whatever was not a plain move, in the show's words or the simulator's."""
        said = [str(e["event"]) for e in self.game.events if e["event"] not in _UNEVENTFUL]
        done = [e.get("what", e["event"]) for e in self.game.truth if e["event"] not in _UNEVENTFUL]
        return said + done

    @property
    def is_unaided(self):
        """Every game was won by the arm's own moves, with no call for help and no collision."""
        game = self.game
        claimed, made = (
            [(event["disk"], event["from"], event["to"]) for event in events]
            for events in (game.said("move"), game.happened("seated"))
        )
        made = [move for move in made if move[1] != move[2]]
        is_clean = not (game.error or game.said("help") or game.happened("collision"))
        is_clean = is_clean and not game.world.truth_log.verdict.attendant_moves
        return is_clean and claimed == made and len(made) == self.moves_due


_MOST_CALLS = 3
_UNEVENTFUL = {
    "go-ahead",
    "resumed",
    "person",
    "start",
    "plan",
    "game",
    "move",
    "seated",
    "solved",
    "summary",
}


def mat_scenario(seed, disks=4, arm="so101", **more):
    start = tower(disks, 0, 3)
    more.setdefault("attendant", arm != "so101")  # The others home only when somebody says so.
    return Scenario(setup_for(seed, "mat", start, arm), start, "mat", **more)


def play_on_mat(scenario, games=1, pace=Pace.GENTLE, rig_file=None):
    offsets_mm, places = [], []

    def measure(event):
        if event.name == "help" and len(game.said("help")) >= _MOST_CALLS:
            raise PersonNeededError(event.message)  # Or the attendant would answer for ever.
        if event.name == "move":
            board, poses = game.world.board, game.world.contacts.poses
            centres_mm = np.array([poses[disk][:2, 3] for disk in sorted(poses)])
            places.append([board.nearest_peg(centre_mm)[0] for centre_mm in centres_mm])
            offsets_mm.append(centres_mm - board.axes_mm[places[-1]])

    with tempfile.TemporaryDirectory() as folder:
        game = Game(scenario, rig_file or calibrated_rig(scenario, Path(folder) / "rig.toml"))
        game.play(pace, measure, games=games)
    return MatRun(game, games * (2**scenario.disks - 1), np.array(offsets_mm), np.array(places))


def drift_mm(run, window):
    """Compares the first `window` moves with the last, leaving out the game that a person set up.

    Gives how much further from their marks the disks lie on average, and the furthest that the
    middle of any place's disks has moved.
    """
    first = 2**run.game.scenario.disks - 1
    early, late = slice(first, first + window), slice(-window, None)
    distances_mm = np.linalg.norm(run.offsets_mm, axis=2)

    def middle_mm(moves, place):
        return run.offsets_mm[moves][run.places[moves] == place].mean(axis=0)

    shifts_mm = [np.linalg.norm(middle_mm(late, p) - middle_mm(early, p)) for p in range(3)]
    return float(distances_mm[late].mean() - distances_mm[early].mean()), float(max(shifts_mm))
