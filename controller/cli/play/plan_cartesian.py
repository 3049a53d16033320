"""How `hanoi plan` prints a game for a Cartesian arm."""

import json
from typing import TYPE_CHECKING, Any

from controller.errors import InputError
from controller.motion.pace import Pace
from controller.puzzle import Move, State, peg_name
from controller.puzzle.wording import counted

if TYPE_CHECKING:
    from calibration.cartesian.commands import Command
    from calibration.rig.schema import Rig
    from controller.motion.cartesian_planner import CartesianStep

_COLUMNS = "  step      peg  height         x        y        z    mm/s"


def print_cartesian_plan(
    layout: Any, game: list[tuple[State, Move]], pace: Pace, targets: bool, as_json: bool
) -> None:
    from controller.motion.cartesian_planner import CartesianPlanner

    for number, (move, steps) in enumerate(CartesianPlanner(layout, pace).game(game), 1):
        if not as_json:
            print(f"{move_as_text(number, move)}\n{_COLUMNS}")
        for step in steps:
            print(
                json.dumps(move_as_json(number, move) | _as_json(step))
                if as_json
                else _as_text(step)
            )
    if not as_json:
        print(
            f"{counted(len(game), 'move')}. Heights are millimetres above the board at the end "
            "of each step, and points are in the arm's own frame."
        )


def print_gcode(rig: "Rig", start: State, game: list[tuple[State, Move]], pace: Pace) -> None:
    from controller.arms.gcode.export import gcode_lines
    from controller.motion.cartesian_planner import CartesianPlanner
    from controller.station.arm_families import CARTESIAN

    if rig.gcode is None:
        raise InputError(f"The {rig.model.name} takes no G-code. Leave out --gcode.")
    planned = CartesianPlanner(CARTESIAN.layout(rig), pace).game(game)
    moves = [(move, [each for step in steps for each in step.commands]) for move, steps in planned]
    print(*gcode_lines(rig, start, moves), sep="\n")


def move_as_text(number: int, move: Move) -> str:
    return (
        f"Move {number}: disk {move.disk} from {peg_name(move.source)} to {peg_name(move.target)}"
    )


def move_as_json(number: int, move: Move) -> dict[str, object]:
    source, target = peg_name(move.source), peg_name(move.target)
    return {"move": number, "disk": move.disk, "from": source, "to": target}


def _as_json(step: "CartesianStep") -> dict[str, object]:
    return {
        "step": step.action,
        "peg": peg_name(step.peg),
        "height_mm": round(step.height_mm, 2),
        "commands": [command.as_json() for command in step.commands],
    }


def _as_text(step: "CartesianStep") -> str:
    label = f"  {step.action:<9}  {peg_name(step.peg)}  {step.height_mm:7.1f}  "
    rows = [_row(command) for command in step.commands]
    return "\n".join([label + rows[0], *(" " * len(label) + row for row in rows[1:])])


def _row(command: "Command") -> str:
    from calibration.cartesian.commands import LinearMove

    if isinstance(command, LinearMove):
        return "".join(f"{mm:z9.2f}" for mm in command.point_mm) + f"{command.speed_mm_s:8.0f}"
    return f"  {command.as_json()['command']}"
