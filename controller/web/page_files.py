"""Serves the files in `page/`, which the exhibit, `hanoi follow` and the peg marking all use."""

import mimetypes
from http import HTTPStatus
from pathlib import Path

import cv2
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from calibration.errors import RigError
from controller.errors import InputError
from controller.translation import in_every_language
from controller.vision.reading import Image
from controller.web.access.refusals import RefusedError
from controller.web.routes import text_routes


def add_page(app: FastAPI, script: str) -> FastAPI:
    """Adds the page to an app, after its own routes. The page begins by running `script`."""
    app.get("/main.js", include_in_schema=False)(lambda: RedirectResponse(script))
    app.include_router(text_routes.router, include_in_schema=False)
    # The Windows registry can call a script plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    for error in (RefusedError, RequestValidationError, InputError, RigError):
        app.add_exception_handler(error, _explain)
    return app


def jpeg_response(image: Image | None, quality: int = 95) -> Response:
    """Answers a request with a picture, or with no content if there is none."""
    if image is None:
        return Response(status_code=HTTPStatus.NO_CONTENT)
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return Response(jpeg.tobytes(), media_type="image/jpeg")


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        return error.response
    if isinstance(error, RequestValidationError):
        # Without the input itself, which may be a PIN, or a number that JSON cannot hold.
        detail = "; ".join(f"{each['loc'][-1]!a}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)
    refusal = {"detail": str(error), "said": in_every_language(error)}
    return JSONResponse(refusal, HTTPStatus.BAD_REQUEST)
