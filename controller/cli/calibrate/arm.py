"""`hanoi calibrate arm`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.station_options import StationOptions
from controller.errors import InputError

if TYPE_CHECKING:
    from controller.prompter import Prompter
    from controller.station.station import Station

_NO_SERVOS = "This machine has no servos to set up. Next: `hanoi calibrate pegs`."
_SIMULATED = "A simulated person set up the simulated arm. Your own rig is untouched."


def arm(
    options: StationOptions,
    ids: Annotated[
        bool, typer.Option("--ids", help="Give each SO-101 servo its id, even if all six answer.")
    ] = False,
) -> None:
    """Set up a new arm's servos: an SO-101's ids and ranges, or hobby servos' scales and limits."""
    options.check()

    from controller.cli.prompters import prompter_for

    draft = None if options.sim else options.rig_file(may_be_new=True)
    with (
        options.station(draft, calibrated=False) as station,
        prompter_for(station.stop, station.stand_in_prompter()) as prompter,
    ):
        model = station.rig_file.rig.model
        if ids and model.section:
            raise InputError("Only an SO-101's servos have ids. Leave out --ids.")
        # An SO-101 keeps its calibration in its servos, and has no section of the rig file.
        ways: dict[str | None, Callable[..., str]] = {
            None: partial(_so101, ids=ids),
            "servos": _hobby_servos,
        }
        outcome = ways[model.section](station, prompter) if model.section in ways else _NO_SERVOS
    print(outcome)


def _so101(station: "Station", prompter: "Prompter", *, ids: bool) -> str:
    from controller.setup.servos import set_up_arm

    path = set_up_arm(station, prompter, renumber=ids)
    if path is None:
        return "The servos keep their calibration."
    if station.stand_ins:
        return _SIMULATED
    return (
        f"The calibration is stored in the servos. LeRobot's file for it is {path}\n"
        "Next: `hanoi calibrate`."
    )


def _hobby_servos(station: "Station", prompter: "Prompter") -> str:
    from calibration.rig.schema import required
    from controller.setup.servos import with_measured_servos

    rig_file = with_measured_servos(station, prompter)
    lines = []
    for name, servo in required(rig_file.rig.servos, "servos").fitted.items():
        unit, (low, high) = " mm" if name == "jaws" else "°", servo.limits
        lines.append(
            f"{name:<9}{servo.us_per_unit:6.1f} µs for 1{unit}, from {low:.0f} to {high:.0f}{unit}"
        )
    if station.stand_ins:
        return "\n".join([*lines, _SIMULATED])
    rig_file.save()
    return "\n".join([*lines, f"Saved in {rig_file.path}", "Next: `hanoi calibrate pegs`."])
