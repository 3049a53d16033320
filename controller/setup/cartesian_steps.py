"""The steps of the set-up as they are for a Cartesian arm.

Its port is opened once for the last three, since to open it again would lose the arm's position.
"""

from functools import cached_property

import numpy as np

from calibration.cartesian.layout import CartesianLayout
from calibration.cartesian.placement import describe_places, describe_riser, feet_for, most_disks
from calibration.cartesian.reach import check_clearance
from calibration.errors import RigError
from calibration.mat import places_about
from calibration.messages import Message
from calibration.procedures.placement_drawings import board_placement
from calibration.procedures.puzzle_sizes import DISK_SIZES, Toy, as_rig_section
from calibration.procedures.questions import Choose, Confirm, Say
from calibration.procedures.typed_pegs import as_typed_entries
from calibration.rig.file import RigFile
from calibration.rig.schema import PEG_NAMES
from controller.control.cartesian_loop import CartesianLoop
from controller.setup.pegs import with_taught_pegs
from controller.setup.servos import with_measured_servos
from controller.setup.steps import Steps
from controller.station.arm_families import CARTESIAN


def _places_mm(toy: Toy, layout: CartesianLayout) -> list[list[float]]:
    """Places a measured puzzle where the layout has its own pegs."""
    if not toy.puzzle.mat:
        return feet_for(toy.puzzle, toy.spacing_mm or 0.0, layout)
    feet_mm = np.array([axis.foot_mm for axis in layout.pegs])
    return list(places_about(feet_mm, layout.workspace.forward).tolist())


class CartesianSteps(Steps):
    """Sets up a Cartesian arm, whose pegs are taught by jogging."""

    arm_heading = Message("The arm")
    places_board_first = False
    mat_sizes = ("hole_diameter_mm", *DISK_SIZES)  # A cup or a magnet cannot hold over a hole.

    @property
    def mat_height_mm(self) -> float:
        return Toy.of(self.context.rig_file.rig).puzzle.board_height_mm

    def known_puzzles(self) -> dict[str, tuple[str, Toy]]:
        saved = Toy.of(self.context.rig_file.rig)
        return {"kit": (Message("As in the rig: {puzzle}", puzzle=saved.describe()), saved)}

    def usual_sizes(self) -> dict[str, str]:
        """Gives the board's height, which belongs to the arm's riser rather than to the puzzle."""
        return {"board_height_mm": Toy.of(self.context.rig_file.rig).as_texts()["board_height_mm"]}

    def judge(self, toy: Toy) -> tuple[RigFile | None, list[Say]]:
        rig_file = self.context.rig_file
        if toy != Toy.of(rig_file.rig):
            places_mm = _places_mm(toy, CARTESIAN.layout(rig_file.rig))
            feet_mm = dict(zip(PEG_NAMES, places_mm, strict=False))
            pegs = dict.fromkeys(rig_file.rig.pegs or ()) | as_typed_entries(feet_mm)
            rig_file = rig_file.changed({"puzzle": as_rig_section(toy.puzzle), "pegs": pegs})
        layout = CARTESIAN.layout(rig_file.rig)
        tool = Message(
            "The tool: {size_mm:g} mm {kind}. If yours differs, correct [tool] in {path}.",
            size_mm=layout.tool.size_mm,
            kind=layout.tool.name,
            path=rig_file.path,
        )
        try:
            check_clearance(toy.puzzle)
            most, obstacle = most_disks(layout)
        except RigError as error:
            return None, [Say(tool), Say(str(error), warns=True)]
        playable = Message(
            "The arm can play this puzzle with up to {most} of its disks.", most=most
        )
        findings = [
            Say(tool),
            Say(playable),
            Say(obstacle or "", True),
            Say(describe_riser(layout)),
        ]
        return rig_file, [finding for finding in findings if finding.text]

    def ready_arm(self) -> None:
        context = self.context
        if context.rig_file.rig.servos and not context.is_done("servos"):
            options = {
                "measure": Message("Measure them now, with a level"),
                "skip": Message("They are measured"),
            }
            text = Message(
                "No two hobby servos turn alike. Until measured, the arm can be centimetres out."
            )
            rig_file = context.rig_file
            if context.ask(Choose("servos", text, options)) == "measure":
                with context.station() as station:
                    rig_file = with_measured_servos(station, context.prompter)
            context.finish("servos", rig_file)
        for warning in self.kept_loop.warnings:
            context.warn(warning)
        context.say(Message("The arm answers."))

    def place_board(self) -> None:
        layout = CARTESIAN.layout(self.context.rig_file.rig)
        self.context.say(describe_places(layout))
        text = Message("Fix the arm, the board and the camera. From now on none may move.")
        if layout.puzzle.mat:
            text = Message(
                "Print the mat at 100%, and tape it down with its crosses in the pegs' places. Fix "
                "the arm and the camera. From now on none of them may move."
            )
        self.context.ask(Confirm(text, drawing=board_placement(layout)))

    def teach_every_peg(self) -> RigFile:
        with self.context.station() as station:
            return with_taught_pegs(station, self.context.prompter, kept=self.kept_loop)

    def point_at_peg_a(self, loop: CartesianLoop) -> None:
        CARTESIAN.mover(loop, self.context.rig_file.rig).point_at(0)

    @cached_property
    def kept_loop(self) -> CartesianLoop:
        return CARTESIAN.connect(self.context.kept_open.enter_context(self.context.station()))
