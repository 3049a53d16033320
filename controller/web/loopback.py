"""Serves a page to the person at this computer, and to nobody else.

Other web pages in their browser, and other users of the computer, can reach loopback too. So the
page is behind the usual guards, and its address holds a secret.
"""

import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse

from controller.web.access.guards import Guards
from controller.web.access.pin import Gate
from controller.web.serving import Address, served, url_of


@contextmanager
def served_privately(page: FastAPI) -> Iterator[str]:
    """Serves the page from a thread of its own while the block lasts, and yields its URL."""
    token, app = secrets.token_urlsafe(16), FastAPI(openapi_url=None)
    app.mount(f"/{token}", page)

    @app.middleware("http")
    async def check(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        given = request.scope["path"].lstrip("/").partition("/")[0]
        if secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            return await answer(request)
        return PlainTextResponse("Open the whole address from the terminal.", HTTPStatus.NOT_FOUND)

    app.add_middleware(Guards, gate=Gate(None), listening_on="localhost")
    with Address("127.0.0.1", 0).listen() as listener, served(app, listener):
        yield f"{url_of(listener)}{token}/"
