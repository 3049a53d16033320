"""The set-up view's routes. Their prefix puts them behind the operator's PIN."""

from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Response

from controller.web.page_files import jpeg_response
from controller.web.setup_prompter import SetupPrompter
from controller.web.setup_questions import Reply


def router(desk: SetupPrompter) -> APIRouter:
    routes = APIRouter(prefix="/api/operator/setup")

    @routes.get("")
    async def setup_sheet() -> dict[str, Any]:
        return desk.as_json()

    @routes.post("/begin")
    async def begin_setup() -> dict[str, Any]:
        desk.begin()
        return desk.as_json()

    @routes.post("/leave")
    async def leave_setup() -> dict[str, Any]:
        desk.leave()
        return desk.as_json()

    @routes.post("/reply")
    async def reply_to_setup(reply: Reply) -> dict[str, Any]:
        return {"taken": desk.take(reply), **desk.as_json()}

    @routes.post("/check")
    async def check_setup_form(reply: Reply) -> dict[str, Any]:
        return desk.check(reply)

    @routes.get("/still.png")
    async def setup_still() -> Response:
        return Response(desk.still_png, media_type="image/png")

    @routes.get("/sheets/{name}")
    async def setup_sheet_to_print(name: str) -> Response:
        if name not in desk.sheets:
            return Response(status_code=HTTPStatus.NOT_FOUND)
        return Response(desk.sheets[name], media_type="application/pdf")

    @routes.get("/live.jpg")
    def setup_live_picture() -> Response:
        return jpeg_response(look() if (look := desk.look) else None)

    return routes
