"""Lets the operator unlock the page and run the show. The guards ask for the PIN."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import Field

from controller.motion.pace import Pace
from controller.puzzle.position import MAX_PEGS
from controller.show.commands import Adjust, OperatorButton, TruePosition
from controller.translation import ENGLISH, in_every_language
from controller.version import version
from controller.web.access.guards import PASS_COOKIE, is_local
from controller.web.access.pin import Gate
from controller.web.backend import Backend, ReportFormat

_Pin = Annotated[str, Body(embed=True, max_length=64)]
_Language = Annotated[str, Query(max_length=16)]
_Position = Annotated[list[Annotated[list[int], Field(max_length=64)]], Field(max_length=MAX_PEGS)]
_MEDIA_TYPES = {"html": "text/html", "csv": "text/csv", "zip": "application/zip"}


def gate_router(gate: Gate) -> APIRouter:
    """Returns the routes that set the first PIN, unlock and lock."""
    routes = APIRouter(prefix="/api")

    def give(response: Response, token: str) -> None:
        response.set_cookie(PASS_COOKIE, token, httponly=True, samesite="strict")

    @routes.get("/access")
    def access(request: Request) -> dict[str, bool]:
        return {
            "unlocked": gate.admits(request.cookies.get(PASS_COOKIE, "")),
            "has_pin": not gate.awaits_pin,
            "may_set_pin": gate.awaits_pin and is_local(request),
        }

    @routes.post("/first-pin")
    def set_first_pin(pin: _Pin, request: Request, response: Response) -> None:
        give(response, gate.set_first_pin(pin, is_local=is_local(request)))

    @routes.post("/unlock")
    def unlock(pin: _Pin, request: Request, response: Response) -> None:
        give(response, gate.unlock(pin, is_local=is_local(request)))

    @routes.post("/lock")
    def lock(request: Request) -> None:
        gate.lock(request.cookies.get(PASS_COOKIE, ""))

    return routes


def router(backend: Backend) -> APIRouter:
    """Returns the routes of the operator's view, which all need the PIN."""
    routes = APIRouter(prefix="/api/operator")

    @routes.post("/press")
    def press(button: Annotated[OperatorButton, Body(embed=True)]) -> None:
        backend.send(button)

    @routes.post("/adjust")
    def adjust(
        pace: Annotated[Pace | None, Body()] = None,
        hands_on_allowed: Annotated[bool | None, Body()] = None,
        resumes_by_itself: Annotated[bool | None, Body()] = None,
    ) -> None:
        backend.send(Adjust(pace, hands_on_allowed, resumes_by_itself))

    @routes.get("/notices")
    def notices() -> list[dict[str, str]]:
        return [in_every_language(notice) for notice in backend.notices]

    @routes.get("/version")
    def software() -> str:
        return version()

    @routes.post("/position")
    def teach_position(state: Annotated[_Position, Body(embed=True)]) -> None:
        backend.send(TruePosition(tuple(map(tuple, state))))

    @routes.get("/checks")
    def checks() -> Sequence[Mapping[str, Any]]:
        return backend.checks()

    @routes.get("/report.{form}")
    def report(form: ReportFormat, language: _Language = ENGLISH) -> Response:
        saved_as = {"Content-Disposition": f'attachment; filename="hanoi-{date.today()}.{form}"'}
        return Response(
            backend.report(form, language), headers=saved_as, media_type=_MEDIA_TYPES[form]
        )

    return routes
