"""Backs up and restores from the page. A restore takes two requests: the file, and then a yes."""

import json
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from calibration.messages import Message
from controller.errors import InputError
from controller.show.commands import disk_trouble
from controller.technician.backup.archive import write_backup
from controller.technician.backup.restoring import destinations, parts_of
from controller.technician.backup.unpacking import Unpacked, unpack
from controller.technician.services import Services
from controller.translation import in_every_language
from controller.web.access.guards import UPLOADS

_PREFIX = "/api/operator/technician"
_CHUNK_BYTES = 1 << 20

_Ticket = Annotated[str, Body(embed=True, max_length=64)]


def router(services: Services) -> APIRouter:
    """Returns the routes that download a backup, check an uploaded one, and restore it."""
    routes, places = APIRouter(), services.places
    checked: dict[str, Unpacked] = {}
    """The one backup that awaits a yes, by its ticket."""

    @routes.get(f"{_PREFIX}/backup.zip")
    def backup() -> StreamingResponse:
        with _on_disk(places.folder):
            # Not in the system's temporary folder, which on a Raspberry Pi may be in memory.
            file = tempfile.TemporaryFile(dir=places.folder)  # noqa: SIM115 - It is closed once sent.
            left_out = write_backup(places, file)
        headers = {
            "Content-Disposition": f'attachment; filename="hanoi-backup-{date.today()}.zip"',
            "Content-Length": str(file.tell()),
            "Hanoi-Left-Out": json.dumps(left_out),
        }
        file.seek(0)
        chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
        return StreamingResponse(
            chunks,
            headers=headers,
            media_type="application/zip",
            background=BackgroundTask(file.close),
        )

    @routes.post(f"{UPLOADS}backup")
    async def check(request: Request) -> dict[str, Any]:
        with (
            _on_disk(places.folder),
            tempfile.TemporaryDirectory(prefix=".upload-", dir=places.folder) as folder,
        ):
            path = Path(folder) / "backup.zip"
            with path.open("wb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
            unpacked = await run_in_threadpool(unpack, path, places.folder)
        cancel()
        checked[ticket := secrets.token_hex(16)] = unpacked
        return {
            "ticket": ticket,
            "made": f"{unpacked.manifest.made:%Y-%m-%d %H:%M}",
            "parts": [in_every_language(part) for part in parts_of(destinations(unpacked, places))],
        }

    @routes.post(f"{_PREFIX}/cancel-restore")
    def cancel() -> None:
        while checked:
            checked.popitem()[1].discard()

    @routes.post(f"{_PREFIX}/restore")
    def restore(ticket: _Ticket) -> dict[str, str | None]:
        if (unpacked := checked.pop(ticket, None)) is None:
            raise InputError(Message("Choose the backup again."))
        try:
            kept_in = services.restore(unpacked).kept_in
        finally:
            unpacked.discard()
        return {"kept_in": str(kept_in) if kept_in else None}

    return routes


@contextmanager
def _on_disk(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(disk_trouble(error)) from None
