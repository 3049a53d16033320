"""`hanoi calibrate`, with no step named."""

from typing import TYPE_CHECKING

import typer

from controller.cli.calibrate.check import describe
from controller.cli.calibrate.vision import clicks_on_a_page
from controller.cli.console import console
from controller.cli.station_options import StationOptions
from controller.errors import InputError, PersonNeededError

if TYPE_CHECKING:
    from controller.setup.check.run import Report


def calibrate(options: StationOptions, context: typer.Context) -> None:
    """Guide you from a plugged-in arm to a checked rig. Each step can also be run alone.

    Leave it at any point with Esc, which stops the arm. It carries on from where it was left.
    """
    if context.invoked_subcommand:
        if options != StationOptions():
            raise InputError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    options.check()

    from calibration.check_verdict import CheckVerdict

    report = _rehearsed(options) if options.sim else _for_real(options)
    print(*describe(report), sep="\n")
    remedy = "Run `hanoi calibrate` again, and correct the arm's aim where it did worst."
    if report.verdict is CheckVerdict.FAIL:
        raise PersonNeededError(f"The rig is not fit to play. {remedy}")
    if report.verdict is CheckVerdict.MARGINAL:
        print(f"It may miss now and then. {remedy}")
    print(
        "That was a rehearsal: your own rig is untouched." if options.sim else "Next: `hanoi run`."
    )


def _rehearsed(options: StationOptions) -> "Report":
    from controller.cli.prompters import prompter_for
    from controller.setup.wizard import Wizard
    from controller.simulation.rehearsal import rehearsal

    with (
        rehearsal(scenario := options.scenario()) as stage,
        prompter_for(stage.devices.stop, stage.owner, scenario) as prompter,
    ):
        board = f"puzzle of {options.rig}" if options.rig else f"{options.board} board"
        console().print(
            f"A rehearsal with the {options.sim} and the {board}. A simulated person "
            "does all that takes hands.",
            soft_wrap=False,
        )
        return Wizard(stage.devices, prompter, stage.rig_file).run()


def _for_real(options: StationOptions) -> "Report":
    from calibration.rig.store import draft_path
    from controller.cli.prompters import prompter_for
    from controller.setup.context import real_devices
    from controller.setup.wizard import Wizard
    from controller.station.real import overridden

    rig_file = overridden(options.rig_file(may_be_new=True), options.port, options.camera)
    devices = real_devices(clicks_on_a_page)
    with prompter_for(devices.stop, stand_in=None) as prompter:
        try:
            return Wizard(devices, prompter, rig_file).run()
        except BaseException as trouble:
            trouble.add_note("Finished steps are saved: `hanoi calibrate` carries on after them.")
            if draft_path(rig_file.path).exists():
                trouble.add_note("The earlier rig stays in use until the new one passes the check.")
            raise
