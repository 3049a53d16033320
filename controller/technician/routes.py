"""Serves the technician's view. Only the logo is open to all, and the rest needs the PIN."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from calibration.messages import Message
from controller.catalogues import LARGEST_CATALOGUE_BYTES
from controller.errors import InputError
from controller.technician import language_files
from controller.technician.alerts import delivery
from controller.technician.backup import backup_routes
from controller.technician.branding import LARGEST_LOGO_BYTES
from controller.technician.installation import LONGEST_OPENING_HOURS
from controller.technician.services import Services
from controller.translation import ADDED_FOLDER, AddedFile, in_every_language
from controller.web.access.guards import UPLOADS

_PREFIX = "/api/operator/technician"
_MOST_REFUSALS_SHOWN = 3

_Name = Annotated[str, Body(embed=True, max_length=255)]


def router(services: Services) -> APIRouter:
    """Returns all the routes of the technician's view."""
    routes, installation = APIRouter(), services.installation

    @routes.get("/api/logo.png")
    def logo() -> Response:
        png = installation.logo
        return Response(
            png, HTTPStatus.OK if png else HTTPStatus.NO_CONTENT, media_type="image/png"
        )

    @routes.get(_PREFIX)
    def overview() -> dict[str, Any]:
        return _overview(services)

    @routes.post(f"{_PREFIX}/settings")
    def change(changes: Annotated[dict[str, Any], Body()]) -> None:
        installation.change(changes)

    @routes.post(f"{_PREFIX}/open")
    def open_for(hours: Annotated[float, Body(embed=True, ge=0, le=LONGEST_OPENING_HOURS)]) -> None:
        installation.open_for(hours)

    @routes.post(f"{_PREFIX}/clear-scores")
    def clear_scores() -> None:
        installation.scoreboard.clear()

    for part in (_look_router, _alerts_router, backup_routes.router):
        routes.include_router(part(services))
    return routes


def _look_router(services: Services) -> APIRouter:
    routes, installation = APIRouter(), services.installation

    @routes.post(f"{UPLOADS}logo")
    async def set_logo(request: Request) -> None:
        await run_in_threadpool(installation.set_logo, await _body(request, LARGEST_LOGO_BYTES))

    @routes.post(f"{_PREFIX}/remove-logo")
    def remove_logo() -> None:
        installation.set_logo(None)

    @routes.post(f"{UPLOADS}language")
    async def add_language(name: Annotated[str, Query(max_length=255)], request: Request) -> None:
        data = await _body(request, LARGEST_CATALOGUE_BYTES)
        await run_in_threadpool(installation.add_language, name, data)

    @routes.post(f"{_PREFIX}/remove-language")
    def remove_language(name: _Name) -> None:
        installation.remove_language(name)

    @routes.get(f"{_PREFIX}/template.po")
    def template() -> Response:
        saved_as = {"Content-Disposition": 'attachment; filename="template.po"'}
        return Response(
            language_files.template(), headers=saved_as, media_type="text/x-gettext-translation"
        )

    return routes


def _alerts_router(services: Services) -> APIRouter:
    routes = APIRouter(prefix=_PREFIX)

    @routes.post("/add-address")
    def add_address(url: Annotated[str, Body(embed=True)]) -> None:
        services.installation.add_address(url)

    @routes.post("/remove-address")
    def remove_address(key: _Name) -> None:
        services.installation.remove_address(key)

    @routes.post("/test-address")
    def test_address(key: _Name) -> None:
        services.send_test(key)

    return routes


async def _body(request: Request, most_bytes: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise InputError(
            Message("That file is over {most} MB. Choose a smaller one.", most=most_bytes // 10**6)
        )
    return await request.body()


def _overview(services: Services) -> dict[str, Any]:
    installation = services.installation
    installation.refresh()
    open_until = installation.open_until
    return {
        "settings": installation.settings.model_dump(),
        "problems": [in_every_language(problem) for problem in installation.problems.values()],
        "is_open": services.show.is_open,
        "open_until": open_until and f"{open_until:%H:%M}",
        "languages": [_language(file) for file in installation.languages],
        "languages_folder": _printable(installation.folder / ADDED_FOLDER),
        "alerts_need": None if delivery.can_send() else in_every_language(delivery.NEEDS_EXTRA),
        "addresses": [
            _address(address, services.alert_sender) for address in installation.addresses
        ],
    }


def _language(file: AddedFile) -> dict[str, Any]:
    known = set(language_files.every_text())
    return {
        "name": _printable(file.name),
        "language": file.language,
        "problem": file.problem and in_every_language(file.problem),
        "translated": len(known & file.catalogue.texts.keys()),
        "texts": len(known),
        "refused": len(file.catalogue.refused),
        "first_refused": [text[:200] for text in file.catalogue.refused[:_MOST_REFUSALS_SHOWN]],
    }


def _address(address: delivery.Address, alert_sender: delivery.AlertSender) -> dict[str, Any]:
    outcome = alert_sender.outcomes.get(address.key)
    return {
        "key": address.key,
        "service": address.service,
        "added": address.added,
        "arrived": outcome and outcome.arrived,
        "tried_at": outcome and f"{outcome.at:%H:%M}",
    }


def _printable(name: object) -> str:
    """Returns a file's name without any bytes that are no text, which JSON cannot carry."""
    return str(name).encode(errors="replace").decode()
