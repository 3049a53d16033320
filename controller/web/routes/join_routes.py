"""Gives the address at which a phone on the same network finds the page, as text and as a QR code."""

from http import HTTPStatus
from io import BytesIO
from ipaddress import ip_address

import ifaddr
import segno
from fastapi import APIRouter, Request, Response

from controller.web.access.guards import is_loopback
from controller.web.access.refusals import RefusedError

_EVERY_INTERFACE = ("0.0.0.0", "::")


def router(listening_on: str) -> APIRouter:
    """Returns the routes that give the address and its QR code."""
    routes = APIRouter(prefix="/api")

    def url_for(request: Request) -> str | None:
        reached_at, port = request.scope["server"]
        return join_url(listening_on, reached_at, port)

    @routes.get("/join")
    def address(request: Request) -> dict[str, str | None]:
        return {"url": url_for(request)}

    @routes.get("/join.svg")
    def code(request: Request) -> Response:
        if (url := url_for(request)) is None:
            raise RefusedError("no-network", HTTPStatus.NOT_FOUND)
        drawing = BytesIO()
        segno.make_qr(url, error="m").save(drawing, kind="svg", light="white", omitsize=True)
        return Response(drawing.getvalue(), media_type="image/svg+xml")

    return routes


def join_url(listening_on: str, reached_at: str, port: int) -> str | None:
    """Returns the address for phones, or None if none can reach it.

    `reached_at` is the address by which the wall's own browser reached the page.
    """
    if is_loopback(listening_on):
        return None
    host: str | None = listening_on
    if listening_on in _EVERY_INTERFACE:
        is_ipv6 = ":" in listening_on
        host = _own_address(is_ipv6=is_ipv6) if is_loopback(reached_at) else reached_at
    if host is None:
        return None
    return f"http://[{host}]:{port}/#play" if ":" in host else f"http://{host}:{port}/#play"


def _own_address(*, is_ipv6: bool) -> str | None:
    """Picks the address that is likeliest to be on the visitors' Wi-Fi."""
    found = [
        ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if each.is_IPv6 == is_ipv6
    ]
    usable = [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    # Small routers hand out 192.168, and containers' private networks take 172.
    return min(
        usable,
        key=lambda each: (not each.startswith("192.168."), each.startswith("172.")),
        default=None,
    )
