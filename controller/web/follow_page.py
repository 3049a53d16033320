"""Serves the page of `hanoi follow`, which has no arm to command and is for this computer alone."""

from typing import Annotated, Any

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from calibration.rig.schema import MOST_DISKS, PEG_NAMES, PegClicks
from controller.errors import InputError
from controller.follow.session import Session
from controller.translation import in_every_language
from controller.web.page_files import add_page, jpeg_response
from controller.web.peg_clicks import problem_with_clicks


class _Marks(BaseModel):
    disks: Annotated[int, Field(ge=1, le=MOST_DISKS)]
    clicks: Annotated[list[PegClicks], Field(min_length=3, max_length=len(PEG_NAMES))]


def follow_page(session: Session) -> FastAPI:
    """Returns the web app that shows a followed game."""
    app = FastAPI(openapi_url=None)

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
        return jpeg_response(session.picture, quality=75)

    @app.get("/still.jpg")
    def still() -> Response:
        return jpeg_response(session.still)

    @app.post("/teach")
    def teach(marks: _Marks) -> None:
        if session.still is not None:
            height_px, width_px = session.still.shape[:2]
            if problem := problem_with_clicks(marks.clicks, len(marks.clicks), width_px, height_px):
                raise InputError(problem)
        session.teach(marks.disks, marks.clicks)

    @app.post("/still")
    def take_still() -> dict[str, Any]:
        return {"mat_clicks": session.take_still()}

    app.post("/restart")(session.restart)
    app.post("/no-hand")(session.dismiss_hand)
    return add_page(app, "follow/main.js")
