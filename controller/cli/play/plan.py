"""`hanoi plan`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibration.rig.models import Family
from controller.cli.console import console
from controller.cli.play.plan_cartesian import (
    move_as_json,
    move_as_text,
    print_cartesian_plan,
    print_gcode,
)
from controller.cli.play.run import PaceOption, ToOption
from controller.cli.puzzle_options import JsonOption, RulesOption
from controller.cli.station_options import StationOptions
from controller.errors import InputError
from controller.motion.pace import Pace
from controller.puzzle import Move, Rules, State, apply_move, parse_peg, peg_name, solve, tower

if TYPE_CHECKING:
    from calibration.rig.schema import Rig
    from controller.motion.joint_planner import Step

_COLUMNS = "  step      peg  height  seconds     pan    lift   elbow   wrist    roll     jaw"


def plan(
    options: StationOptions,
    to: ToOption = "C",
    rules: RulesOption = Rules.CLASSIC,
    pace: PaceOption = Pace.GENTLE,
    targets: Annotated[
        bool,
        typer.Option(
            "--targets", help="Every joint target, 50 a second, not just each step's last."
        ),
    ] = False,
    gcode: Annotated[
        bool, typer.Option("--gcode", help="As G-code for a GRBL or Marlin machine. Unverified.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the pick-and-place steps for a game. Nothing moves."""
    options.check("disks", "start", "board")
    if gcode and (as_json or targets):
        raise InputError("--gcode is a format of its own. Leave out --json and --targets.")

    from controller.station.arm_families import reachable_layout, require_so101

    rig = _rig(options)
    if targets:
        require_so101(rig, "--targets", "Leave it out: every move is listed anyway.")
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
        print_gcode(rig, start, game, pace)
    else:
        _PRINTERS[rig.model.family](layout, game, pace, targets, as_json)


def _print_joints(
    layout: Any, game: list[tuple[State, Move]], pace: Pace, targets: bool, as_json: bool
) -> None:
    from controller.motion.joint_planner import JointPlanner
    from controller.motion.twists import Twists

    joints_deg, total_s = layout.rest_deg, 0.0
    twists = Twists.for_layout(layout)
    for number, (state, move) in enumerate(game, 1):
        if not as_json:
            print(f"{move_as_text(number, move)}\n{_COLUMNS}")
        planner = JointPlanner(layout, pace, twist_deg=twists.next_deg(move.disk))
        for step in planner.steps(state, move, joints_deg):
            if as_json:
                print(json.dumps(move_as_json(number, move) | _as_json(step, targets)))
            else:
                print(_as_text(step, targets))
            joints_deg, total_s = step.trajectory_deg[-1], total_s + step.duration_s
    if not as_json:
        print(
            f"{len(game)} moves, {total_s:.1f} s of motion at the {pace} pace. Heights are "
            "millimetres above the board, and joints degrees, at the end of each step."
        )


_PRINTERS = {Family.JOINT: _print_joints, Family.CARTESIAN: print_cartesian_plan}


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


def _as_json(step: "Step", targets: bool) -> dict[str, object]:
    rounded_deg = step.trajectory_deg.round(3)
    return {
        "step": step.action,
        "peg": peg_name(step.peg),
        "height_mm": step.height_mm,
        "duration_s": round(step.duration_s, 2),
        "joints_deg": rounded_deg[-1].tolist(),
        **({"targets_deg": rounded_deg[1:].tolist()} if targets else {}),
    }


def _as_text(step: "Step", targets: bool) -> str:
    label = (
        f"  {step.action:<9}  {peg_name(step.peg)}  {step.height_mm:7.1f}  {step.duration_s:7.2f}"
    )
    rows = [
        "".join(f"{angle_deg:8.2f}" for angle_deg in joints_deg)
        for joints_deg in step.trajectory_deg[1 if targets else -1 :]
    ]
    return "\n".join([*(" " * len(label) + row for row in rows[:-1]), label + rows[-1]])
