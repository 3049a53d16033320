"""The earlier rigs that each save keeps, and how two rigs differ."""

import contextlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.rig.file import STAMP, RigFile, earlier_folder, sequence_number
from calibration.rig.schema import Rig, is_complete
from calibration.so101.layout_from_rig import survey

_ZONE_STEP_S, _WIDEST_ZONE_S = 15 * 60, 15 * 3600
_NOT_CALIBRATION = {"exhibit", "setup"}
_MOST_READ = 200
_LEAST_MOVE_MM = 0.05
_DIRECTIONS = (("forward", "back"), ("to the arm's left", "to the arm's right"), ("up", "down"))
_GANTRY_DIRECTIONS = (("in +X", "in -X"), ("in +Y", "in -Y"), ("up", "down"))
_LONGEST_SHOWN = 40
_IN_WORDS = {
    "teaching.rest_deg": "The rest pose changed.",
    "teaching.servo_calibration": "The servos were calibrated differently, or it is another arm.",
    "vision.pegs_px": "The pegs were clicked at other places in the picture.",
    "vision.pictures": "The camera learned from other pictures.",
}


@dataclass(frozen=True)
class EarlierRig:
    """The file of an earlier rig, and the time at which it was replaced."""

    path: Path
    replaced: datetime


def earlier_rigs(rig_path: Path) -> list[EarlierRig]:
    """Lists the earlier rigs in the order of their saves, the newest first."""
    found = []
    for path in earlier_folder(rig_path).glob("*.toml"):
        stamp = path.stem.partition("-")[2] if sequence_number(path) else path.stem
        with contextlib.suppress(ValueError):  # Somebody's own file.
            found.append(EarlierRig(path, datetime.strptime(stamp, STAMP)))
    # A rig without a number is older than any with one. Its name has local time, which runs back
    # when summer time ends. The time of its file does not, but a copy of the folder may lose that.
    by_file_time = all(_has_own_time(each) for each in found if not sequence_number(each.path))

    def order(earlier: EarlierRig) -> tuple[int, int, datetime]:
        file_time_ns = earlier.path.stat().st_mtime_ns if by_file_time else 0
        return sequence_number(earlier.path), file_time_ns, earlier.replaced

    return sorted(found, key=order, reverse=True)


def _has_own_time(earlier: EarlierRig) -> bool:
    """Says whether a file's time is the one in its name, in some time zone."""
    apart_s = earlier.path.stat().st_mtime - earlier.replaced.replace(tzinfo=UTC).timestamp()
    return abs(apart_s) < _WIDEST_ZONE_S and abs(math.remainder(apart_s, _ZONE_STEP_S)) < 5


def playable_rigs(rig_path: Path, present: Rig) -> Iterator[tuple[datetime, RigFile]]:
    """Gives each earlier rig that could play again, newest first, with when it was replaced.

    One that differs from a newer one only in the exhibit's settings is left out.
    """
    seen = [present.model_dump(exclude=_NOT_CALIBRATION)]
    for earlier in earlier_rigs(rig_path)[:_MOST_READ]:
        with contextlib.suppress(RigError):
            rig_file = relocated(RigFile.load(earlier.path), rig_path)
            settings = rig_file.rig.model_dump(exclude=_NOT_CALIBRATION)
            if is_complete(rig_file.rig) and settings not in seen:
                seen.append(settings)
                yield earlier.replaced, rig_file


def relocated(earlier: RigFile, rig_path: Path) -> RigFile:
    """Gives an earlier rig as it would be at `rig_path`. Raises if a picture of it has gone."""
    restored = RigFile.from_text(rig_path, earlier.text)
    for picture in restored.rig.vision.pictures if restored.rig.vision else ():
        if not (path := restored.picture_path(picture.file)).is_file():
            raise RigError(
                f"That rig needs the picture {path}, which is gone. Put it back, "
                f"or delete the [vision] sections from {earlier.path}. Nothing has been changed."
            )
    return restored


def restore(earlier: RigFile, rig_path: Path) -> None:
    """Makes an earlier rig the current one. The rig that it replaces is kept, even if it is damaged."""
    relocated(earlier, rig_path).save()


def peg_moves_mm(old: Rig, new: Rig) -> dict[str, float]:
    """Gives how far the foot of each peg that both rigs can place has moved."""
    old_mm, new_mm = _places_mm(old), _places_mm(new)
    return {name: math.dist(old_mm[name][0], new_mm[name][0]) for name in old_mm if name in new_mm}


def changed_sections(old: Rig, new: Rig) -> list[str]:
    return [name for name in Rig.model_fields if getattr(old, name) != getattr(new, name)]


def differences(old: Rig, new: Rig) -> list[str]:
    """Says in sentences how two rigs differ, the pegs first."""
    old_settings, new_settings = (rig.model_dump(exclude={"pegs", "setup"}) for rig in (old, new))
    return [*_peg_changes(old, new), *_setting_changes("", old_settings, new_settings)]


def _setting_changes(name: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _setting_changes(f"{name}.{key}".lstrip("."), old.get(key), new.get(key))
    elif isinstance(old, dict) or isinstance(new, dict):
        yield f"[{name}] was {'added' if old is None else 'removed'}."
    elif name in _IN_WORDS:
        yield _IN_WORDS[name]
    elif None in (before := _shown(old), after := _shown(new)):
        yield f"{name} changed."
    else:
        yield f"{name} changed from {before} to {after}."


def _shown(value: Any) -> str | None:
    """Writes a value for the user. Gives None if it is too long, or a URL that may hold a password."""
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, list):
        text = f"[{', '.join(_shown(item) or '...' for item in value)}]"
    else:
        text = "nothing" if value is None else json.dumps(value)
    return None if len(text) > _LONGEST_SHOWN or "://" in text else text


def _peg_changes(old: Rig, new: Rig) -> Iterator[str]:
    old_pegs, new_pegs = old.pegs or {}, new.pegs or {}
    old_mm, new_mm = _places_mm(old), _places_mm(new)
    for name in sorted(old_pegs | new_pegs):
        if name not in old_pegs or name not in new_pegs:
            yield f"Peg {name} was {'added' if name in new_pegs else 'removed'}."
        elif (
            name in old_mm and name in new_mm and (move := _move(new_mm[name] - old_mm[name], new))
        ):
            yield f"Peg {name} {move}."
        elif old_pegs[name] != new_pegs[name]:
            known = name in old_mm and name in new_mm
            how_far = "but has not moved" if known else "but one rig is too incomplete to place it"
            yield f"Peg {name} was set anew, {how_far}."


def _places_mm(rig: Rig) -> dict[str, Vector]:
    """Gives each peg's foot, and how far its tip leans, for the pegs that can be placed."""
    pegs = rig.pegs or {}
    try:
        axes = survey(rig).pegs
    except RigError:
        # Pegs that are given as points have a place, whatever the arm and its reach.
        return {
            name: np.array(
                [
                    np.add(peg.foot_mm, peg.shift_mm),
                    np.subtract(peg.tip_mm or peg.foot_mm, peg.foot_mm) * (1, 1, 0),
                ]
            )
            for name, peg in pegs.items()
            if peg.foot_mm
        }
    return {
        name: np.array([axis.foot_mm, (axis.tip_mm - axis.foot_mm) * (1, 1, 0)])
        for name, axis in zip(pegs, axes, strict=True)
    }


def _move(change_mm: Vector, rig: Rig) -> str | None:
    foot_mm, lean_mm = change_mm
    directions = _GANTRY_DIRECTIONS if rig.gcode else _DIRECTIONS
    at_foot_mm, at_tip_mm = math.hypot(*foot_mm), math.hypot(*(foot_mm + lean_mm))
    if max(at_foot_mm, at_tip_mm) < _LEAST_MOVE_MM:
        return None
    parts = [
        f"{abs(part_mm):.1f} {words[part_mm < 0]}"
        for part_mm, words in zip(foot_mm.tolist(), directions, strict=True)
        if abs(part_mm) >= _LEAST_MOVE_MM
    ]
    text = f"moved {at_foot_mm:.1f} mm" + (f" ({', '.join(parts)})" if parts else "")
    if math.hypot(*lean_mm) >= _LEAST_MOVE_MM:
        text += f" at its foot, and {at_tip_mm:.1f} mm at its tip"
    return text
