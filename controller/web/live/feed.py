"""Feeds the pages. Each status and picture is made once, and only while somebody is watching.

A viewer is sent one message, and the next only when it asks. So one that has stalled has nothing
queued for it, and one that is slow skips to the newest. It asks with `status`, with `picture`,
or in the simulator with `picture VIEWPOINT`.
"""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import cv2
from fastapi import WebSocket, WebSocketDisconnect

from controller.control.board_reader import Sight
from controller.vision.reading import Image
from controller.web.access.guards import is_local
from controller.web.access.pin import Gate
from controller.web.access.visitors import visitor_of
from controller.web.backend import Backend
from controller.web.live.overlay import overlay_of
from controller.web.live.snapshot import snapshot_of

MOST_VIEWERS = 100
_STATUS_PERIOD_S = 0.05
_PICTURE_PERIOD_S = 1 / 20
_OVERLAY_PERIOD_S = 0.25
_HEARTBEAT_S = 0.5
_PATIENCE_S = 120.0
_WIDEST_PX = 1280
_CAMERA = "camera"

_log = logging.getLogger(__name__)


class Feed:
    """Keeps the newest status and pictures, and sends them to each viewer that asks."""

    def __init__(self, backend: Backend, gate: Gate) -> None:
        self._backend = backend
        self._gate = gate
        self._viewers: Counter[bool] = Counter()
        self._news = asyncio.Event()
        self._status = ""
        self._jpegs: dict[str, bytes] = {}
        """The newest picture from each viewpoint that somebody is looking from."""
        self._camera_box: tuple[float, ...] | None = None
        self._overlay: dict[str, Any] | None = None
        self._overlaid: Sight | None = None
        self._wanted_until_s: dict[str, float] = {}

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        """Keeps the status and the pictures fresh for as long as the app runs."""
        jobs = [
            _repeat(self._renew_status, _STATUS_PERIOD_S, lambda: self._viewers.total() > 0),
            _repeat(self._renew_picture, _PICTURE_PERIOD_S, self._pictures_are_wanted),
            _repeat(self._renew_overlay, _OVERLAY_PERIOD_S, self._pictures_are_wanted),
        ]
        tasks = [asyncio.create_task(job) for job in jobs]
        yield
        for task in tasks:
            task.cancel()

    async def serve(self, socket: WebSocket) -> None:
        """Answers one viewer until it leaves or falls silent."""
        # Counted apart, so that a crowd on the network cannot shut out the station's own screen.
        local = is_local(socket)
        if self._viewers[local] >= MOST_VIEWERS:
            await socket.close()
            return
        self._viewers[local] += 1
        try:
            with suppress(WebSocketDisconnect, TimeoutError):
                await socket.accept()
                await self._renew_status()
                await self._answer(socket)
        finally:
            self._viewers[local] -= 1

    async def _answer(self, socket: WebSocket) -> None:
        status, jpeg, was_status = "", None, False
        viewpoint: str | None = None
        opening = f'{{"you":"{visitor_of(socket)}",'
        while True:
            if viewpoint:
                self._wanted_until_s[viewpoint] = time.monotonic() + 2 * _HEARTBEAT_S
            newest = self._jpegs.get(viewpoint) if viewpoint else None
            # They take turns, or a slow viewer of a busy game would never be sent a picture.
            if newest and newest is not jpeg and (was_status or status == self._status):
                await socket.send_bytes(jpeg := newest)
                was_status = False
            elif status != self._status:
                status = self._status
                await socket.send_text(opening + status.removeprefix("{"))
                was_status = True
            elif await self._wait_for_news(wants_pictures=viewpoint is not None):
                continue
            else:
                await socket.send_text("")
            async with asyncio.timeout(_PATIENCE_S):
                reply = await socket.receive()
            if reply["type"] == "websocket.disconnect":
                return
            viewpoint = self._viewpoint_in(reply.get("text") or "")

    def _viewpoint_in(self, request: str) -> str | None:
        """Gives the viewpoint from which a viewer wants pictures, or None if it wants none."""
        wanted, _, name = request.partition(" ")
        if wanted != "picture":
            return None
        controls = self._backend.controls
        return name if controls and name in controls.viewpoints else _CAMERA

    async def _wait_for_news(self, *, wants_pictures: bool) -> bool:
        status = self._status
        with suppress(TimeoutError):
            async with asyncio.timeout(_HEARTBEAT_S):
                await self._news.wait()
                while not wants_pictures and status == self._status:
                    await self._news.wait()
                return True
        return False

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def _pictures_are_wanted(self) -> bool:
        for viewpoint, until_s in list(self._wanted_until_s.items()):
            if time.monotonic() >= until_s:
                del self._wanted_until_s[viewpoint]
                self._jpegs.pop(viewpoint, None)  # The next viewer must not be shown the past.
        return bool(self._wanted_until_s)

    async def _renew_status(self) -> None:
        snapshot = snapshot_of(self._backend) | {
            "awaits_pin": self._gate.awaits_pin,
            "has_picture": bool(self._jpegs),
            "camera_box": self._camera_box,
            "overlay": self._overlay,
        }
        if (status := json.dumps(snapshot, separators=(",", ":"))) != self._status:
            self._status = status
            self._announce()

    async def _renew_picture(self) -> None:
        for viewpoint in list(self._wanted_until_s):
            jpeg = await asyncio.to_thread(self._photograph, viewpoint)
            if jpeg and viewpoint in self._wanted_until_s:
                self._jpegs[viewpoint] = jpeg
                self._announce()
            else:
                self._jpegs.pop(viewpoint, None)

    def _photograph(self, viewpoint: str) -> bytes | None:
        if controls := self._backend.controls:
            image = controls.picture(None if viewpoint == _CAMERA else viewpoint)
            self._camera_box = controls.camera_box
        elif (frame := self._backend.picture()) is not None:
            image = frame
        else:
            return None
        if (scale := _WIDEST_PX / image.shape[1]) < 1:
            shrunk = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            image = cast(Image, shrunk)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()

    async def _renew_overlay(self) -> None:
        seen = self._backend.seen
        if seen is None:
            self._overlay = self._overlaid = None
        elif seen[1] is not self._overlaid:
            self._overlaid = seen[1]
            self._overlay = await asyncio.to_thread(overlay_of, *seen)


async def _repeat(
    job: Callable[[], Awaitable[None]], period_s: float, is_wanted: Callable[[], bool]
) -> None:
    """Repeats a job while it is wanted. A slow job rests as long as it worked, to spare the arm."""
    has_failed = False
    while True:
        began_s = time.monotonic()
        try:
            if is_wanted():
                await job()
        except Exception:  # One bad frame must not freeze the wall for the rest of the day.
            if not has_failed:
                _log.exception("The live feed could not be renewed.")
            has_failed = True
        took_s = time.monotonic() - began_s
        await asyncio.sleep(max(period_s - took_s, took_s))
