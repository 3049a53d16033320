"""The steps of the set-up that differ from one family of arms to another, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.procedures import peg_order
from calibration.procedures.puzzle_sizes import (
    DISK_SIZES,
    PEG_SIZES,
    Toy,
    mat_from,
    sizes_form,
    toy_from,
)
from calibration.procedures.questions import Choose, Confirm, Say, run
from calibration.rig.file import RigFile
from calibration.rig.schema import PEG_NAMES, PegClicks, is_taught
from controller.setup.context import SetupContext
from controller.setup.pegs import with_taught_pegs
from controller.setup.runners.base import ask_while_ticking, driving, get_ready
from controller.station.arm_families import family_of, reachable_layout
from controller.station.station import Station, fresh_frame


class Steps(ABC):
    """The set-up's steps for one family of arms."""

    arm_heading: str
    places_board_first: bool
    """Whether the board is fixed before the arm is readied, or would be in the way."""
    mat_sizes: tuple[str, ...] = DISK_SIZES
    """The sizes that are asked for when the disks are to lie on the mat."""

    def __init__(self, context: SetupContext) -> None:
        self.context = context

    @abstractmethod
    def known_puzzles(self) -> dict[str, tuple[str, Toy]]:
        """Gives the puzzles that need no measuring, with their titles, the likeliest first."""

    @abstractmethod
    def judge(self, toy: Toy) -> tuple[RigFile | None, list[Say]]:
        """Gives the rig for this puzzle, or None if the arm cannot play it, and the findings."""

    @abstractmethod
    def place_board(self) -> None:
        """Shows where everything goes, and waits until it is fixed there."""

    @abstractmethod
    def ready_arm(self) -> None:
        """Sets the servos up, and checks the arm as far as it can be checked with no pegs."""

    @abstractmethod
    def teach_every_peg(self) -> RigFile:
        """Teaches all the pegs, and gives the rig with them, unsaved."""

    @abstractmethod
    def point_at_peg_a(self, loop: Any) -> None:
        """Moves the tool over the arm's peg A, so that the person can find it in a picture."""

    @property
    def kept_loop(self) -> Any:
        """Gives the loop of an arm that stays connected from step to step, or else None."""
        return None

    def knows_pegs(self) -> bool:
        return is_taught(self.context.rig_file.rig)

    def choose_puzzle(self) -> None:
        """Asks which puzzle it is, until it is one that the arm can play. Typed sizes are kept."""
        context, known = self.context, self.known_puzzles()
        options = {key: title for key, (title, _) in known.items()}
        if texts := context.progress.sizes or {}:
            measured = "toy" if "peg_length_mm" in texts else "mat"
            options = {measured: Message("The one that I measured"), **options}
        options.setdefault("mat", Message("Any rings or disks, on a paper mat that I will print"))
        options.setdefault("toy", Message("Another with pegs: I will measure it"))
        choice = context.ask(Choose("puzzle", Message("Which puzzle is it?"), options))
        while True:
            if choice in known:
                toy = known[choice][1]
                texts = toy.as_texts()
            else:
                keys = self.mat_sizes if choice == "mat" else PEG_SIZES
                texts = {**texts, **context.ask(sizes_form(self.usual_sizes() | texts, keys))}
                context.note(sizes=texts)
                context.save(context.rig_file)
                toy = mat_from(texts, self.mat_height_mm) if choice == "mat" else toy_from(texts)
            rig_file, findings = self.judge(toy)
            for finding in findings:
                context.ask(finding)
            if rig_file:
                return context.finish("puzzle", rig_file)
            suits_mat = bool(
                not toy.puzzle.mat and self.judge(mat_from(texts, self.mat_height_mm))[0]
            )
            reasons = [finding.text for finding in findings if finding.warns]
            wants_mat = self._offer_to_change(reasons, suits_mat=suits_mat) == "mat"
            choice = "mat" if wants_mat or toy.puzzle.mat else "toy"

    @property
    def mat_height_mm(self) -> float:
        """Gives the height above the arm's foot at which a mat is to lie."""
        return 0.0

    def usual_sizes(self) -> dict[str, str]:
        """Gives the sizes that the form starts with. There are few, as they could pass for measured."""
        return {}

    def teach_pegs(self, again: str | None) -> None:
        """Teaches the pegs and saves them. `again` may name one peg, or be "pegs" for all."""
        context = self.context
        if again in (context.rig_file.rig.pegs or {}):
            peg = PEG_NAMES.index(str(again))
            with context.station() as station:
                taught = with_taught_pegs(
                    station, context.prompter, only_peg=peg, kept=self.kept_loop
                )
        else:
            taught = self.teach_every_peg()
        # Pegs that cannot be played are no result, and must not pass for a finished step.
        reachable_layout(taught.rig, disks=1)
        # By markers the arm learns the disks as well, and leaves them stacked.
        needs_tower = taught.rig.vision and taught.rig.markers in (
            None,
            context.rig_file.rig.markers,
        )
        context.save(taught)
        if needs_tower:
            context.stack_tower(Message("Take any disk from the gripper too."))

    def _offer_to_change(self, reasons: list[str], *, suits_mat: bool) -> str:
        unfit = Message("As it is, this puzzle will not work with this arm.")
        on_mat = {"mat": Message("Play its disks on a paper mat, with no pegs")}
        options = {
            **(on_mat if suits_mat else {}),
            "change": Message("Change the sizes"),
            "stop": Message("Stop here, and keep them"),
        }
        choice: str = self.context.ask(Choose("unfit", unfit, options))
        if choice == "stop":
            raise RigError(sentences(unfit, *reasons))
        for reason in reasons if choice == "change" else ():
            self.context.warn(reason)
        return choice

    @contextmanager
    def driving(self) -> Iterator[tuple[Station, Any]]:
        """Gives the taught arm, ready to move, on a station of its own for this step."""
        with (
            self.context.station() as station,
            driving(station, self.kept_loop, taught=True) as loop,
        ):
            station.connect_camera()  # It watches for hands, and homing must be watched too.
            get_ready(loop, self.context.prompter)
            yield station, loop

    def lettered(self, clicks: list[PegClicks]) -> list[PegClicks] | None:
        """Puts the clicked pegs in the arm's order, or gives None if its peg A is at neither end."""
        context, rig = self.context, self.context.rig_file.rig
        context.ask(Confirm(Message("Stand clear: the arm is about to point at its peg A.")))
        with self.driving() as (station, loop):
            camera = station.connect_camera()
            self.point_at_peg_a(loop)
            picture = peg_order.draw_letters(fresh_frame(station, camera), clicks)
            context.show(Message("The pegs as you clicked them"), "letters", picture)
            ordered = run(
                peg_order.ask_order(clicks),
                lambda question: ask_while_ticking(question, loop, context.prompter),
            )
            family_of(rig).mover(loop, rig).park()
            loop.go_limp()
        return ordered
