"""The steps of the set-up as they are for an SO-101."""

from calibration.auto.detection import sight
from calibration.auto.estimate import board_ids
from calibration.auto.validation import FEWEST_BOARD_MARKERS
from calibration.messages import Message, sentences
from calibration.procedures import peg_order, so101_joint_check
from calibration.procedures.puzzle_sizes import Toy, as_rig_section
from calibration.procedures.questions import Choose, Confirm, Say
from calibration.procedures.typed_pegs import as_typed_entries
from calibration.rig.file import RigFile, preset_text
from calibration.rig.schema import PEG_NAMES, required
from calibration.so101.gripper import GAUGE_RING_MM
from calibration.so101.layout_from_rig import survey
from calibration.so101.markers import KIT_PEG_COUNTS
from calibration.so101.placement_picture import draw_placement
from calibration.so101.toy_suitability import Outlook, Placement, assess
from controller.arms.so101.inspection import NotSetUpError
from controller.control.joint_loop import JointLoop
from controller.setup.auto import with_auto_calibration
from controller.setup.pegs import with_taught_pegs
from controller.setup.runners.joint import carry_out
from controller.setup.servos import set_up_arm
from controller.setup.steps import Steps
from controller.station.arm_families import JOINT

_ARM_CHECKS = {
    "stop": so101_joint_check.check_stop,
    "directions": so101_joint_check.check_directions,
}


class So101Steps(Steps):
    """Sets up an SO-101, whose pegs are guided by hand, jogged, or found by their markers."""

    arm_heading = Message("The servos")
    places_board_first = True
    _placement: Placement | None = None
    _calibration: list[list[int]] | None = None

    def known_puzzles(self) -> dict[str, tuple[str, Toy]]:
        kit, rig = Toy.preset("kit"), self.context.rig_file.rig
        known: dict[str, tuple[str, Toy]] = {
            "kit": (Message("The printed kit"), kit),
            "kit-4": (Message("The printed kit, with four pegs"), kit.changed({"pegs": 4})),
        }
        if rig.puzzle is None:
            return known
        saved = Toy.of(rig)
        first = {key: known[key] for key in known if known[key][1] == saved}
        title = Message("As in the rig: {puzzle}", puzzle=saved.describe())
        return (first or {"saved": (title, saved)}) | known

    def judge(self, toy: Toy) -> tuple[RigFile | None, list[Say]]:
        verdict = assess(toy.puzzle, toy.spacing_mm)
        answer = sentences(Message("Will it work with this arm?"), verdict.answer)
        findings = [
            Say(each.text, warns=each.outlook is not Outlook.YES) for each in verdict.findings
        ]
        if verdict.placement is None or verdict.outlook is Outlook.NO:
            return None, [finding for finding in findings if finding.warns]
        self._placement = placement = verdict.placement
        rig_file = self.context.rig_file.completed_from(
            preset_text("mat" if toy.puzzle.mat else "toy" if toy.spacing_mm else "kit")
        )
        feet_mm = dict(zip(PEG_NAMES, placement.feet_mm.tolist(), strict=False))
        pegs = dict.fromkeys(rig_file.rig.pegs or ()) | as_typed_entries(feet_mm)
        sections = {"puzzle": as_rig_section(placement.layout.puzzle), "pegs": pegs}
        return rig_file.changed(sections), [Say(answer), *findings]

    def place_board(self) -> None:
        context, placement = self.context, self._placement
        if placement is None:
            toy = Toy.of(context.rig_file.rig)
            verdict = assess(toy.puzzle, toy.spacing_mm)
            context.say(verdict.findings[-1].text)
            placement = verdict.placement
        if placement:
            context.show(Message("Where everything goes"), "placement", draw_placement(placement))
        text = Message("Clamp the arm, the board and the camera. From now on none may move.")
        if context.is_on_mat:
            text = Message(
                "Print the mat at 100%, and check its rulers. Tape it down, and clamp the arm and "
                "the camera. From now on none of them may move."
            )
        context.ask(Confirm(text))

    def ready_arm(self) -> None:
        context = self.context
        try:
            self._calibration = self._inspect_arm()
        except NotSetUpError:
            with context.station() as station:
                set_up_arm(station, context.prompter)
            self._calibration = self._inspect_arm()
        context.say(Message("All six servos answer, and are calibrated."))
        if self.knows_pegs():
            return
        if context.rig_file.rig.teaching:
            context.warn(
                Message("This set-up was made with another arm, or before it was last calibrated.")
            )
        if context.progress.servo_calibration != self._calibration:
            context.undo(*_ARM_CHECKS)
        for step, procedure in _ARM_CHECKS.items():
            if step not in context.progress.done:
                with (
                    context.station() as station,
                    station.interlock.teaching(),
                    JOINT.driving(station) as loop,
                ):
                    carry_out(procedure(), loop, context.prompter)
                context.note(servo_calibration=self._calibration)
                context.finish(step)

    def knows_pegs(self) -> bool:
        teaching = self.context.rig_file.rig.teaching
        return teaching is not None and teaching.servo_calibration == self._calibration

    def teach_every_peg(self) -> RigFile:
        context = self.context
        method = "disk" if context.is_on_mat else self._choose_method()
        if method == "auto":
            context.stack_tower(Message("Then stand clear: the arm is about to move by itself."))
        with context.station() as station:
            if method == "auto":
                return with_auto_calibration(station, context.say)
            ring_mm = GAUGE_RING_MM if method == "ring" else None
            return with_taught_pegs(station, context.prompter, ring_mm, jog=method == "jog")

    def _choose_method(self) -> str:
        methods = {
            "disk": Message("I guide the limp arm, with one of the disks"),
            "ring": Message(
                "I guide the limp arm, with the kit's {mm:g} mm gauge ring (quicker)",
                mm=GAUGE_RING_MM,
            ),
            "jog": Message("I steer it step by step"),
        }
        if self._sees_markers():
            methods = {"auto": Message("By itself, with the marker clip on its gripper"), **methods}
        question = Choose("method", Message("How shall the arm learn the pegs?"), methods)
        return str(self.context.ask(question))

    def point_at_peg_a(self, loop: JointLoop) -> None:
        layout = survey(self.context.rig_file.rig)
        carry_out(peg_order.point_at_peg_a(layout), loop, self.context.prompter)

    def _sees_markers(self) -> bool:
        pegs = required(self.context.rig_file.rig.puzzle, "puzzle").pegs
        return (
            pegs in KIT_PEG_COUNTS
            and len(sight(self.context.photograph(), board_ids(pegs))) >= FEWEST_BOARD_MARKERS
        )

    def _inspect_arm(self) -> list[list[int]]:
        with self.context.station() as station:
            arm = JOINT.connect(station).arm
            for warning in arm.warnings:
                self.context.warn(warning)
            return arm.calibration
