"""`hanoi sim`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from controller.cli.station_options import SimOptions, SimulatedArm
from controller.errors import InputError


def sim(
    options: SimOptions,
    arm: Annotated[SimulatedArm, typer.Argument(case_sensitive=False, help="The arm to simulate.")],
    rig_out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="Where to write the rig file that fits the simulated station."
        ),
    ],
) -> None:
    """Simulate an arm and a camera for another program, on a serial port and a URL."""
    from calibration.files import default_rig_path
    from controller.simulation.server import host

    scenario = options.scenario(arm)
    if scenario.speed != 1:
        raise InputError("`hanoi sim` keeps real time, as its client does. Leave out --speed.")
    if rig_out.resolve() == default_rig_path().resolve():
        raise InputError(f"{rig_out} is your own saved rig. Choose another --rig-out.")
    host(scenario, rig_out, lambda addresses: print(json.dumps(addresses), flush=True))
