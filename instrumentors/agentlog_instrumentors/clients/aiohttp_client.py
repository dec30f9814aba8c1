"""The hook in aiohttp. A request that may be a model call gets one more middleware, the innermost."""

from __future__ import annotations

import asyncio
import functools
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from agentlog import faults
from agentlog.capture.models import interception
from agentlog.capture.models.interception import Respond
from agentlog.capture.models.received import Received
from agentlog.wire import routes
from agentlog.wire.conversation import Problem
from agentlog_instrumentors.clients import exchanges, http_responses
from agentlog_instrumentors.clients.attempts import Attempt, as_bytes, error_class
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

_READ_LIMIT = 2**16


def _may_be_wanted(session: Any, method: object, url: object, json: object, data: object) -> bool:
    if interception.other_requests:
        return True
    if method != "POST" and method != "post":
        return False
    if type(url) is not str or "://" not in url:
        url = str(url) if "://" in str(url) else f"{getattr(session, '_base_url', '')}{url}"
    return routes.may_be_model_call(url, data if json is None else json)


@only_if(_may_be_wanted, "self", "method", "str_or_url", "json", "data")
def request(wrapped: Callable[..., Any], session: Any, args: Args, kwargs: Kwargs) -> Any:
    if not hasattr(session, "_middlewares"):
        if len(args) == 2 and routes.find(str(args[1])):
            faults.notice("model calls through aiohttp are recorded only from its version 3.12")
        return wrapped(*args, **kwargs)
    theirs = session._middlewares if kwargs.get("middlewares") is None else kwargs["middlewares"]
    kwargs = {**kwargs, "middlewares": (*(theirs or ()), _middleware)}
    return exchanges.async_grouped(wrapped, session, args, kwargs)


def _middleware(request: Any, handler: Callable[..., Any]) -> Any:
    exchange = exchanges.current()
    return handler(request) if exchange is None else exchange.async_send(_Attempt(handler, request))


class _Attempt(Attempt):
    def __init__(self, send: Callable[..., Any], request: Any) -> None:
        self._send, self._request, self._aiohttp = send, request, sys.modules["aiohttp"]
        self.method, self.url = request.method, str(request.url)
        is_in_memory = isinstance(request.body, self._aiohttp.BytesPayload)
        self.body = as_bytes(request.body._value if is_in_memory else request.body)
        self._new_body: bytes | None = None

    def headers(self) -> Iterable[tuple[Any, Any]]:
        return list(self._request.headers.items())

    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        self._new_body = body
        self._request.headers.update(headers)

    async def send(self) -> Any:
        if self._new_body is not None:
            await self._request.update_body(self._new_body)
        return await self._send(self._request)

    async def answer(self, respond: Respond) -> Any:
        """The real parser reads the head, over a connection that leads nowhere."""
        request, loop = self._request, asyncio.get_running_loop()
        protocol = self._aiohttp.client_proto.ResponseHandler(loop)
        protocol.connection_made(_Nowhere())
        protocol.force_close()
        protocol.set_response_params(skip_payload=True)
        connector = request.session.connector
        connection = self._aiohttp.connector.Connection(connector, request.connection_key, protocol, loop)
        response = await request.send(connection)
        protocol.data_received(http_responses.head(respond))
        await response.start(connection)
        response.content = _reader_class()(protocol, respond, self.error, request._timer, loop)
        return response

    def error(self, problem: Problem) -> BaseException:
        aiohttp = self._aiohttp
        kind = error_class(problem.type, aiohttp, aiohttp.ClientError)
        error: BaseException
        if problem.type in ("CancelledError", "TimeoutError"):  # Its total timeout cancels the task.
            error = TimeoutError()
        elif kind is None or issubclass(kind, aiohttp.ClientConnectorError | aiohttp.ClientResponseError):
            error = aiohttp.ClientConnectorError(self._request.connection_key, OSError(None, problem.message))
        else:
            error = kind(problem.message)
        return error

    def watch(self, response: Any) -> tuple[int, Received]:
        headers = {name.lower(): ", ".join(response.headers.getall(name)) for name in response.headers}
        received, reader = Received(headers), response.content
        for chunk in getattr(reader, "_buffer", ()):
            received.add(chunk)
        if reader.is_eof() or reader.exception():
            _end(reader, received)
        else:
            # The reader takes no attribute, and another class would show. These two are all that it tells.
            reader._buffer = _Buffer(reader._buffer, received)
            reader._eof_callbacks = _Callbacks(
                reader._eof_callbacks, functools.partial(_end, reader, received)
            )
        return response.status, received


class _Buffer(deque[bytes]):
    """Is given each chunk as it arrives, decompressed."""

    def __init__(self, chunks: Iterable[bytes], received: Received) -> None:
        super().__init__(chunks)
        self._received = received

    def append(self, chunk: bytes) -> None:
        super().append(chunk)
        self._received.add(chunk)


class _Callbacks(list[Callable[[], None]]):
    """Is cleared when the body ends, well or badly."""

    def __init__(self, callbacks: Iterable[Callable[[], None]], ended: Callable[[], None]) -> None:
        super().__init__(callbacks)
        self._ended: Callable[[], None] | None = ended

    def clear(self) -> None:
        super().clear()
        ended, self._ended = self._ended, None
        if ended is not None:
            ended()


def _end(reader: Any, received: Received) -> None:
    error = reader.exception()
    received.is_exhausted = error is None
    # The program gets this one once it has closed the response itself.
    is_left = error is None or type(error).__name__ == "ClientConnectionError"
    received.close(None if is_left else Problem(type(error).__name__, str(error)))


class _Nowhere(asyncio.Transport):
    def is_closing(self) -> bool:
        return False

    def _ignore(self, *_: Any) -> None:
        pass

    write = writelines = close = abort = pause_reading = resume_reading = _ignore  # type: ignore[assignment]


@functools.cache
def _reader_class() -> Any:
    class StreamReader(sys.modules["aiohttp"].StreamReader):  # type: ignore[misc]
        """Takes the next recorded chunk whenever it would wait for one."""

        def __init__(self, protocol: Any, respond: Respond, error: Any, timer: Any, loop: Any) -> None:
            super().__init__(protocol, _READ_LIMIT, timer=timer, loop=loop)
            self._respond, self._error, self._chunks = respond, error, filter(None, respond.chunks)

        async def _wait(self, _: str) -> None:
            if chunk := next(self._chunks, None):
                self.begin_http_chunk_receiving()
                self.feed_data(chunk)
                self.end_http_chunk_receiving()
            elif self._respond.stall is not None:
                with self._timer:
                    await self._respond.stall.awaiting()
            elif self._respond.failure is not None:
                self.set_exception(error := self._error(self._respond.failure))
                raise error
            else:
                self.feed_eof()

    return StreamReader
