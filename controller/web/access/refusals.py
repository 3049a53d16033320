"""Refuses a request, with a code that the page has words for, and those words in English."""

from http import HTTPStatus

from fastapi.responses import JSONResponse

from controller.web.routes.text_routes import english_texts


class RefusedError(Exception):
    """Ends a request. `code` names a text in the section `refusals`, and `values` fill it in."""

    def __init__(self, code: str, status: HTTPStatus = HTTPStatus.CONFLICT, **values: int) -> None:
        detail = english_texts()["refusals"][code].format(**values)
        super().__init__(detail)
        self.response = JSONResponse({"detail": detail, "code": code, **values}, status)
