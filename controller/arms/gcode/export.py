"""Writes a planned game as G-code, for a sender or an SD card. It does no I/O."""

import math
from collections.abc import Iterable, Iterator

from calibration.cartesian.commands import Command, Grip, LinearMove
from calibration.rig.schema import Rig, required
from controller.arms.gcode import settings
from controller.puzzle import Move, State, format_state, peg_name
from firmware_protocol.framing import words

_TO_REST_MM_S = 40.0
_WARNING = (
    "UNVERIFIED: no camera watches this game. A disk that is missed or dropped",
    "goes unnoticed, and the machine plays on. Keep a hand by the power switch.",
    "It begins by homing, which crosses the table. Empty the tool first.",
)


def gcode_lines(
    rig: Rig, start: State, game: Iterable[tuple[Move, Iterable[Command]]]
) -> Iterator[str]:
    """Yields the lines of the file. The commands must begin from rest, and end above the pegs."""
    model = required(rig.arm, "arm").model
    # On GRBL the pegs are in machine coordinates, whatever work offset was last left in force.
    move_word = "G53 G1" if model == "grbl" else "G1"
    x, y, z = settings.settings(rig).rest_mm
    feed = _TO_REST_MM_S * 60
    to_rest = [f"{move_word} {words(Z=z, F=feed)}", f"{move_word} {words(X=x, Y=y, F=feed)}"]

    yield f"; Tower of Hanoi for {model}, from {format_state(start)}, written by hanoi-arm."
    yield from (f"; {line}" for line in _WARNING)
    if not all(peg.tip_mm for peg in required(rig.pegs, "pegs").values()):
        yield "; The pegs have NOT been taught. Run hanoi calibrate pegs, then export again."
    homing, set_up = [settings.homing_line(rig)], settings.set_up_lines(rig)
    # GRBL takes no G-code until it is homed.
    yield from homing + set_up if model == "grbl" else set_up + homing
    yield from to_rest
    for number, (move, commands) in enumerate(game, 1):
        pegs = f"from {peg_name(move.source)} to {peg_name(move.target)}"
        yield f"; Move {number}: disk {move.disk} {pegs}"
        for command in commands:
            if isinstance(command, LinearMove):
                place = dict(zip("XYZ", command.point_mm.tolist(), strict=True))
                yield f"{move_word} {words(**place, F=math.ceil(command.speed_mm_s * 60))}"
                yield _wait(model, 0)  # Or it would round the corner, with a disk on a peg.
            else:
                gripping = isinstance(command, Grip)
                yield from settings.tool_commands(rig, command.gap_mm, gripping=gripping)
                yield _wait(model, settings.settings(rig).tool_wait_s)
    yield from to_rest
    yield _wait(model, 0)


def _wait(model: str, duration_s: float) -> str:
    """Gives the line that waits for all motion to end, and then this long.

    P is in seconds for GRBL, but in milliseconds for Marlin.
    """
    if model == "grbl":
        return f"G4 {words(P=max(duration_s, 0.01))}"
    return f"G4 P{duration_s * 1000:.0f}" if duration_s else "M400"
