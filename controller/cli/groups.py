"""The two commands that have commands under them: `hanoi calibrate` and `hanoi rig`."""

import typer

from controller.cli.calibrate import arm, auto, check, guided, lens, pegs, toy, vision
from controller.cli.loading import spread_options
from controller.cli.setup import rig as rig_files
from controller.cli.setup import rig_history

calibrate = typer.Typer()
calibrate.callback(invoke_without_command=True)(spread_options(guided.calibrate))
for step in (toy.toy, arm.arm, pegs.pegs, vision.vision, lens.lens, auto.auto, check.check):
    calibrate.command()(spread_options(step))

rig = typer.Typer(help="Make and check rig files, which describe a station.", no_args_is_help=True)
rig.command()(rig_files.new)
rig.command()(rig_files.check)
rig.command("list")(rig_history.list_rigs)
rig.command()(rig_history.compare)
rig.command()(rig_history.restore)
