"""Answers the requests that anybody at the page may make."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from controller.puzzle import Rules, State
from controller.puzzle.position import MAX_PEGS
from controller.show.commands import Begin, Tap, VisitorButton
from controller.show.status import Mode, Phase
from controller.show.trouble import trouble_of
from controller.web.access.refusals import RefusedError
from controller.web.access.visitors import Visitor, checked
from controller.web.backend import Backend, SimControls

PUBLIC = "public"

_Peg = Annotated[int, Body(ge=0, lt=MAX_PEGS)]


class PublicStatus(BaseModel):
    """What the exhibit is doing, in the form that scripts may rely on."""

    phase: Phase
    state: State | None = Field(description="Each peg's disks from the bottom up, as last seen.")
    reason: str | None = Field(description="A code that says more than the phase, if there is one.")
    message: str | None = Field(
        description="Why the show is down, in English. Null while it is not."
    )
    needs_person: bool = Field(description="Whether the show is down until somebody comes.")


def public_router(backend: Backend) -> APIRouter:
    """Returns the routes that scripts may rely on. As coroutines, they never wait for a thread."""
    routes = APIRouter(prefix="/api", tags=[PUBLIC])

    @routes.get("/status")
    async def status() -> PublicStatus:
        """Says what the exhibit is doing, and the position on the board."""
        now = backend.status
        trouble = trouble_of(now)
        return PublicStatus(
            phase=now.phase,
            state=now.state,
            reason=now.cause,
            message=trouble.message if trouble else None,
            needs_person=bool(trouble and trouble.needs_person),
        )

    @routes.post("/start")
    async def start() -> dict[str, Any]:
        """Asks for a game if the exhibit is waiting for a visitor, and otherwise does nothing."""
        is_waiting = backend.status.phase is Phase.WAITING and not backend.stop.pressed
        if is_waiting:
            backend.send(VisitorButton.WAKE)
        return {"started": is_waiting}

    @routes.post("/stop")
    async def stop() -> dict[str, Any]:
        """Holds the arm where it is, until the operator clears the stop."""
        backend.stop.press()
        return {"stopped": True}

    return routes


def play_router(backend: Backend) -> APIRouter:
    """Returns the routes by which a visitor plays and queues."""
    routes = APIRouter(prefix="/api/play")

    @routes.post("/begin")
    def begin(
        visitor: Visitor,
        mode: Annotated[Mode, Body()],
        rules: Annotated[Rules, Body()] = Rules.CLASSIC,
        fresh_tower: Annotated[bool, Body()] = False,
    ) -> None:
        if mode.is_hands_on and not backend.status.hands_on_allowed:
            raise RefusedError("hands-off", HTTPStatus.FORBIDDEN)
        backend.send(checked(visitor, Begin(mode, rules, fresh_tower=fresh_tower), backend.status))

    @routes.post("/tap")
    def tap(visitor: Visitor, source: _Peg, target: _Peg) -> None:
        backend.send(checked(visitor, Tap(source, target), backend.status))

    @routes.post("/press")
    def press(visitor: Visitor, button: Annotated[VisitorButton, Body(embed=True)]) -> None:
        is_for_anybody = button in (VisitorButton.OPEN_JAWS, VisitorButton.WAKE)
        backend.send(button if is_for_anybody else checked(visitor, button, backend.status))

    return routes


def simulator_router(backend: Backend) -> APIRouter:
    """Returns the routes by which a visitor meddles with the simulator."""
    routes = APIRouter(prefix="/api/sim")

    def controls(visitor: str, *, is_for_anybody: bool = False) -> SimControls:
        if (found := backend.controls) is None:
            raise RefusedError("not-simulated", HTTPStatus.NOT_FOUND)
        if not (is_for_anybody or backend.status.turn.admits(visitor)):
            raise RefusedError("not-yours")
        return found

    @routes.post("/move")
    def move_disk(visitor: Visitor, source: _Peg, target: _Peg) -> None:
        """Moves a disk as a hand would. In a visitor's game, that is only when hands are invited."""
        world, status = controls(visitor), backend.status
        is_in_game = status.turn.has_begun or status.mode is not Mode.ATTRACT
        if is_in_game and status.phase not in (Phase.YOUR_TURN, Phase.NEEDS_HELP):
            raise RefusedError("not-now")
        world.move_disk(source, target, keeps_order=status.phase is Phase.YOUR_TURN)

    @routes.post("/fault")
    def strike(visitor: Visitor, name: Annotated[str, Body(embed=True, max_length=40)]) -> None:
        controls(visitor).strike(name)

    @routes.post("/put-right")
    def put_right(visitor: Visitor) -> None:
        is_called_for = backend.status.phase in (Phase.NEEDS_HELP, Phase.NEEDS_GO_AHEAD)
        controls(visitor, is_for_anybody=is_called_for).put_right()

    return routes
