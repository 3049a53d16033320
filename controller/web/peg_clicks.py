"""Serves a page on which a person shows where the pegs are in a picture."""

from collections.abc import Callable
from concurrent.futures import Future, wait

from fastapi import FastAPI, Response

from calibration.messages import Message
from calibration.rig.schema import PEG_NAMES, PegClicks
from controller.errors import InputError
from controller.vision.reading import Image
from controller.web.loopback import served_privately
from controller.web.page_files import add_page, jpeg_response


def ask_peg_clicks(image: Image, pegs: int, announce: Callable[[str], None]) -> list[PegClicks]:
    """Passes the page's URL to `announce`, and waits until the pegs are marked and confirmed.

    Ctrl-C takes the page down, and carries on as `KeyboardInterrupt`.
    """
    app = FastAPI(openapi_url=None)
    answer: Future[list[PegClicks]] = Future()
    app.get("/pegs")(lambda: pegs)

    @app.get("/picture.jpg")
    def picture() -> Response:
        return jpeg_response(image)

    @app.post("/clicks")
    async def confirm(clicks: list[PegClicks]) -> None:
        if problem := problem_with_clicks(clicks, pegs, *image.shape[1::-1]):
            raise InputError(problem)
        if answer.done():
            raise InputError(Message("The pegs have been confirmed already."))
        answer.set_result(clicks)

    with served_privately(add_page(app, "marking/main.js")) as url:
        announce(url)
        while not answer.done():
            wait([answer], timeout=0.2)  # On Windows, Ctrl-C cannot break an endless wait.
    return answer.result()


def problem_with_clicks(
    clicks: list[PegClicks], pegs: int, width_px: int, height_px: int
) -> str | None:
    """Says why these marks cannot be those of so many pegs in a picture, or returns None."""
    if len(clicks) != pegs:
        return Message("Mark the foot and the tip of each of the {pegs} pegs.", pegs=pegs)
    for name, peg in zip(PEG_NAMES, clicks, strict=False):
        if not all(
            0 <= x <= width_px - 1 and 0 <= y <= height_px - 1 for x, y in (peg[:2], peg[2:])
        ):
            return Message("Peg {peg} is outside the picture. Drag its marks back in.", peg=name)
    return None
