"""Turns HTTP requests into calls of the routes, and serves the page's files."""

from __future__ import annotations

import asyncio
import codecs
import contextlib
import functools
from pathlib import Path

import msgspec
from starlette import routing
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from agentlog import faults
from agentlog.dashboard import action_routes, evidence_routes, note_routes, read_routes
from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.openapi import description
from agentlog.dashboard.route_results import Page, Refusal, as_json
from agentlog.dashboard.routes import Input, Route
from agentlog.dashboard.store_search import ReadAhead
from agentlog.journal.reader import UNDECODABLE, JournalError
from agentlog.terminal import one_line
from agentlog.values import redact_text

MAX_BODY_BYTES = 8 * 2**20
DISCARDING_SECONDS = 2
ROUTES = [*read_routes.routes, *evidence_routes.routes, *action_routes.routes, *note_routes.routes]

_PAGE = Path(__file__).with_name("page")
# Not left to the system's table, where .js can be plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def application(cache: RunCache, ahead: ReadAhead) -> ASGIApp:
    """A bare router: instrumentations patch `Starlette`, and would record these requests as the program's."""
    files = {f"/page/{file.name}": file for file in _PAGE.iterdir() if file.suffix in _TYPES}
    files |= {"/": _PAGE / "index.html", "/favicon.ico": _PAGE / "icon.svg"}
    answer = functools.partial(_answer, cache, ahead)
    every_method = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
    return routing.Router(
        [
            *(routing.Route(path, functools.partial(_file, file)) for path, file in files.items()),
            routing.Route("/openapi.json", _description),
            *(
                routing.Route(route.path, functools.partial(answer, route), methods=every_method)
                for route in ROUTES
            ),
        ],
        default=_no_route,
    )


async def _file(file: Path, _: Request) -> Response:
    return Response(file.read_bytes(), media_type=_TYPES[file.suffix])


async def _description(_: Request) -> Response:
    return as_json(description(ROUTES))


async def _no_route(scope: Scope, receive: Receive, send: Send) -> None:
    refusal = Refusal(404, f"no route {scope['path']}; /openapi.json lists them")
    await refusal.response()(scope, receive, send)


async def _answer(cache: RunCache, ahead: ReadAhead, route: Route, request: Request) -> Response:
    try:
        if request.method.replace("HEAD", "GET") != route.method:
            raise Refusal(405, f"{route.path} takes {route.method}", {"Allow": route.method})
        body = await _body(request)
        with ahead.giving_way():
            return await run_in_threadpool(_call, route, cache, request, body)
    except Refusal as refusal:
        return refusal.response()
    except JournalError as error:
        return Refusal(400, str(error)).response()
    except ClientDisconnect:
        return Refusal(400, "the body was cut short").response()
    except Exception as error:
        cause = one_line(redact_text(f"fault while answering {route.path}: {type(error).__name__}: {error}"))
        faults.say(cause)
        return Refusal(500, cause).response()


async def _body(request: Request) -> bytes:
    body, chunks = bytearray(), request.stream()
    size = int(request.headers.get("content-length", 0))
    while size <= MAX_BODY_BYTES and (chunk := await anext(chunks, None)) is not None:
        body += chunk
        size = len(body)
    if size <= MAX_BODY_BYTES:
        return bytes(body)
    # A client that is still sending would see a broken connection, and not the cause.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(DISCARDING_SECONDS):
            async for _ in chunks:
                pass
    raise Refusal(413, f"the body is larger than {MAX_BODY_BYTES // 2**20} MiB")


def _call(route: Route, cache: RunCache, request: Request, body: bytes) -> Response:
    given = dict(request.path_params)
    if route.query:
        given["query"] = _read_query(request, route.query)
    if route.body:
        given["body"] = _read_body(body, route.body)
    found = route.handler(cache, **given)
    if not isinstance(found, Page):
        return as_json(found)
    if found.next_offset is None:
        return as_json(found.rows)
    following = request.url.include_query_params(offset=found.next_offset)
    link = f"{request.scope['raw_path'].decode('latin-1')}?{following.query}"
    return as_json(found.rows, headers={"Link": f'<{link}>; rel="next"'})


def _read_query(request: Request, kind: type[Input]) -> Input:
    try:
        return msgspec.convert(dict(request.query_params), kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(422, f"bad query: {error}") from None


def _read_body(body: bytes, kind: type[Input]) -> Input:
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=kind)
    except msgspec.ValidationError as error:
        raise Refusal(422, f"bad body: {error}") from None
    except UNDECODABLE as error:
        raise Refusal(400, f"the body is not JSON in UTF-8: {error if body else 'it is empty'}") from None
