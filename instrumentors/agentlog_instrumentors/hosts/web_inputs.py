"""Keeps what a web request was given, so that it can be replayed alone.

The body is copied as the app reads it. Nothing is redacted or written unless the request records a step.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, Literal
from urllib.parse import quote

import wrapt

from agentlog import settings
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.journal.records import Fact, Input
from agentlog.values import settled
from agentlog_instrumentors.hosts import web_apps
from agentlog_instrumentors.hosts.web_redaction import Headers, redacted_request
from agentlog_instrumentors.hosts.web_responses import SERVER_ERROR

Protocol = Literal["asgi", "wsgi", "aiohttp", "tornado"]

MAX_BODY_BYTES = 256_000
MAX_TOOLS = 200
_IN_A_PATH = "/:@!$&'()*+,;="


class Received:
    def __init__(self, protocol: Protocol, app: object, given: Mapping[str, Any]) -> None:
        self._protocol, self._app = protocol, app
        self._given = dict(given)  # Routers change it.
        self._body = bytearray()
        self._size = 0

    def add(self, chunk: Any) -> Any:
        with contained("copying a request's body"):
            self._size += len(chunk or b"")
            if chunk and self._size <= MAX_BODY_BYTES:
                self._body += chunk
        return chunk

    def watching(self, receive: Callable[[], Awaitable[Any]]) -> Callable[[], Awaitable[Any]]:
        async def watching_receive() -> Any:
            message = await receive()
            if type(message) is dict:
                self.add(message.get("body"))
            return message

        return watching_receive

    def watch(self, environ: dict[str, Any]) -> None:
        has_body = environ.get("CONTENT_LENGTH") or "HTTP_TRANSFER_ENCODING" in environ
        if has_body and (stream := environ.get("wsgi.input")) is not None:
            environ["wsgi.input"] = (_BufferedInput if hasattr(stream, "readinto") else _Input)(stream, self)

    def write(self, session: OpenSession) -> None:
        if settings.current().shapes_only or self._given.get("type") == "websocket":
            return
        read = _read_environ if self._protocol == "wsgi" else _read_scope
        found, path, query, headers = read(self._given)
        found.protocol = self._protocol
        body = bytes(self._body) if self._size <= MAX_BODY_BYTES else None
        found.url, found.headers, found.body, found.encoding = settled(
            lambda: redacted_request(path, query, headers, body)
        )
        found.left_out = self._size if found.body is None else 0
        found.app, found.folder, found.is_served = web_apps.whereabouts(self._app)
        session.write(found)
        if (session.http_status or SERVER_ERROR) >= SERVER_ERROR:
            # A failed request outlives the earlier ones, in which its tools' fingerprints were written.
            for (name, _), code in list(recorder.state.tool_fingerprints.items())[:MAX_TOOLS]:
                session.write(Fact(name="tool", value={"name": name, "code": code}))


def _read_scope(scope: dict[str, Any]) -> tuple[Input, str, str, Headers]:
    found = Input(protocol="asgi", method=scope["method"], scheme=scope.get("scheme", "http"))
    found.root_path = scope.get("root_path", "")
    headers = [(str(name, "latin-1"), str(value, "latin-1")) for name, value in scope.get("headers", ())]
    path = quote(scope["path"], _IN_A_PATH, errors="replace")
    return found, path, str(scope.get("query_string", b""), "latin-1"), headers


def _read_environ(environ: dict[str, Any]) -> tuple[Input, str, str, Headers]:
    scheme = environ.get("wsgi.url_scheme", "http")
    found = Input(protocol="wsgi", method=environ["REQUEST_METHOD"], scheme=scheme)
    found.root_path = environ.get("SCRIPT_NAME", "")
    headers = [
        (name.removeprefix("HTTP_").replace("_", "-").lower(), str(value))
        for name, value in environ.items()
        if name.startswith("HTTP_") or (name in ("CONTENT_TYPE", "CONTENT_LENGTH") and value)
    ]
    path = quote(found.root_path + environ["PATH_INFO"], _IN_A_PATH, "latin-1", "replace")
    return found, path, environ.get("QUERY_STRING", ""), list(dict(headers).items())


class _Input(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """`wsgi.input`."""

    def __init__(self, stream: Any, received: Received) -> None:
        super().__init__(stream)
        self._self_add = received.add

    def read(self, *args: Any, **kwargs: Any) -> Any:
        return self._self_add(self.__wrapped__.read(*args, **kwargs))

    def readline(self, *args: Any, **kwargs: Any) -> Any:
        return self._self_add(self.__wrapped__.readline(*args, **kwargs))

    def readlines(self, *args: Any, **kwargs: Any) -> list[Any]:
        return list(map(self._self_add, self.__wrapped__.readlines(*args, **kwargs)))

    def __iter__(self) -> Iterator[Any]:
        return map(self._self_add, self.__wrapped__)


class _BufferedInput(_Input):
    def readinto(self, buffer: Any) -> Any:
        count = self.__wrapped__.readinto(buffer)
        self._self_add(memoryview(buffer)[: count or 0])
        return count
