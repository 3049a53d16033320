"""`hanoi sim`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from controller.cli.station_options import SimOptions, SimulatedArm
from controller.errors import InputError


def sim(
    options: SimOptions,
    arm: Annotated[SimulatedArm, typer.Argument(case_sensitive=False, help="Which arm to be.")],
    rig_out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write its calibrated rig.")
    ],
) -> None:
    """Be a station for another program: a serial port and a camera URL, until ended."""
    from calibration.files import default_rig_path
    from controller.simulation.server import host

    scenario = options.scenario(arm)
    if scenario.speed != 1:
        raise InputError("`hanoi sim` keeps real time, as its client does. Leave out --speed.")
    if rig_out.resolve() == default_rig_path().resolve():
        raise InputError(f"{rig_out} is your own saved rig. Choose another --rig-out.")
    host(scenario, rig_out, lambda addresses: print(json.dumps(addresses), flush=True))
