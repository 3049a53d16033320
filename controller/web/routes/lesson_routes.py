"""Works out what the lesson shows, with the solver that drives the arm."""

import json
from functools import cache
from itertools import accumulate
from typing import Annotated

from fastapi import APIRouter, Path, Response

from controller.puzzle import Solution, TraceEvent, apply_move, solve, tower
from controller.puzzle.solution import iterate

MOST_DISKS = 10
_LEGENDARY_DISKS = 64

router = APIRouter()


@router.get("/api/lesson/{disks}")
def lesson(disks: Annotated[int, Path(ge=1, le=MOST_DISKS)]) -> Response:
    """Returns every call, step and position of the solution for so many disks."""
    return Response(_lesson_json(disks), media_type="application/json")


@cache
def _lesson_json(disks: int) -> str:
    """Builds the lesson. Each call makes one move, so `calls`, `loop` and the moves share an order."""
    solution = _solution(disks)
    events = list(solution.trace())
    calls = [event.call for event in events if event.move and event.call]
    content = {
        "calls": [
            {
                "n": call.largest,
                "source": call.source,
                "spare": call.spares[0],
                "target": call.target,
            }
            for call in calls
        ],
        "steps": _steps(events),
        "states": list(accumulate(solution, apply_move, initial=solution.state_after(0))),
        "loop": [[move.disk, move.source, move.target] for move in iterate(solution)],
        # As text, because JavaScript's numbers are exact only up to 53 disks.
        "counts": [str(_solution(size).count) for size in range(_LEGENDARY_DISKS + 1)],
    }
    return json.dumps(content, separators=(",", ":"))


def _steps(events: list[TraceEvent]) -> list[dict[str, object]]:
    """Lists what happens, in which call, and how many moves have been made by then."""
    steps: list[dict[str, object]] = []
    frames: list[dict[str, int]] = []
    owners: list[dict[str, int]] = []
    made = 0
    for event in events:
        if event.kind == "call":
            frames.append({})
        if event.kind == "move":
            frames[-1]["call"] = made  # A call's number is known only once it has made its move.
            made += 1
        owners.append(frames.pop() if event.kind == "return" else frames[-1])
        kind = {1: "clear", 3: "cover"}[event.step or 0] if event.kind == "step" else event.kind
        steps.append({"kind": kind, "made": made})
    return [step | owner for step, owner in zip(steps, owners, strict=True)]


def _solution(disks: int) -> Solution:
    return solve(tower(disks, 0, 3), tower(disks, 2, 3))
