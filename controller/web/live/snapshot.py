"""Gathers everything that the page draws into one JSON object.

Anybody who can open the page may read it, so it holds codes and no prose, which might name files
and addresses.
"""

import math
from dataclasses import asdict, replace
from typing import Any
from zlib import crc32

from controller.puzzle import Rules
from controller.puzzle.rules import routes
from controller.show.events import Kind
from controller.show.status import Phase, Status
from controller.web.backend import Backend


def snapshot_of(backend: Backend) -> dict[str, Any]:
    """Returns the show's present state, as every page is told it."""
    status, controls, seen = backend.status, backend.controls, backend.seen
    request = status.help and replace(status.help, message="", command=None)
    return {
        **asdict(replace(status, news=(), notice=None, help=request)),
        "news": [
            {**event.details, "event": event.name, "is_narrated": Kind.NARRATED in event.kinds}
            for _, event in status.news
        ],
        "turn": asdict(replace(status.turn, left_s=math.ceil(status.turn.left_s))),
        "rules_offered": _distinct_rules(status),
        "may_be_misread": bool(request and request.may_be_misread),
        "disks": seen[0].disks if seen else 0,
        "stopped": backend.stop.pressed or status.phase is Phase.STOPPED,
        "needs_setup": backend.needs_setup,
        "notices_mark": crc32(ascii(backend.notices).encode()),
        "installed": backend.installed,
        "simulated": backend.is_simulated,
        "mat": backend.is_mat,
        "faults": list(controls.faults) if controls else [],
        "sim_stacks": controls.stacks if controls else None,
        "viewpoints": list(controls.viewpoints) if controls else [],
    }


def _distinct_rules(status: Status) -> list[Rules]:
    """Gives one name for each game. On three pegs, the twisted and the linear rules are the same."""
    by_effect: dict[tuple[object, ...], Rules] = {}
    for rules in status.rules_offered:
        by_effect.setdefault((rules is Rules.QUOTA, *routes(rules, status.pegs)), rules)
    return list(by_effect.values())
