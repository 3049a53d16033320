"""Checks every request before any route sees it, so that no route can forget a check.

A site open in the same browser can reach loopback too. So the Host must be ours (against DNS
rebinding), and so must any Origin.
"""

import re
import socket
import time
from collections.abc import Callable
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from controller.web.access.pin import Gate
from controller.web.access.refusals import RefusedError

PASS_COOKIE = "hanoi-operator"
MAX_REQUEST_BYTES = 16_384
UPLOADS = "/api/operator/upload/"
"""The routes under this take a file. They are behind the PIN, and may set a lower limit themselves."""
MAX_UPLOAD_BYTES = 2_000_000_000

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d{1,5})?")
_MOST_CLIENTS = 1024
_SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _as_address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    """Says whether a host's name or address stands for this computer alone."""
    address = _as_address(name)
    return address.is_loopback if address else name == "localhost"


def client_of(request: HTTPConnection) -> str:
    """Returns the address that a request came from."""
    return request.client.host if request.client else ""


def is_local(request: HTTPConnection) -> bool:
    """Says whether a request came from this computer, and not merely through a proxy on it."""
    is_relayed = "forwarded" in request.headers or "x-forwarded-for" in request.headers
    return is_loopback(client_of(request)) and not is_relayed


class Allowance:
    """Limits each client to a steady rate of requests, with room for a burst."""

    def __init__(self, per_s: float, burst: int, now_s: Callable[[], float] = time.monotonic):
        self._per_s, self._burst, self._now_s = per_s, burst, now_s
        self._left: dict[str, tuple[float, float]] = {}

    def take(self, client: str) -> bool:
        """Counts a request, and says whether the client may make it."""
        now_s = self._now_s()
        left, then_s = self._left.pop(client, (self._burst, now_s))
        left = min(self._burst, left + (now_s - then_s) * self._per_s)
        self._left[client] = (left - 1 if left >= 1 else left, now_s)
        if len(self._left) > _MOST_CLIENTS:
            del self._left[next(iter(self._left))]
        return left >= 1


class Guards:
    """Refuses a request that is foreign, too frequent, too large, or lacks the PIN that it needs."""

    def __init__(self, app: ASGIApp, gate: Gate, listening_on: str) -> None:
        self._app = app
        self._gate = gate
        self._is_open_to_network = not is_loopback(listening_on)
        computer = socket.gethostname().lower()
        self._names = {listening_on.lower(), computer, f"{computer.partition('.')[0]}.local"}
        self._reads = Allowance(per_s=100, burst=1000)
        self._changes = Allowance(per_s=60, burst=240)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            if scope["type"] != "lifespan":
                self._check(HTTPConnection(scope))
        except RefusedError as refusal:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            else:
                await refusal.response(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check(self, request: HTTPConnection) -> None:
        headers, path = request.headers, request.scope["path"]
        method = request.scope.get("method", "GET")
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise RefusedError("foreign-host", HTTPStatus.FORBIDDEN)
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise RefusedError("foreign-origin", HTTPStatus.FORBIDDEN)
        if (method, path) == ("POST", "/api/stop"):
            return  # Its body is never read, and no limit may stand in its way.

        changes = method not in ("GET", "HEAD")
        if not (self._changes if changes else self._reads).take(client_of(request)):
            raise RefusedError("too-fast", HTTPStatus.TOO_MANY_REQUESTS)
        # Only changes renew a pass, or a page left open would keep itself unlocked.
        token = request.cookies.get(PASS_COOKIE, "")
        if path.startswith("/api/operator") and not self._gate.admits(token, renew=changes):
            raise RefusedError("locked", HTTPStatus.UNAUTHORIZED)
        if "transfer-encoding" in headers:
            raise RefusedError("no-length", HTTPStatus.LENGTH_REQUIRED)
        most_bytes = MAX_UPLOAD_BYTES if path.startswith(UPLOADS) else MAX_REQUEST_BYTES
        if int(headers.get("content-length", 0)) > most_bytes:
            raise RefusedError("too-large", HTTPStatus.REQUEST_ENTITY_TOO_LARGE, most=most_bytes)

    def _is_ours(self, host: str) -> bool:
        found = _HOST.fullmatch(host)
        if not found:
            return False
        name = found[1] or found[2]
        # Rebinding needs a name of the other site's own, so a bare address is always safe.
        is_ours_outside = _as_address(name) is not None or name in self._names
        return is_loopback(name) or (self._is_open_to_network and is_ours_outside)
