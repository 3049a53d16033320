"""The page of `hanoi follow`. It has no arm to command, and is served to this computer alone."""

import mimetypes
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

import cv2
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from calibration.errors import RigError
from calibration.messages import Message
from calibration.rig.schema import MOST_DISKS, PEG_NAMES, PegClicks
from controller.errors import InputError
from controller.follow.session import Session
from controller.translation import in_every_language
from controller.vision.reading import Image
from controller.web.peg_clicks import problem_with_clicks
from controller.web.routes import text_routes

_PAGE = Path(__file__).with_name("page")


class _Marks(BaseModel):
    disks: Annotated[int, Field(ge=1, le=MOST_DISKS)]
    clicks: Annotated[list[PegClicks], Field(min_length=3, max_length=len(PEG_NAMES))]


def follow_page(session: Session) -> FastAPI:
    """Return the page and its routes."""
    app = FastAPI(openapi_url=None)

    @app.get("/")
    def index() -> Response:
        return FileResponse(_PAGE / "follow.html")

    @app.get("/status")
    def status() -> dict[str, Any]:
        now = session.status()
        events = [{"name": e.name, "message": in_every_language(e.message)} for e in now["events"]]
        return now | {"events": events}

    @app.get("/hint")
    def hint() -> dict[str, Any]:
        if (best := session.hint()) is None:
            return {}
        return {
            "move": best.move,
            "remaining": best.remaining,
            "reason": in_every_language(best.reason),
        }

    @app.get("/picture.jpg")
    def picture() -> Response:
        return _jpeg(session.picture, 75)

    @app.get("/still.jpg")
    def still() -> Response:
        return _jpeg(session.still, 95)

    @app.post("/teach")
    def teach(marks: _Marks) -> None:
        if session.still is not None:
            height_px, width_px = session.still.shape[:2]
            if problem := problem_with_clicks(marks.clicks, len(marks.clicks), width_px, height_px):
                raise InputError(problem)
        session.teach(marks.disks, marks.clicks)

    app.post("/still")(session.take_still)
    app.post("/restart")(session.restart)
    app.post("/no-hand")(session.dismiss_hand)
    app.include_router(text_routes.router())
    # The Windows registry can call a script plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=_PAGE))
    for error in (InputError, RigError, RequestValidationError):
        app.add_exception_handler(error, _explain)
    return app


def _jpeg(image: Image | None, quality: int) -> Response:
    if image is None:
        return Response(status_code=HTTPStatus.NO_CONTENT)
    return Response(
        cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes(),
        media_type="image/jpeg",
    )


async def _explain(_: Request, error: Exception) -> Response:
    problem: object = error
    if isinstance(error, RequestValidationError):
        problem = Message("Give 1 to {most} disks, and mark each peg.", most=MOST_DISKS)
    return JSONResponse({"detail": in_every_language(problem)}, HTTPStatus.BAD_REQUEST)
