"""Takes a pupil's list of moves from the page. It is only ever read as text, and never run."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from calibration.messages import Message
from controller.puzzle import PuzzleError, Rules, tower
from controller.puzzle.checker import judge
from controller.puzzle.position import count_disks
from controller.show.commands import Begin, VisitorList, fits
from controller.show.status import Mode, Status
from controller.translation import in_every_language
from controller.web.access.visitors import Visitor, checked
from controller.web.backend import Backend

MOST_MOVES = 250
"""About twenty minutes of the arm's time, which other visitors must share."""


def router(backend: Backend) -> APIRouter:
    """Returns the route that plays a list of moves."""
    routes = APIRouter(prefix="/api/play")

    @routes.post("/list")
    def play_list(
        visitor: Visitor,
        text: Annotated[str, Body()],
        rules: Annotated[Rules, Body()] = Rules.CLASSIC,
    ) -> dict[str, Any]:
        """Plays the list up to its first illegal move, and says at once which that is."""
        listed = _read(text, rules, backend.status)
        backend.send(checked(visitor, Begin(Mode.LIST, rules, listed), backend.status))
        mistake = listed.mistake and {
            "number": listed.mistake.number,
            "line": listed.mistake.line,
            "reason": in_every_language(listed.mistake.reason),
        }
        return {"moves": len(listed.moves), "mistake": mistake}

    return routes


def _read(text: str, rules: Rules, status: Status) -> VisitorList:
    if status.state is None or not fits(Begin(Mode.LIST, rules), status):
        raise PuzzleError(Message("The arm cannot begin a game just now. Try again in a moment."))
    disks, pegs = count_disks(status.state), len(status.state)
    if max(disk for stack in status.state for disk in stack) != disks:
        raise PuzzleError(Message("A disk is missing from the board, so it cannot play a list."))
    start = tower(disks, 0, pegs)
    verdict, moves = judge(start, tower(disks, pegs - 1, pegs), text, rules, keep=MOST_MOVES)
    if verdict.moves > MOST_MOVES:
        raise PuzzleError(Message("A list may have {most} moves at most.", most=MOST_MOVES))
    if not moves and not verdict.illegal:
        raise PuzzleError(Message("The list has no moves. Paste what your program printed."))
    return VisitorList(start, tuple(moves), verdict.illegal)
