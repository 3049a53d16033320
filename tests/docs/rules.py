"""Which of the manual's commands cannot be run here, and why. Every other one is."""

import re

import typer

from controller.cli.main import app

_NEEDING_DEVICES = {
    *("run", "see", "follow", "park", "release", "doctor", "calibrate"),
    *(f"calibrate {step}" for step in ("arm", "pegs", "vision", "auto", "check")),
}
_NEEDING_ARGUMENTS = {"solve", "check", "hint", "sim", "calibrate lens"}
_STAND_INS = re.compile(r"--sim|sim\.toml|\.png")
_PLACEHOLDER = re.compile(r"\[?[A-Z]{3,}\]?|N")

OUTSIDE_THE_CHECKOUT = (
    # Installing, which .ci/run does.
    *("python3 -m venv ", "py -m venv ", ". .venv/", ".venv\\Scripts\\activate"),
    # Carrying an upgrade to a station with no network.
    *("pip wheel ", "pip install --force-reinstall --no-index "),
    # Starting with the computer.
    *("systemctl --user ", "sudo loginctl ", "while true; ", ":again", '"C:', "timeout ", "goto "),
)


def named(words):
    """The command that these words after `hanoi` name, its name, and the words that are left."""
    command, depth = typer.main.get_command(app), 0
    while words[depth:] and words[depth] in getattr(command, "commands", ()):
        command, depth = command.commands[words[depth]], depth + 1
    return command, " ".join(words[:depth]), words[depth:]


def is_pattern(words):
    """Such as `hanoi hint STATE`, or a command that is only named."""
    _, name, rest = named(words)
    return any(map(_PLACEHOLDER.fullmatch, rest)) or (name in _NEEDING_ARGUMENTS and not rest)


def simulates_a_station(words):
    """Such a command first calibrates a simulated arm, which takes seconds."""
    return named(words)[1] in ("sim", "demo") or "--sim" in words


def needs_devices(words):
    """These are never run: whoever runs the tests may have an arm plugged in."""
    return named(words)[1] in _NEEDING_DEVICES and not _STAND_INS.search(" ".join(words))
