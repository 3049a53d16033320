"""The Arduino sketch that ships with this package, and what is made from the register map.

Run as a module in a checkout, it rewrites the sketch's header and the table in the docs.
"""

import re
from enum import IntEnum, IntFlag
from importlib import resources
from pathlib import Path

from firmware_protocol import register_map
from firmware_protocol.register_map import COMMAND, SETTINGS, Action, Refusal, Register, State, Stop

NAME = "hanoi_servos"
"""The Arduino IDE wants a sketch's folder named after its .ino file."""


def files() -> dict[str, bytes]:
    """Gives the sketch's source files, by name."""
    folder = resources.files("firmware_protocol") / NAME
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.name.endswith((".ino", ".cpp", ".h"))
    }


def header() -> str:
    """Makes the text of `register_map.h` from the register map."""
    numbers = {n: value for n, value in vars(register_map).items() if type(value) is int}
    numbers |= {"SETTINGS_FIRST": SETTINGS.start, "SETTINGS_END": SETTINGS.stop}
    numbers |= {"COMMAND_FIRST": COMMAND.start, "COMMAND_END": COMMAND.stop}
    numbers |= {"REGISTER_COUNT": COMMAND.stop}
    lines = [
        "// Made from register_map.py by `python -m firmware_protocol.sketch`. Edit that, not this.",
        "#pragma once",
        "",
        "#include <stdint.h>",
        "",
        *(
            f"constexpr uint{16 if n < 1 << 16 else 32}_t {name} = {n};"
            for name, n in numbers.items()
        ),
        "",
        "enum Register : uint8_t {",
        *(f"  REG_{each.name} = {each.address},  // {each.meaning}" for each in Register),
        "};",
        *_enum(State),
        *_enum(Stop),
        *_enum(Action),
        *_enum(Refusal, "  REFUSAL_NONE = 0,"),
    ]
    return "\n".join(lines) + "\n"


def with_table(page: str) -> str:
    """Gives the docs' page, with its table of registers as the map has them."""
    rows = ["| Address | Register | Meaning |", "|---|---|---|"]
    for register in Register:
        last = f"-{register.addresses[-1]}" if register.count > 1 else ""
        rows.append(f"| {register.address}{last} | `{register.name}` | {register.meaning} |")
    return re.sub(r"(?m)^\| Address \|.*\n(\|.*\n)*", "\n".join(rows) + "\n", page)


def _enum(kind: type[IntEnum] | type[IntFlag], *more: str) -> list[str]:
    prefix = kind.__name__.upper()
    members = (f"  {prefix}_{name} = {each.value}," for name, each in kind.__members__.items())
    return ["", f"enum {kind.__name__} : uint8_t {{", *more, *members, "};"]


if __name__ == "__main__":
    package = Path(__file__).parent
    (package / NAME / "register_map.h").write_text(header(), encoding="utf-8", newline="\n")
    docs = package.parent / "docs/arms/firmware.md"
    docs.write_text(with_table(docs.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
