"""Reads MuJoCo's contact forces: which disk the jaws hold, and what counts as a collision."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeAlias

from sim.boards import Board
from sim.bodies.so101_links import ARM_PARTS, BASE, HAND, HAND_PARTS, JAW
from sim.contacts.strikes import STRAIN_N

BLOW_N = 0.5
"""About what the arm's springs give when the gripper is held 1.5 mm above its path."""

_GRIP_N = 0.3
_STEEP = math.cos(math.radians(30))
"""A contact whose normal rises more than this is on a face, and not on a side."""
_LINK_OF = {part.name: part.link for part in (*ARM_PARTS, *HAND_PARTS) if part.link != BASE}

_Pair: TypeAlias = tuple[str, str]


@dataclass(frozen=True)
class Touch:
    """What one step's contact forces amount to: the held disk, and the collisions."""

    held: int | None = None
    strikes: frozenset[str] = frozenset()
    hand_touches: bool = False


class Feeler:
    """Reads MuJoCo's contacts at each step, and remembers which presses have lasted."""

    def __init__(self, model: Any, board: Board) -> None:
        self._board = board
        self._names = [model.geom(geom).name.partition("/")[0] for geom in range(model.ngeom)]
        self._ranks = [
            0 if name in _LINK_OF else 1 if name.startswith("disk") else 2 for name in self._names
        ]
        self._pressing: set[_Pair] = set()

    def feel(self, data: Any, was_held: int | None, *, squeezing: bool) -> Touch:
        """Works out which disk is held, and which contacts are collisions.

        A jolt can lift one pad off a disk, so it stays held while the jaw is squeezing.
        """
        pinches_n: dict[tuple[str, int], float] = defaultdict(float)
        # Each as a share of the force that makes it a collision.
        knocks: dict[_Pair, float] = defaultdict(float)
        presses: dict[_Pair, float] = defaultdict(float)
        contacts, forces_n, hand_touches = data.contact, data.efc_force, False
        rows = contacts.efc_address.tolist()
        for index, geoms in enumerate(contacts.geom.tolist()):
            first, second = (
                self._names[geom] for geom in sorted(geoms, key=self._ranks.__getitem__)
            )
            by_hand, on_peg = first in _LINK_OF, second.startswith("peg")
            if rows[index] < 0 or not (by_hand or on_peg):
                continue
            hand_touches |= by_hand
            force_n = float(forces_n[rows[index]])
            on_face = abs(contacts.frame[index, 2]) > _STEEP
            if by_hand and second.startswith("disk"):
                pinches_n[second, _LINK_OF[first]] += force_n
                presses[first, second] += on_face * force_n / BLOW_N
            elif by_hand:
                (knocks if on_peg else presses)[first, second] += force_n / BLOW_N
            elif not on_face and self._is_on_rim(data, first, index):
                knocks[first, second] += force_n / BLOW_N
            elif not on_face and self._is_below_tip(contacts.pos[index, 2] * 1000):
                presses[first, second] += force_n / STRAIN_N

        # A light touch at speed gives a brief spike, so a press counts only if it lasts from step to step.
        pressing = {pair for pair, share in presses.items() if share > 1}
        lasting, self._pressing = pressing & self._pressing, pressing
        grips_n = {
            disk: min(pinches_n[disk, HAND], pinches_n[disk, JAW])
            for disk, link in sorted(pinches_n)
            if link >= HAND
        }
        gripped = [disk for disk, grip_n in grips_n.items() if grip_n > _GRIP_N]
        held = f"disk {was_held}" if was_held else max(gripped, key=grips_n.__getitem__, default="")
        held = held if squeezing else ""
        hard = {pair for pair, share in knocks.items() if share > 1}
        hard |= {pair for pair in lasting if pair[0] != held}  # That strain is read from the arm.
        strikes = {_in_words(*pair, held, set(grips_n)) for pair in hard} - {""}
        return Touch(_number(held) if held else None, frozenset(strikes), hand_touches)

    def _is_on_rim(self, data: Any, disk: str, contact: int) -> bool:
        from_centre_mm = math.dist(data.body(disk).xpos, data.contact.pos[contact]) * 1000
        if from_centre_mm < self._board.diameter_mm(_number(disk)) / 2 - 1:
            return False
        axis = data.body(disk).xmat[2::3]
        return bool(abs(axis @ data.contact.frame[contact, :3]) < _STEEP)

    def _is_below_tip(self, height_mm: float) -> bool:
        return height_mm < self._board.tip_mm - max(self._board.design.taper_mm, 1)


def _number(disk: str) -> int:
    return int(disk.removeprefix("disk "))


def _in_words(first: str, second: str, held: str, fingered: set[str]) -> str:
    """Words a collision as the simple model does.

    It gives "" if the arm has no part in it, or is only holding on.
    """
    if first == held:
        return f"{first} struck the side of {second}"
    if first in fingered:
        return f"a finger struck {first}"
    if first not in _LINK_OF or second == held:
        return ""
    if _LINK_OF[first] < HAND:
        return f"the {first} struck {second if ' ' in second else 'the ' + second}"
    if second.startswith("disk"):
        return f"a finger struck {second}"
    return f"the {first} struck {second}" if "peg" in second else f"the hand struck the {second}"
