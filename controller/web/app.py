"""The exhibit's page and all its routes, behind the guards."""

import mimetypes
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from calibration.errors import RigError
from controller.errors import InputError
from controller.translation import in_every_language
from controller.web.backend import Backend
from controller.web.guards import Guards
from controller.web.live.feed import Feed
from controller.web.pin import Gate
from controller.web.refusals import RefusedError
from controller.web.routes import join_routes, operator_routes, text_routes, visitor_routes

_OWN = "the page's own"
_TAGS: list[dict[str, Any]] = [
    {"name": visitor_routes.PUBLIC, "description": "Scripts may rely on these."},
    {"name": _OWN, "description": "These may change in any release."},
]


def exhibit_app(
    stage: Backend,
    gate: Gate,
    more_routers: Sequence[APIRouter] = (),
    listening_on: str = "localhost",
) -> FastAPI:
    feed = Feed(stage, gate)
    # The interactive documentation would load its scripts from the internet.
    app = FastAPI(
        title="hanoi-arm", openapi_tags=_TAGS, docs_url=None, redoc_url=None, lifespan=feed.running
    )
    app.include_router(visitor_routes.public_router(stage))
    for router in (
        visitor_routes.play_router(stage),
        visitor_routes.simulator_router(stage),
        join_routes.router(listening_on),
        operator_routes.gate_router(gate),
        operator_routes.router(stage),
        text_routes.router(),
        *more_routers,
    ):
        app.include_router(router, tags=[_OWN])
    app.add_api_websocket_route("/api/live", feed.serve)

    # The Windows registry can call a script plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    for error in (RefusedError, RequestValidationError, InputError, RigError):
        app.add_exception_handler(error, _explain)
    app.add_middleware(Guards, gate=gate, listening_on=listening_on)
    return app


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        return error.response
    if isinstance(error, RequestValidationError):
        # Without the input itself, which may be a PIN, or a number that JSON cannot hold.
        detail = "; ".join(f"{each['loc'][-1]!a}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)
    refusal = {"detail": str(error), "said": in_every_language(error)}
    return JSONResponse(refusal, HTTPStatus.BAD_REQUEST)
