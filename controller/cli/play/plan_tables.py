"""How `hanoi plan` prints the steps of a game, for each family of arm."""

import json
from collections.abc import Iterator
from typing import Any

from calibration.cartesian.commands import Command, LinearMove
from calibration.cartesian.layout import CartesianLayout
from calibration.rig.models import Family
from calibration.so101.layout import Layout
from controller.errors import InputError
from controller.motion.cartesian_planner import CartesianPlanner, CartesianStep
from controller.motion.joint_planner import JointPlanner, Step
from controller.motion.pace import Pace
from controller.motion.twists import Twists
from controller.puzzle import Move, State, peg_name
from controller.puzzle.printing import move_record
from controller.puzzle.wording import counted

Game = list[tuple[State, Move]]
"""Each move, with the position from which it is made."""
_Lines = Iterator[str | dict[str, Any]]
"""A plan in both of its forms, of which one is printed: lines of text, and records for JSON."""

_JOINT_COLUMNS = "  seconds     pan    lift   elbow   wrist    roll     jaw"
_CARTESIAN_COLUMNS = "         x        y        z    mm/s"


def print_plan(
    family: Family, layout: Any, game: Game, pace: Pace, *, targets: bool, as_json: bool
) -> None:
    """Prints each step of each move. `targets` adds every joint target on the way."""
    for line in _PLANS[family](layout, game, pace, targets):
        if isinstance(line, dict) == as_json:
            print(json.dumps(line) if as_json else line)


def _joint_plan(layout: Layout, game: Game, pace: Pace, targets: bool) -> _Lines:
    joints_deg, total_s, twists = layout.rest_deg, 0.0, Twists.for_layout(layout)
    for number, (state, move) in enumerate(game, 1):
        yield _heading(number, move) + _JOINT_COLUMNS
        planner = JointPlanner(layout, pace, twist_deg=twists.next_deg(move.disk))
        for step in planner.steps(state, move, joints_deg):
            joints_deg, total_s = step.trajectory_deg[-1], total_s + step.duration_s
            shown_deg = step.trajectory_deg[1 if targets else -1 :]
            label = f"{_label(step)}{step.duration_s:7.2f}"
            *passed, last = ("".join(f"{deg:8.2f}" for deg in row) for row in shown_deg)
            yield "\n".join([*(" " * len(label) + row for row in passed), label + last])
            yield {
                **_record(number, move, step),
                "duration_s": round(step.duration_s, 2),
                "joints_deg": joints_deg.round(3).tolist(),
                **({"targets_deg": shown_deg.round(3).tolist()} if targets else {}),
            }
    yield (
        f"{counted(len(game), 'move')}, {total_s:.1f} s of motion at the {pace} pace. Heights are "
        "millimetres above the board, and joints degrees, at the end of each step."
    )


def _cartesian_plan(layout: CartesianLayout, game: Game, pace: Pace, targets: bool) -> _Lines:
    if targets:
        raise InputError("--targets is only for an SO-101. Leave it out: every move is listed.")
    for number, (move, steps) in enumerate(CartesianPlanner(layout, pace).game(game), 1):
        yield _heading(number, move) + _CARTESIAN_COLUMNS
        for step in steps:
            label, (first, *others) = _label(step), map(_row, step.commands)
            yield "\n".join([label + first, *(" " * len(label) + row for row in others)])
            commands = [command.as_json() for command in step.commands]
            yield {**_record(number, move, step), "commands": commands}
    yield (
        f"{counted(len(game), 'move')}. Heights are millimetres above the board at the end "
        "of each step, and points are in the arm's own frame."
    )


_PLANS: dict[Family, Any] = {Family.JOINT: _joint_plan, Family.CARTESIAN: _cartesian_plan}


def _heading(number: int, move: Move) -> str:
    pegs = f"from {peg_name(move.source)} to {peg_name(move.target)}"
    return f"Move {number}: disk {move.disk} {pegs}\n  step      peg  height"


def _label(step: Step | CartesianStep) -> str:
    return f"  {step.action:<9}  {peg_name(step.peg)}  {step.height_mm:7.1f}  "


def _record(number: int, move: Move, step: Step | CartesianStep) -> dict[str, Any]:
    where = {"step": step.action, "peg": peg_name(step.peg), "height_mm": round(step.height_mm, 2)}
    return {"move": number, **move_record(move), **where}


def _row(command: Command) -> str:
    if isinstance(command, LinearMove):
        return "".join(f"{mm:z9.2f}" for mm in command.point_mm) + f"{command.speed_mm_s:8.0f}"
    return f"  {command.as_json()['command']}"
