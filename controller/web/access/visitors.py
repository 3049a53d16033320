"""Tells one browser from another, and refuses a visitor whose turn it is not.

The show makes the same checks when a command reaches it. These are for telling the visitor why.
"""

from hashlib import sha256
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from controller.show.commands import Begin, FromVisitor, Tap, VisitorButton, fits, may_send
from controller.show.status import Mode, Status
from controller.show.turns import LONGEST_QUEUE
from controller.web.access.guards import client_of
from controller.web.access.refusals import RefusedError

VISITOR_COOKIE = "hanoi-visitor"
MOST_WAITING_TAPS = 3


def visitor_of(request: HTTPConnection) -> str:
    """Names a browser by its random cookie, or a script that has none by its address.

    Every page is told the name, so it is a hash, from which nobody can make the cookie.
    """
    cookie = request.cookies.get(VISITOR_COOKIE)
    secret = f"cookie {cookie}" if cookie else f"address {client_of(request)}"
    return sha256(ascii(secret).encode()).hexdigest()[:16]


Visitor = Annotated[str, Depends(visitor_of)]


def checked(visitor: str, command: VisitorButton | Begin | Tap, status: Status) -> FromVisitor:
    """Signs a command with the visitor's name, or raises `RefusedError` if the show would drop it."""
    sent, turn = FromVisitor(visitor, command), status.turn
    is_new_game = isinstance(command, Begin) and command.mode is not Mode.ATTRACT
    if not may_send(sent, status):
        raise RefusedError("not-yours")
    if is_new_game and not turn.may_begin(visitor):
        raise RefusedError("others-waiting")
    if command is VisitorButton.JOIN and len(turn.queue) >= LONGEST_QUEUE:
        raise RefusedError("queue-full")
    if isinstance(command, Tap) and len(status.taps) >= MOST_WAITING_TAPS:
        raise RefusedError("arm-busy")
    if not fits(command, status):
        raise RefusedError("not-now")
    return sent
