"""A puzzle's sizes as people type them, and the one form in which they are asked for."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibration.errors import RigError
from calibration.mat import PLACES
from calibration.messages import Message
from calibration.procedures.questions import Blank, Dialogue, Form, Say, Write
from calibration.procedures.typed_pegs import rough_feet_mm
from calibration.rig.error_messages import on_lines
from calibration.rig.file import RigFile, preset_text
from calibration.rig.schema import MOST_DISKS, PEG_NAMES, Puzzle, Rig, required

_LABELS = {
    "pegs": Message("Number of pegs"),
    "pointed_pegs": Message("The pegs' tips"),
    "peg_diameter_mm": Message("A peg's thickness"),
    "peg_length_mm": Message("A peg's length above the board"),
    "spacing_mm": Message("From one peg's centre to the next"),
    "hole_diameter_mm": Message("The width of a disk's hole"),
    "disk_thickness_mm": Message("A disk's thickness"),
    "disk_diameters_mm": Message("Each disk's width, with spaces between"),
    "board_height_mm": Message("The board's top above the arm's foot"),
}
PEG_SIZES = tuple(_LABELS)
DISK_SIZES = ("disk_thickness_mm", "disk_diameters_mm")
"""All that jaws need to know of the disks on a mat."""
_TIPS = {"flat": Message("Flat"), "pointed": Message("Pointed")}
_MAT_SIZES = (*DISK_SIZES, "hole_diameter_mm", "board_height_mm")
_LIMITS = {
    "pegs": (3, len(PEG_NAMES)),
    "spacing_mm": (10, 500),
    "hole_diameter_mm": (0, 500),
    "board_height_mm": (-200, 200),
}
_USUAL_LIMITS = (0.1, 500)
_IN_A_ROW_MM = 5.0


@dataclass(frozen=True)
class Toy:
    """A puzzle's sizes, with the spacing of its pegs."""

    puzzle: Puzzle
    spacing_mm: float | None
    """The distance between pegs in a row. It is None for the kit's, which stand on an arc."""

    @classmethod
    def preset(cls, board: str) -> "Toy":
        return cls.of(RigFile.from_text(Path(board), preset_text(board)).rig)

    @classmethod
    def of(cls, rig: Rig) -> "Toy":
        """Gives the rig's puzzle. Pegs that are not in a row are taken for the kit's."""
        puzzle = required(rig.puzzle, "puzzle")
        if len(feet_mm := rough_feet_mm(rig)) < 3:
            return cls(puzzle, None)
        first, second, third = (foot_mm[:2] for foot_mm in feet_mm[:3])
        middle = [(one + other) / 2 for one, other in zip(first, third, strict=True)]
        in_a_row = math.dist(middle, second) < _IN_A_ROW_MM
        return cls(puzzle, round(math.dist(first, second), 1) if in_a_row else None)

    def changed(self, sizes: Mapping[str, Any]) -> "Toy":
        """Gives the toy with those sizes. On a mat the pegs' sizes count for nothing."""
        sizes = {**self.puzzle.model_dump(), "spacing_mm": self.spacing_mm, **sizes}
        if is_mat := sizes.pop("mat"):
            sizes = {key: sizes[key] for key in _MAT_SIZES}
        if problems := _problems_with(sizes):
            raise RigError(on_lines([_labelled(key, why) for key, why in problems.items()]))
        if is_mat:
            tower_mm = len(sizes["disk_diameters_mm"]) * sizes["disk_thickness_mm"]
            sizes |= {"mat": True, "pegs": PLACES, "peg_length_mm": tower_mm}
        spacing_mm = sizes.pop("spacing_mm", None)
        return Toy(Puzzle.model_validate({**sizes, "pegs": round(sizes["pegs"])}), spacing_mm)

    def as_texts(self) -> dict[str, str]:
        """Gives its sizes as they would be typed into the form."""
        sizes = {**self.puzzle.model_dump(), "spacing_mm": self.spacing_mm or []}
        texts = {key: _spelt(np.atleast_1d(sizes[key]).tolist(), " ") for key in _LABELS}
        return {**texts, "pointed_pegs": "pointed" if self.puzzle.pointed_pegs else "flat"}

    def describe(self) -> str:
        puzzle = self.puzzle
        tips = Message("pointed") if puzzle.pointed_pegs else Message("flat")
        widths_mm = _spelt(puzzle.disk_diameters_mm, ", ")
        if puzzle.mat:
            return Message(
                "the paper mat, with disks {widths_mm} mm across and {thickness_mm:g} thick",
                widths_mm=widths_mm,
                thickness_mm=puzzle.disk_thickness_mm,
            )
        return Message(
            "{puzzle.pegs} {tips} pegs, {puzzle.peg_diameter_mm:g} mm thick and "
            "{puzzle.peg_length_mm:g} long; disks {widths_mm} mm across and "
            "{puzzle.disk_thickness_mm:g} thick, with {puzzle.hole_diameter_mm:g} mm holes",
            puzzle=puzzle,
            tips=tips,
            widths_mm=widths_mm,
        )


def as_rig_section(puzzle: Puzzle) -> dict[str, Any]:
    """Gives the changes that put a puzzle into a rig file, with no key that does not apply to it."""
    unused = ("peg_diameter_mm", "pointed_pegs") if puzzle.mat else ("mat",)
    return puzzle.model_dump() | dict.fromkeys(unused)


def as_plain_text(text: str) -> str:
    """Turns the digits, marks and unit of a Chinese keyboard into ASCII, and drops the unit."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = text.translate(str.maketrans("、。\N{MINUS SIGN}", ";.-"))
    return re.sub("mm|毫米|公厘", " ", text).strip()


def parse_sizes_mm(text: str) -> list[float]:
    """Reads sizes, smallest first. A comma is a decimal one only if a single digit follows it."""
    tidy = re.sub(r"(?<=\d),(?=\d(?!\d))", ".", re.sub(r"\s+,", ", ", as_plain_text(text)))
    spaced = re.split(r",?[\s;]+", tidy)
    if len(spaced) > 1 and (doubtful := next((word for word in spaced if "," in word[:-1]), None)):
        raise RigError(
            Message(
                "Is {text!r:.40} one size or two? Write numbers, as in 30 36.25 42.", text=doubtful
            )
        )
    words = re.split(r"[\s,;]+", tidy)
    if not all(re.fullmatch(r"-?(\d{1,6}\.?\d{0,6}|\.\d{1,6})", word) for word in words):
        raise RigError(
            Message(
                "{text!r:.40} is not in millimetres. Write numbers, as in 8 or 30 36.5 42.",
                text=text,
            )
        )
    return sorted(map(float, words))


def sizes_form(texts: Mapping[str, str], keys: Sequence[str] = PEG_SIZES) -> Form:
    """Gives the form, filled in with `texts`. A size that nobody has measured is left empty."""
    usual = {"pegs": "3", "pointed_pegs": "flat", **texts}
    blanks = [
        Blank(key, _LABELS[key], usual.get(key, ""), _TIPS if key == "pointed_pegs" else None)
        for key in keys
    ]
    text = Message("Measure the puzzle, in millimetres.")
    return Form(
        text, blanks, lambda typed: _read(typed, keys)[1], lambda typed: _read(typed, keys)[0]
    )


def toy_from(texts: Mapping[str, str]) -> Toy:
    """Makes a toy from a form that has no problems."""
    return Toy.preset("toy").changed(_read(texts, PEG_SIZES)[0])


def mat_from(texts: Mapping[str, str], height_mm: float) -> Toy:
    """Makes a mat at that height, with the disks from a form that has no problems."""
    sizes = {"hole_diameter_mm": 0, **_read(texts, _MAT_SIZES)[0], "board_height_mm": height_mm}
    return Toy.preset("mat").changed(sizes)


def count_disks(puzzle: Puzzle) -> Dialogue[int]:
    """Asks how many of the puzzle's disks are in use."""
    most = len(puzzle.disk_diameters_mm)
    counts = {str(count): count for count in range(1, most + 1)}
    question = Write("disks", Message("How many disks have you stacked?"), str(most))
    while (text := as_plain_text((yield question))) not in counts:
        advice = Message(
            "Write a number from 1 to {most}. With fewer, use the smallest.", most=most
        )
        yield Say(advice, warns=True)
    return counts[text]


def _read(texts: Mapping[str, str], keys: Sequence[str]) -> tuple[dict[str, Any], dict[str, str]]:
    """Gives the sizes that are sound, and what is wrong with each of the others."""
    sizes, problems = {}, {}
    for key in keys:
        try:
            sizes[key] = _size(key, texts.get(key, "").strip())
        except RigError as error:
            problems[key] = str(error)
    problems |= _problems_with(sizes)
    return {key: size for key, size in sizes.items() if key not in problems}, problems


def _size(key: str, text: str) -> Any:
    if not text or (key == "pointed_pegs" and text not in _TIPS):
        raise RigError(Message("Fill this in."))
    if key == "pointed_pegs":
        return text == "pointed"
    sizes_mm = parse_sizes_mm(text)
    if key == "disk_diameters_mm":
        return sizes_mm
    if len(sizes_mm) > 1:
        raise RigError(Message("Write one number, with a point for decimals."))
    return sizes_mm[0]


def _problems_with(sizes: Mapping[str, Any]) -> dict[str, str]:
    """Checks whichever sizes are there. A clash is blamed on the size that is asked for later."""
    problems: dict[str, str] = {}
    for key, size in sizes.items():
        low, high = _LIMITS.get(key, _USUAL_LIMITS)
        numbers = [] if size is None or isinstance(size, bool) else np.atleast_1d(size).tolist()
        if not all(low <= number <= high for number in numbers) or (key == "pegs" and size % 1):
            problems[key] = Message("Give a number from {low:g} to {high:g}.", low=low, high=high)
    sound = {key: size for key, size in sizes.items() if key not in problems}
    peg_mm = sound.get("peg_diameter_mm", math.nan)
    if sound.get("hole_diameter_mm", math.nan) <= peg_mm:
        problems["hole_diameter_mm"] = Message("It must be wider than a peg, {mm:g} mm.", mm=peg_mm)
    if why := _problem_with_disks(sound.get("disk_diameters_mm", []), sound):
        problems["disk_diameters_mm"] = why
    return problems


def _problem_with_disks(widths_mm: Sequence[float], sizes: Mapping[str, Any]) -> str | None:
    hole_mm = sizes.get("hole_diameter_mm", 0)
    tower_mm = len(widths_mm) * sizes.get("disk_thickness_mm", 0)
    if len(set(widths_mm)) < len(widths_mm) or len(widths_mm) > MOST_DISKS:
        return Message("Give up to {most} widths, all different.", most=MOST_DISKS)
    if widths_mm and widths_mm[0] <= hole_mm:
        return Message("Every disk must be wider than its hole, {mm:g} mm.", mm=hole_mm)
    if tower_mm > sizes.get("peg_length_mm", math.inf):
        return Message("These make a tower of {mm:g} mm, which is taller than a peg.", mm=tower_mm)
    return None


def _labelled(key: str, why: str) -> str:
    return Message("{label}: {why}", label=_LABELS[key], why=why)


def _spelt(sizes_mm: Sequence[float], between: str) -> str:
    return between.join(f"{size_mm:g}" for size_mm in sizes_mm)
