"""`hanoi calibrate auto`."""

from controller.cli.console import console
from controller.cli.station_options import StationOptions
from controller.cli.terminal import keyboard


def auto(options: StationOptions) -> None:
    """Let the arm find the pegs and learn the disks by itself.

    This needs an SO-101 and the printed kit. Stack the disks on peg A, fold the arm beside the
    board, and keep clear.
    """
    options.check()

    from calibration.rig.file import preset_text
    from controller.setup.auto import with_auto_calibration

    draft = (
        None
        if options.sim
        else options.rig_file(may_be_new=True).completed_from(preset_text("kit"))
    )
    with options.station(draft, calibrated=False) as station:
        model = station.rig_file.rig.model
        model.require_board("kit", "`hanoi calibrate auto`", "Run `hanoi calibrate pegs`.")
        if keyboard.has_keyboard():
            console().print("Esc or space stops the arm.", style="dim")
        started_s = station.clock.now_s()
        with keyboard.as_stop_button(station.stop):
            rig_file = with_auto_calibration(station, console().print)
        rig_file.save()
        took = f"{station.clock.now_s() - started_s:.0f} s"
    if options.sim:
        print(f"The simulated arm calibrated itself in {took}. Your own rig is untouched.")
    else:
        print(f"Calibrated in {took}, and saved in {rig_file.path}. Next: `hanoi calibrate check`.")
