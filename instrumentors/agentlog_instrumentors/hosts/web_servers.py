"""The requests of aiohttp, Tornado and Sanic, which are their own servers and speak neither ASGI nor WSGI."""

from __future__ import annotations

import functools
import sys
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

from agentlog.faults import contained
from agentlog_instrumentors.hosts import web_requests, web_responses
from agentlog_instrumentors.hosts.web_inputs import Protocol, Received
from agentlog_instrumentors.hosts.web_requests import Request
from agentlog_instrumentors.hosts.web_responses import SERVER_ERROR
from agentlog_instrumentors.patches import Args, Kwargs

_GATEWAY_TIMEOUT = 504


def _begin(
    protocol: Protocol, app: object, method: str, target: str, headers: Iterable[tuple[str, str]]
) -> Request | None:
    """It is kept as ASGI would have it."""
    path, _, query = target.partition("?")
    pairs = [(_raw(name.lower()), _raw(value)) for name, value in headers]
    is_socket = any(name == b"upgrade" and value.lower() == b"websocket" for name, value in pairs)
    scope = {
        "type": "websocket" if is_socket else "http",
        "method": method,
        "path": unquote(path),
        "query_string": _raw(query),
        "headers": pairs,
    }
    return web_requests.begin("WEBSOCKET" if is_socket else method, scope["path"], protocol, app, scope)


def _raw(text: str) -> bytes:
    return text.encode(errors="replace")


async def aiohttp_request(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    request = None
    with contained("opening a request's session"):
        given = args[0]
        # The body is read decompressed.
        headers = (pair for pair in given.headers.items() if pair[0].lower() != "content-encoding")
        request = _begin("aiohttp", app, given.method, given.raw_path, headers)
        if request is not None and given.body_exists and hasattr(given.content, "_buffer"):
            given.content._buffer = _Buffer(given.content._buffer, request.received)
    if request is None:
        return await wrapped(*args, **kwargs)
    with request:
        try:
            response = await wrapped(*args, **kwargs)
        except Exception as error:
            # A redirect or a refusal is raised too, and its status says whether the request failed.
            request.is_judged = True
            with contained("recording a response"):
                is_response = isinstance(error, sys.modules["aiohttp.web_exceptions"].HTTPException)
                usual = _GATEWAY_TIMEOUT if isinstance(error, TimeoutError) else SERVER_ERROR
                request.reply.started(error.status if is_response else usual)  # type: ignore[attr-defined]
            raise
        with contained("recording a response"):
            request.reply.started(getattr(response, "status", SERVER_ERROR))
        return response


class _Buffer(deque[bytes]):
    """Of aiohttp's reader, which gives it each chunk of the body as that arrives."""

    def __init__(self, chunks: Iterable[bytes], received: Received) -> None:
        super().__init__(map(received.add, chunks))
        self._received = received

    def append(self, chunk: bytes) -> None:
        super().append(self._received.add(chunk))


async def tornado_request(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    request = None
    with contained("opening a request's session"):
        given = handler.request
        request = _begin("tornado", handler.application, given.method, given.uri, given.headers.get_all())
        if request is not None:
            request.received.add(given.body)
    if request is None:
        return await wrapped(*args, **kwargs)
    with request:
        result = await wrapped(*args, **kwargs)
        with contained("recording a response"):
            request.reply.started(handler.get_status())
        return result


def sanic_connection(wrapped: Callable[..., Any], protocol: Any, args: Args, kwargs: Kwargs) -> Any:
    """Not `Sanic.handle_request`, which Sanic compiles anew from its source when it starts."""
    result = wrapped(*args, **kwargs)
    with contained("following a connection"):
        protocol.request_handler = functools.partial(_sanic_request, protocol.request_handler)
    return result


async def _sanic_request(handle: Callable[..., Any], given: Any) -> Any:
    request = None
    with contained("opening a request's session"):
        target = f"{given.path}?{given.query_string}"
        # It is an ASGI app too, and is replayed as one.
        request = _begin("asgi", given.app, given.method, target, given.headers.items())
    if request is None:
        return await handle(given)
    with request:
        try:
            return await handle(given)
        finally:
            request.received.add(given.body)


async def sanic_respond(wrapped: Callable[..., Any], given: object, args: Args, kwargs: Kwargs) -> Any:
    response = await wrapped(*args, **kwargs)
    if (reply := web_responses.current.get()) is not None:
        with contained("recording a response"):
            reply.started(response.status)
    return response
