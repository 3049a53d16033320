"""The whole set-up, from a plugged-in arm to a checked rig.

It is one pass through the steps, in which each step that is finished is skipped. So carrying on
after a restart is the same as beginning, and going back is a new pass with one step unfinished.
`calibration/rig/store.py` decides where each finished step is kept.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from calibration.check_verdict import CheckVerdict
from calibration.messages import Message, counted, sentences
from calibration.procedures import choose_hardware
from calibration.procedures.puzzle_sizes import count_disks
from calibration.procedures.questions import Confirm, Heading
from calibration.rig.file import RigFile
from calibration.rig.models import MODELS, Family
from calibration.rig.schema import PegClicks, Puzzle, is_taught, required
from controller.arms.ports import arm_port
from controller.control.interlock import StoppedError
from controller.errors import HOLDING_ADVICE, DeviceError, InputError, PersonNeededError
from controller.prompter import Prompter
from controller.puzzle import tower
from controller.setup.cartesian_steps import CartesianSteps
from controller.setup.check.run import Report, check_station, try_camera
from controller.setup.context import BackError, SetupContext, SetupDevices
from controller.setup.opening import ask_what_to_do, has_opening
from controller.setup.pegs import with_taught_vision
from controller.setup.so101_steps import So101Steps
from controller.setup.steps import Steps
from controller.station.arm_families import check_rig
from controller.vision.mat import mat_clicks
from controller.vision.teach.learn_board import teach_board
from firmware_protocol.errors import LinkError

_FAMILIES: dict[Family, type[Steps]] = {Family.JOINT: So101Steps, Family.CARTESIAN: CartesianSteps}
MAT_UNSEEN = Message(
    "The camera sees too few of the mat's black squares. Uncover them, lay the mat flat, and aim "
    "the camera so that the whole sheet is in the picture."
)
_STAGES = 6
_TRIES = 3
_Result = TypeVar("_Result")


class Wizard:
    """Runs the guided set-up."""

    def __init__(self, devices: SetupDevices, prompter: Prompter, rig_file: RigFile) -> None:
        self._context = SetupContext(devices, prompter, rig_file)
        self._passed: list[str] = []
        """The steps of this pass that Back may reopen. They cost nothing but an answer."""

    @property
    def rig_file(self) -> RigFile:
        return self._context.rig_file

    def run(self) -> Report:
        """Goes through every unfinished step, and gives the report of the final check."""
        context = self._context
        if context.devices.stop.pressed:
            raise StoppedError
        again = ask_what_to_do(context)
        while True:
            self._passed = []
            with suppress(BackError), context.kept_open:
                return self._pass(again)
            if self._passed:
                context.undo(self._passed[-1])
            else:
                context.ask(Heading(Message("Set-up")))
                again = ask_what_to_do(context)

    def _pass(self, again: str | None) -> Report:
        context = self._context
        context.ask(Heading(Message("The arm and the camera"), 1, _STAGES))
        self._once("arm", self._choose_arm)
        self._step(self._find_port)
        self._step(self._find_camera)
        self._note_passed("camera")
        steps = _FAMILIES[context.rig_file.rig.model.family](context)

        context.ask(Heading(Message("The puzzle"), 2, _STAGES))
        self._once("puzzle", steps.choose_puzzle)
        if steps.places_board_first:
            self._once("place", partial(self._place, steps))

        context.ask(Heading(steps.arm_heading, 3, _STAGES))
        self._step(steps.ready_arm)

        places = Message("The places on the mat") if context.is_on_mat else Message("The pegs")
        context.ask(Heading(places, 4, _STAGES))
        if not steps.places_board_first:
            self._once("place", partial(self._place, steps))
        if again not in (None, "vision") or not steps.knows_pegs():
            self._step(partial(steps.teach_pegs, again))
        self._passed = []

        context.ask(Heading(Message("What the camera sees"), 5, _STAGES))
        if again == "vision" or not context.rig_file.rig.vision:
            self._step(partial(self._teach_vision, steps))

        context.ask(Heading(Message("The check"), 6, _STAGES))
        return self._step(partial(self._check, steps))

    def _step(self, step: Callable[[], _Result]) -> _Result:
        """Carries a step out. Back begins it again, or leaves it from its first question."""
        context = self._context
        context.has_step_before = bool(self._passed) or has_opening(context)
        while True:
            context.answers = 0
            try:
                return step()
            except BackError:
                if not context.answers:
                    raise

    def _once(self, name: str, step: Callable[[], None]) -> None:
        if not self._context.is_done(name):
            self._step(step)
        self._note_passed(name)

    def _note_passed(self, name: str) -> None:
        if not is_taught(self._context.rig_file.rig):
            self._passed.append(name)

    def _choose_arm(self) -> None:
        context = self._context
        arm = context.rig_file.rig.arm
        model = context.hold(choose_hardware.choose_arm(arm.model if arm else None))
        if not context.rig_file.rig.model.shares_rigs_with(MODELS[model]):
            context.note(done=[step for step in context.progress.done if step == "camera"])
        context.finish("arm", context.rig_file.for_arm(model))

    def _find_port(self) -> None:
        context = self._context
        while True:
            try:
                port = arm_port(context.rig_file.rig, context.devices.usb_ports())
                with context.station() as station:
                    station.open_link().close()
            except (DeviceError, LinkError) as error:
                trouble = Message("{error}", error=error)
                if other := context.hold(choose_hardware.choose_port(trouble, self._port_names)):
                    context.rig_file = context.rig_file.changed({"arm": {"port": other}})
            else:
                context.save(context.rig_file)
                return context.say(Message("The arm is on {port}.", port=port))

    def _find_camera(self) -> None:
        context = self._context
        saved = camera.source if (camera := context.rig_file.rig.camera) else None
        source = saved if context.is_done("camera") else None
        while True:
            while source is None:
                source = context.hold(
                    choose_hardware.choose_camera(context.devices.webcams(), saved)
                )
            before = context.rig_file
            context.rig_file = before.changed({"camera": {"source": source}})
            try:
                height, width = context.photograph().shape[:2]
                break
            except (DeviceError, InputError) as error:
                context.warn(str(error))
                context.rig_file, source = before, None
        if context.is_done("camera"):
            context.save(context.rig_file)
        else:
            context.finish("camera")
        context.say(
            Message(
                "The camera gives pictures of {width} by {height} pixels.",
                width=width,
                height=height,
            )
        )

    def _place(self, steps: Steps) -> None:
        context = self._context
        if context.is_on_mat:
            context.offer_mat()
        steps.place_board()
        context.finish("place")
        context.show(Message("What the camera sees"), "view", context.photograph())

    def _teach_vision(self, steps: Steps) -> None:
        # What the camera knew is of no use here, and stays in the saved rig until this has ended.
        self._context.rig_file = self._context.rig_file.changed({"vision": None})
        for _ in range(_TRIES - 1):
            try:
                return self._learn_disks(steps)
            except InputError as error:
                self._context.warn(str(error))
        return self._learn_disks(steps)

    def _learn_disks(self, steps: Steps) -> None:
        context = self._context
        puzzle = required(context.rig_file.rig.puzzle, "puzzle")
        context.stack_tower(
            Message("Take any disk from the gripper too. Then keep out of the picture.")
        )
        state = tower(context.hold(count_disks(puzzle)), 0, puzzle.pegs)
        clicks = self._find_mat(puzzle) if puzzle.mat else self._ask_for_clicks(steps, puzzle)
        # An earlier set-up may have left the arm over a peg. By now it has parked.
        picture = context.photograph()
        board = teach_board([(picture, state)], clicks)
        for warning in board.warnings:
            context.warn(warning)
        context.save(with_taught_vision(context.rig_file, [(picture, state)], clicks))
        context.say(
            counted(
                "The camera has learned the disk.",
                "The camera has learned {count} disks.",
                board.disks,
            )
        )

    def _find_mat(self, puzzle: Puzzle) -> list[PegClicks]:
        picture = self._context.photograph()
        if clicks := mat_clicks(picture, puzzle.peg_length_mm):
            return clicks
        self._context.show(Message("What the camera sees"), "view", picture)
        raise InputError(MAT_UNSEEN)

    def _ask_for_clicks(self, steps: Steps, puzzle: Puzzle) -> list[PegClicks]:
        context = self._context
        picture = context.photograph()
        while not (clicks := steps.lettered(context.devices.click_pegs(picture, puzzle.pegs))):
            context.warn(Message("Click the pegs again, in their order along the board."))
        return clicks

    def _check(self, steps: Steps) -> Report:
        context = self._context
        check_rig(context.rig_file.rig)
        context.ask(
            Confirm(
                Message("Leave the disks stacked, and stand clear: the arm will try a few moves.")
            )
        )
        with steps.driving() as (station, loop):
            report = check_station(station, loop, context.say)
        if report.verdict is CheckVerdict.FAIL:
            return report
        # A camera that knows only the picture of the tower has never been tried.
        if len(required(context.rig_file.rig.vision, "vision").pictures) == 1:
            report = replace(report, camera=self._try_camera(steps))
        context.rig_file = context.store.adopt(context.rig_file)
        return report

    def _try_camera(self, steps: Steps) -> str:
        """Lets the camera learn the disks on every peg, and says how well it read them."""
        context = self._context
        context.say(
            Message("The arm will carry the disks to each place in turn, for the camera to learn.")
        )
        try:
            with steps.driving() as (station, loop):
                trial = try_camera(station, loop)
        except PersonNeededError as error:
            if type(error) is not PersonNeededError or HOLDING_ADVICE in getattr(
                error, "__notes__", ()
            ):
                raise
            return sentences(Message("The camera's trial was cut short."), str(error))
        context.rig_file = trial.kept_in(context.rig_file)
        return trial.report

    def _port_names(self) -> list[str]:
        return [port.device for port in self._context.devices.usb_ports()]
