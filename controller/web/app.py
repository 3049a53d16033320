"""Puts the exhibit's page and all its routes together, behind the guards."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, FastAPI

from controller.web.access.guards import Guards
from controller.web.access.pin import Gate
from controller.web.backend import Backend
from controller.web.live.feed import Feed
from controller.web.page_files import add_page
from controller.web.routes import join_routes, operator_routes, visitor_routes

_OWN = "the page's own"
_TAGS: list[dict[str, Any]] = [
    {"name": visitor_routes.PUBLIC, "description": "Scripts may rely on these."},
    {"name": _OWN, "description": "These may change in any release."},
]


def exhibit_app(
    backend: Backend,
    gate: Gate,
    more_routers: Sequence[APIRouter] = (),
    listening_on: str = "localhost",
) -> FastAPI:
    """Returns the web app of an exhibit. `listening_on` is the host that it will be served on."""
    feed = Feed(backend, gate)
    # The interactive documentation would load its scripts from the internet.
    app = FastAPI(
        title="hanoi-arm", openapi_tags=_TAGS, docs_url=None, redoc_url=None, lifespan=feed.running
    )
    app.include_router(visitor_routes.public_router(backend))
    for router in (
        visitor_routes.play_router(backend),
        visitor_routes.simulator_router(backend),
        join_routes.router(listening_on),
        operator_routes.gate_router(gate),
        operator_routes.router(backend),
        *more_routers,
    ):
        app.include_router(router, tags=[_OWN])
    app.add_api_websocket_route("/api/live", feed.serve)
    app.add_middleware(Guards, gate=gate, listening_on=listening_on)
    return add_page(app, "app.js")
