"""`hanoi park`, `hanoi release` and `hanoi stop`."""

from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.station_options import StationOptions
from controller.errors import DeviceError, InputError

if TYPE_CHECKING:
    from controller.station.station import Station

_WARNING_S = 3


def park(
    options: StationOptions,
    no_watch: Annotated[
        bool, typer.Option("--no-watch", help="Do not watch for hands. You have looked yourself.")
    ] = False,
) -> None:
    """Lift straight clear, go to the rest pose, and go limp there."""
    options.check()

    from controller.cli.prompters import started_up
    from controller.control.interlock import CameraLostError, HandError
    from controller.station.arm_families import family_of

    with options.station() as station:
        rig = station.rig_file.rig
        family = family_of(rig)
        family.layout(rig)  # A mistake in the rig is found before the port is opened.
        if no_watch or not _begin_watching(station):
            console().print(f"Nothing watches for hands. The arm moves in {_WARNING_S} seconds.")
            station.clock.sleep(_WARNING_S)
        try:
            with family.driving(station, taught=True) as loop, started_up(station, loop):
                family.mover(loop, rig).park()
                loop.go_limp()
        except (HandError, CameraLostError) as error:
            error.add_note("If you can see that the way is clear, run `hanoi park --no-watch`.")
            raise
    print("Parked.")


def _begin_watching(station: "Station") -> bool:
    """Starts the hand watch if it can. An arm whose camera has failed must still be able to park."""
    if not (station.rig_file.rig.camera and station.rig_file.rig.vision):
        return False
    try:
        station.connect_camera()
    except (DeviceError, InputError):
        return False
    return True


def release(options: StationOptions) -> None:
    """Let go of any disk and go limp, after a warning. Works while stopped.

    An SO-101 needs no rig file for this.
    """
    options.check()

    from controller.station.arm_families import family_of

    rig_file = None if options.sim else options.rig_file(may_be_new=options.rig is None)
    with options.station(rig_file, calibrated=False) as station:
        print(family_of(station.rig_file.rig).release(station, console().print))


def stop(
    clear: Annotated[bool, typer.Option("--clear", help="Let the arm move again.")] = False,
) -> None:
    """Hold the arm where it is, in whichever program drives it, until cleared."""
    from calibration.files import stop_latch_path
    from controller.control.latch import Latch

    path = stop_latch_path()
    latch = Latch(path)
    if clear:
        latch.clear()
        print("The stop is cleared.")
        return
    latch.set()

    from controller.station.stop_listeners import has_listener, stop_every_listener

    if not latch.will_be_forgotten and has_listener(path):
        print("Stopped. Nothing will move until `hanoi stop --clear`.")
    elif stop_every_listener():
        print(
            "Stopped a running program that this data folder did not reach.",
            "Clear the stop on its page, or with `hanoi stop --clear` as the user who started it.",
            sep="\n",
        )
    elif latch.will_be_forgotten:
        raise DeviceError("The stop could not be written to disk. Switch the arm's power off.")
    else:
        print(
            "The stop reached no running program.",
            "If an arm is moving, press STOP on its page or switch its power off.",
            f"The stop is latched in {path.parent} until `hanoi stop --clear`.",
            sep="\n",
        )
