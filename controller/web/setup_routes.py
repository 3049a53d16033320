"""The set-up view's routes. Their prefix puts them behind the operator's PIN."""

from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Response

from controller.web.page_files import jpeg_response
from controller.web.setup_prompter import SetupPrompter
from controller.web.setup_questions import Reply


def router(page: SetupPrompter) -> APIRouter:
    routes = APIRouter(prefix="/api/operator/setup")

    @routes.get("")
    async def setup_sheet() -> dict[str, Any]:
        return page.as_json()

    @routes.post("/begin")
    async def begin_setup() -> dict[str, Any]:
        page.begin()
        return page.as_json()

    @routes.post("/leave")
    async def leave_setup() -> dict[str, Any]:
        page.leave()
        return page.as_json()

    @routes.post("/reply")
    async def reply_to_setup(reply: Reply) -> dict[str, Any]:
        return {"taken": page.take(reply), **page.as_json()}

    @routes.post("/check")
    async def check_setup_form(reply: Reply) -> dict[str, Any]:
        return page.check(reply)

    @routes.get("/still.png")
    async def setup_still() -> Response:
        return Response(page.still_png, media_type="image/png")

    @routes.get("/sheets/{name}")
    async def setup_sheet_to_print(name: str) -> Response:
        if name not in page.sheets:
            return Response(status_code=HTTPStatus.NOT_FOUND)
        return Response(page.sheets[name], media_type="application/pdf")

    @routes.get("/live.jpg")
    def setup_live_picture() -> Response:
        return jpeg_response(look() if (look := page.look) else None)

    return routes
