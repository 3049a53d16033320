"""A simulated owner who leaves the set-up part of the way through, and then begins it again."""

from calibration.procedures.questions import Heading, TakeBack
from calibration.procedures.so101_servos import FOLD_ASIDE
from calibration.rig.file import RigFile
from controller.setup.runners.base import LIMP_ADVICE
from controller.setup.wizard import Wizard

_AWAY_S = 4.0


class LeftError(BaseException):
    """Like Leave on the page, and like Ctrl-C, it ends the set-up at once."""


class Leaving:
    """Leaves once at each place that `place_of(stage, question)` names, instead of answering."""

    def __init__(self, stage, place_of):
        self.places, self._stage, self._place_of = [], stage, place_of
        self._number, self._leaves = 0, False

    def ask(self, question):
        if isinstance(question, Heading):
            self._number = question.stage
        place = question.needs_answer and self._place_of(self._number, question)
        if place and place not in self.places:
            self.places.append(place)
            self._leaves = True
        else:
            self._stage.owner.ask(question)

    def answer(self):
        if self._leaves:
            self._leaves = False
            raise LeftError
        return self._stage.owner.answer()

    def set_up(self, step=None):
        """Runs the whole set-up, or `step(owner)`, again and again until it ends."""
        while True:
            try:
                return step(self) if step else self._run_wizard()
            except LeftError as left:
                self.walk_away(getattr(left, "__notes__", []))

    def walk_away(self, last_words):
        """Does what the program said as it ended and nothing more, and then lets go of the arm."""
        owner, world = self._stage.owner, self._stage.world
        owner.ask(FOLD_ASIDE if LIMP_ADVICE in last_words else TakeBack(""))
        world.advance(_AWAY_S)

    def _run_wizard(self):
        rig_file = RigFile.load_or_begin(self._stage.rig_file.path)
        return Wizard(self._stage.devices, self, rig_file).run()
