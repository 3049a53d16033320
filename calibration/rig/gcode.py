"""The [gcode] section of a rig file, and the box that a GRBL or Marlin machine can reach."""

import re
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.section import Coordinates, Table

_JAWS = "{jaws}"
_COMMAND = re.compile(r"M(\d+)((?: [A-Z](?:\d{1,5}|\{jaws\}))*)")
# Only commands that switch an output: none can move an axis, light a heater or change a setting.
_SPINDLE_AND_COOLANT = {3: "S", 4: "S", 5: "", 7: "", 8: "", 9: ""}
_OUTPUTS = {
    "grbl": _SPINDLE_AND_COOLANT,
    "marlin": _SPINDLE_AND_COOLANT
    | {42: "PST", 106: "PS", 107: "P", 280: "PS", 380: "S", 381: "S"},
}


def _as_lines(value: object) -> object:
    return value.strip().splitlines() if isinstance(value, str) else value


Commands = Annotated[list[str], BeforeValidator(_as_lines), Field(min_length=1, max_length=4)]


class GcodeSettings(Table):
    """The [gcode] section of a rig file."""

    baud: Annotated[int, Field(ge=9600, le=2_000_000)] = 115200
    low_mm: Coordinates
    high_mm: Coordinates
    """Two corners of the box that the tool may move in, in the machine's coordinates."""
    rest_mm: Coordinates
    grip: Commands
    release: Commands
    jaw_values: (
        Annotated[list[Annotated[int, Field(ge=0, le=99_999)]], Field(min_length=2, max_length=2)]
        | None
    ) = None
    """What `{jaws}` in a command stands for when they are shut, and when they are wide open."""
    tool_wait_s: Annotated[float, Field(ge=0, le=10)] = 0.4

    @field_validator("grip", "release")
    @classmethod
    def _are_commands(cls, commands: list[str]) -> list[str]:
        tidied = [_tidied(command) for command in commands]
        for command, given in zip(tidied, commands, strict=True):
            if not (given.isascii() and len(command) < 40 and _COMMAND.fullmatch(command)):
                raise ValueError(
                    Message('give each as one M command with whole numbers, such as "M106 S255"')
                )
        return tidied

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if not all(low < high for low, high in zip(self.low_mm, self.high_mm, strict=True)):
            raise ValueError(
                Message("each number of low_mm must be less than its fellow in high_mm")
            )
        if problem := Box(self).problem_at(np.array(self.rest_mm)):
            raise ValueError(Message("at rest_mm {problem}", problem=problem))
        if any(_JAWS in command for command in self.grip + self.release):
            if self.jaw_values is None:
                raise ValueError(Message("{jaws} needs jaw_values = [shut, open]", jaws=_JAWS))
        elif self.grip == self.release:
            raise ValueError(Message("grip and release must differ"))
        return self

    def check_dialect(self, model: str) -> None:
        """Raises unless each grip and release command only switches an output on this firmware."""
        known = _OUTPUTS[model]
        for command in self.grip + self.release:
            code, *given = command.split()
            letters = [word[0] for word in given]
            allowed = known.get(int(code[1:]))
            if allowed is None or len(set(letters) & set(allowed)) < len(letters):
                choices = ", ".join(" ".join([f"M{n}", *taken]) for n, taken in known.items())
                raise RigError(
                    Message(
                        '"{command}" in [gcode] does not switch a tool on {model}. Use one of '
                        "these, each letter with a number: {choices}.",
                        command=command,
                        model=model,
                        choices=choices,
                    )
                )

    def tool_commands(self, *, gripping: bool, opening: float) -> list[str]:
        """Gives the commands that grip or release. Jaws open by `opening` of their stroke."""
        shut, wide = self.jaw_values or (0, 0)
        value = round(shut + (wide - shut) * min(max(opening, 0), 1))
        return [c.replace(_JAWS, str(value)) for c in (self.grip if gripping else self.release)]


def _tidied(command: str) -> str:
    """Puts a command in its standard form, so that "m03s1000 ; pump" becomes "M3 S1000"."""
    packed = "".join(command.partition(";")[0].split()).upper().replace(_JAWS.upper(), _JAWS)
    return re.sub(r"([A-Z])(?:0+(?=\d))?", r" \1", packed).strip()


@dataclass(frozen=True)
class Box:
    """The workspace of a G-code machine, which is a box."""

    settings: GcodeSettings
    swings = arcs = False
    forward = np.array([0.0, -1.0, 0.0])

    @property
    def rest_mm(self) -> Vector:
        return np.array(self.settings.rest_mm)

    def problem_at(self, point_mm: Vector) -> str | None:
        corners = self.settings.low_mm, self.settings.high_mm
        for axis, mm, low, high in zip("XYZ", point_mm.tolist(), *corners, strict=True):
            if not low <= mm <= high:
                return Message(
                    "{axis} would be {mm:.1f}, outside its travel of {low:g} to {high:g}",
                    axis=axis,
                    mm=mm,
                    low=low,
                    high=high,
                )
        return None
