"""`hanoi plan`."""

from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.play.run import PaceOption, ToOption
from controller.cli.puzzle_options import JsonOption, RulesOption
from controller.cli.station_options import StationOptions
from controller.errors import InputError
from controller.motion.pace import Pace
from controller.puzzle import Rules, State, apply_move, parse_peg, solve, tower

if TYPE_CHECKING:
    from calibration.rig.schema import Rig
    from controller.cli.play.plan_tables import Game


def plan(
    options: StationOptions,
    to: ToOption = "C",
    rules: RulesOption = Rules.CLASSIC,
    pace: PaceOption = Pace.GENTLE,
    targets: Annotated[
        bool,
        typer.Option(
            "--targets",
            help="Print all of an SO-101's joint targets, 50 a second, and not only the last of "
            "each step.",
        ),
    ] = False,
    gcode: Annotated[
        bool,
        typer.Option(
            "--gcode",
            help="Print G-code for a GRBL or Marlin machine. No camera checks a game played from "
            "it.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the pick-and-place steps for a game. Nothing moves."""
    options.check("disks", "start", "board")
    if gcode and (as_json or targets):
        raise InputError("--gcode is a format of its own. Leave out --json and --targets.")

    from controller.cli.play.plan_tables import print_plan
    from controller.station.arm_families import reachable_layout

    rig = _rig(options)
    pegs = len(reachable_layout(rig, 1).pegs)
    state = options.position(rig.vision.disks if rig.vision else 3, pegs)
    if len(state) != pegs:
        raise InputError(f"The rig has {pegs} pegs, and --from has {len(state)}. Make them agree.")
    disks = sum(map(len, state))
    layout = reachable_layout(rig, disks)
    start, game = state, []
    for move in solve(state, tower(disks, parse_peg(to, pegs), pegs), rules):
        game.append((state, move))
        state = apply_move(state, move, rules)
    if gcode:
        _print_gcode(rig, start, game, pace)
    else:
        print_plan(rig.model.family, layout, game, pace, targets=targets, as_json=as_json)


def _print_gcode(rig: "Rig", start: State, game: "Game", pace: Pace) -> None:
    from controller.arms.gcode.export import gcode_lines
    from controller.motion.cartesian_planner import CartesianPlanner
    from controller.station.arm_families import CARTESIAN

    if rig.gcode is None:
        raise InputError(f"The {rig.model.name} takes no G-code. Leave out --gcode.")
    planned = CartesianPlanner(CARTESIAN.layout(rig), pace).game(game)
    moves = [(move, [each for step in steps for each in step.commands]) for move, steps in planned]
    print(*gcode_lines(rig, start, moves), sep="\n")


def _rig(options: StationOptions) -> "Rig":
    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile, preset_text

    if options.sim:
        with options.station() as station:
            return station.rig_file.rig
    if options.rig or default_rig_path().exists():
        return options.rig_file().rig
    console().print(f"You have no rig file yet, so this is for the {options.board} preset.")
    return RigFile.from_text(default_rig_path(), preset_text(options.board)).rig
