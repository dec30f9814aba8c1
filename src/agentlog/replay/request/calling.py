"""Gives one request to an app, as a server would."""

from __future__ import annotations

import asyncio
import contextlib
import io
import os
import sys
import traceback
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from agentlog.journal.records import Input
from agentlog.replay.request import own_servers
from agentlog.replay.surroundings import PLACEHOLDER
from agentlog_instrumentors.hosts.web_redaction import FROM_VARIABLE, HIDDEN
from agentlog_instrumentors.hosts.web_responses import SERVER_ERROR

Message = dict[str, Any]

MAX_RESPONSE_BYTES = 1_000_000
"""Then the client hangs up, so that an endless stream ends."""
ADDRESS = "127.0.0.1"


@dataclass(frozen=True, slots=True)
class Request:
    recorded: Input
    path: str
    query: str
    headers: list[tuple[str, str]]
    body: bytes

    @classmethod
    def from_record(cls, recorded: Input, given_headers: Sequence[str]) -> Request:
        """Before the app is imported, since it sets the variables that secret headers were equal to."""
        body = str(recorded.body.data).encode(recorded.encoding, "replace") if recorded.body else b""
        given = {
            name.strip().lower(): value.strip()
            for name, _, value in (h.partition(":") for h in given_headers)
        }
        if body or "content-length" in dict(recorded.headers):
            given["content-length"] = str(len(body))
        headers = [
            (name, FROM_VARIABLE.sub(lambda found: os.environ.setdefault(found[1], PLACEHOLDER), value))
            for name, value in recorded.headers
            if name not in (*given, "transfer-encoding")
        ]
        path, _, query = (recorded.url or "/").partition("?")
        return cls(recorded, path, query, [*headers, *given.items()], body)

    @property
    def hidden_headers(self) -> list[str]:
        return [name for name, value in self.headers if HIDDEN in value]


@dataclass(slots=True)
class Response:
    status: int = SERVER_ERROR
    body: bytes = b""
    has_raised: bool = False


def call(app: Any, request: Request) -> Response:
    if request.recorded.protocol != "wsgi":
        return asyncio.run(async_call(app, request))
    with _answering() as response:
        _call_wsgi(app, request, response)
    return response


async def async_call(app: Any, request: Request) -> Response:
    recorded = request.recorded
    with _answering() as response:
        if recorded.protocol == "asgi":
            await _call_asgi(app, request, response)
        else:
            start = f"{recorded.method} {recorded.url or '/'}"
            response.status, response.body = await own_servers.exchange(
                recorded.protocol, app, start, request.headers, request.body, MAX_RESPONSE_BYTES
            )
    return response


@contextlib.contextmanager
def _answering() -> Iterator[Response]:
    response = Response()
    try:
        yield response
    except Exception:
        traceback.print_exc()
        response.has_raised = True


def _call_wsgi(app: Any, request: Request, response: Response) -> None:
    recorded = request.recorded
    environ: dict[str, Any] = {
        "REQUEST_METHOD": recorded.method,
        "SCRIPT_NAME": recorded.root_path,
        "PATH_INFO": unquote(request.path, "latin-1").removeprefix(recorded.root_path),
        "QUERY_STRING": request.query,
        "SERVER_NAME": ADDRESS,
        "SERVER_PORT": "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": ADDRESS,
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": recorded.scheme,
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.errors": sys.stderr,
        **dict.fromkeys(("wsgi.multithread", "wsgi.multiprocess", "wsgi.run_once"), False),
    }
    for name, value in request.headers:
        key = name.upper().replace("-", "_")
        environ[key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"] = value

    def write(chunk: bytes) -> None:
        response.body += chunk

    def start_response(status: str, *_: object, **__: object) -> Any:
        response.status = int(status[:3])
        return write

    chunks = app(environ, start_response)
    try:
        for chunk in chunks:
            write(chunk)
            if len(response.body) > MAX_RESPONSE_BYTES:
                break
    finally:
        if hasattr(chunks, "close"):
            chunks.close()


async def _call_asgi(app: Any, request: Request, response: Response) -> None:
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body, "more_body": False})

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status = message["status"]
        elif message["type"] == "http.response.body":
            response.body += message.get("body", b"")
            if not message.get("more_body") or len(response.body) > MAX_RESPONSE_BYTES:
                incoming.put_nowait({"type": "http.disconnect"})
        await asyncio.sleep(0)

    async with _lifespan(app) as state:
        scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": "1.1",
            "method": request.recorded.method,
            "scheme": request.recorded.scheme,
            "root_path": request.recorded.root_path,
            "path": unquote(request.path),
            "raw_path": request.path.encode(),
            "query_string": request.query.encode("latin-1", "replace"),
            "headers": [
                (name.encode(), value.encode("latin-1", "replace")) for name, value in request.headers
            ],
            "client": (ADDRESS, 50_000),
            "server": (ADDRESS, 80),
            "state": dict(state),
        }
        await app(scope, incoming.get, send)


@contextlib.asynccontextmanager
async def _lifespan(app: Any) -> AsyncIterator[dict[str, Any]]:
    """Starts the app up and shuts it down. One that has no such events, like Django, raises at once."""
    state: dict[str, Any] = {}
    asked: asyncio.Queue[Message] = asyncio.Queue()
    answered: asyncio.Queue[Message] = asyncio.Queue()

    async def live() -> None:
        with contextlib.suppress(Exception):
            await app(
                {"type": "lifespan", "asgi": {"version": "3.0"}, "state": state}, asked.get, answered.put
            )
        answered.put_nowait({"type": "ended"})

    async def ask(event: str) -> None:
        if not task.done():
            asked.put_nowait({"type": f"lifespan.{event}"})
            if (answer := await answered.get())["type"].endswith(".failed"):
                raise RuntimeError(f"the app's {event} failed: {answer.get('message', '')}")

    task = asyncio.create_task(live())
    await ask("startup")
    try:
        yield state
    finally:
        await ask("shutdown")
