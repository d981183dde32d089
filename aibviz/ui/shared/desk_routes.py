"""What a tab asks of its desk over HTTP. The secret goes in a header, so no link can hold it."""

import re
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from aibviz import data
from aibviz.ui import shared
from aibviz.ui.shared.desks import DESKS, EXPIRED, Desk
from aibviz.ui.shared.jobs import describe_error

HEADER = "Aibviz-Tab"
LONGEST_NAME = 255
GONE = "The server no longer holds this. Reload the page."


def _route(path: str, method: str, answer: Callable[[Request, Desk], Awaitable[Response]]) -> Route:
    async def at_desk(request: Request) -> Response:
        secret = request.headers.get(HEADER, "")
        if not re.fullmatch("[0-9a-f]{32}", secret):
            return PlainTextResponse("This tab is not known.", 403)
        response = await answer(request, DESKS.open(secret))
        response.headers["Cache-Control"] = "no-store"
        return response

    return Route(f"/{{prefix:path}}aibviz/desk/{path}", at_desk, methods=[method])


async def _call(request: Request, desk: Desk) -> Response:
    """The tab is still there. It names the desk that last held its work."""
    if request.query_params.get("held") not in (None, "", desk.name):
        desk.loss = EXPIRED
        desk.revision += 1
    return JSONResponse({"name": desk.name, "holds": desk.holds_work, "revision": desk.revision})


async def _receive(request: Request, desk: Desk) -> Response:
    slot = request.query_params.get("slot", "")
    if slot not in desk.slots:
        return PlainTextResponse(GONE, 404)
    most = data.tables.MAX_BYTES
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > most:
                return PlainTextResponse(f"A file may be at most {most / 1e6:.0f} MB.", 413)
    except ClientDisconnect:  # the viewer chose another file
        return Response(status_code=400)
    name = request.query_params.get("name", "")[:LONGEST_NAME]
    upload = shared.files.Upload(name, bytes(content))
    if not DESKS.tidy(upload.weight):
        return PlainTextResponse("The server has no room for this file. Try again later.", 507)
    desk.receive(slot, upload)
    return Response(status_code=204)


async def _remove(request: Request, desk: Desk) -> Response:
    desk.remove(request.query_params.get("slot", ""))
    return Response(status_code=204)


async def _download(request: Request, desk: Desk) -> Response:
    offers = desk.offers.get(request.query_params.get("page", ""), {})
    offer = offers.get(request.query_params.get("key", ""))
    if offer is None:
        return PlainTextResponse(GONE, 404)
    try:
        content = await run_in_threadpool(offer.content)
    except ValueError as error:
        return PlainTextResponse(describe_error(error), 422)
    return Response(content, media_type="application/octet-stream")


DESK_ROUTES = [
    _route("call", "POST", _call),
    _route("upload", "PUT", _receive),
    _route("upload", "DELETE", _remove),
    _route("download", "GET", _download),
]
