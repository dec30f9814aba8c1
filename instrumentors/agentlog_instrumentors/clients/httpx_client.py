"""The hooks in httpx and httpx2, which are alike but for their classes."""

from __future__ import annotations

import functools
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from agentlog.capture.models.interception import Outgoing, Respond, Wait
from agentlog.capture.models.received import Received, decompress
from agentlog.wire.conversation import Problem
from agentlog_instrumentors.clients import exchanges
from agentlog_instrumentors.clients.attempts import Attempt, error_class, with_headers
from agentlog_instrumentors.clients.httpx_tees import tee
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

# A test's request to the program's own web app is no model call, whatever routes the app has.
_APP_TRANSPORTS = ("ASGITransport", "WSGITransport", "_TestClientTransport")


def _may_be_wanted(request: Any) -> bool:
    return exchanges.is_wanted(request.method, request.url.path, getattr(request, "_content", None))


@only_if(_may_be_wanted, "request")
def request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    if not _is_wanted(client, args[0] if args else kwargs["request"]):
        return wrapped(*args, **kwargs)
    with exchanges.Exchange():
        return wrapped(*args, **kwargs)


@only_if(_may_be_wanted, "request")
def async_request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    if not _is_wanted(client, args[0] if args else kwargs["request"]):
        return wrapped(*args, **kwargs)
    return exchanges.async_grouped(wrapped, client, args, kwargs)


@exchanges.inner_hook
def send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    if (exchange := exchanges.current()) is None:
        return wrapped(*args, **kwargs)
    return exchange.send(HttpxAttempt(wrapped, client, args[0] if args else kwargs["request"]))


@exchanges.inner_hook
def async_send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    if (exchange := exchanges.current()) is None:
        return wrapped(*args, **kwargs)
    return exchange.async_send(_AsyncAttempt(wrapped, client, args[0] if args else kwargs["request"]))


def _is_wanted(client: Any, request: Any) -> bool:
    return (
        exchanges.is_unclaimed()
        and type(client._transport_for_url(request.url)).__name__ not in _APP_TRANSPORTS
    )


@functools.cache
def _library_of(kind: type) -> Any:
    packages = (each.__module__.partition(".")[0] for each in kind.__mro__)
    return sys.modules[next(package for package in packages if package in ("httpx", "httpx2"))]


class HttpxAttempt(Attempt):
    is_async = False
    _response: Any = None

    def __init__(self, send: Callable[..., Any], client: Any, request: Any) -> None:
        self._send, self.client, self.request = send, client, request
        self.method, self.url, self.body = (
            request.method,
            str(request.url).partition("#")[0],
            getattr(request, "_content", None),
        )

    @property
    def library(self) -> Any:
        return _library_of(self.request.__class__)

    def headers(self) -> Iterable[tuple[Any, Any]]:
        pairs: list[tuple[bytes, bytes]] = self.request.headers.raw
        return pairs

    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        old = self.request
        kept = with_headers(old.headers.raw, headers)
        self.request = self.library.Request(old.method, old.url, headers=kept, content=body)
        self.request.extensions = old.extensions

    def send(self) -> Any:
        return self._send(self.request)

    def answer(self, respond: Respond) -> Any:
        stream = _stream_class(self.library)(respond, self.error)
        headers = [(name.encode(), value.encode()) for name, value in respond.headers.items()]
        response = self.library.Response(respond.status, headers=headers, stream=stream, request=self.request)
        response.elapsed = timedelta(0)
        return response

    def error(self, problem: Problem) -> BaseException:
        kind = error_class(problem.type, self.library, self.library.TransportError)
        error: BaseException = (kind or self.library.ConnectError)(problem.message, request=self.request)
        return error

    def watch(self, response: Any) -> tuple[int, Received]:
        library, headers = _library_of(response.__class__), dict(response.headers.items())
        received = Received(headers, functools.partial(decompress, headers.get("content-encoding"), library))
        self._response = response
        if not response.is_closed:
            response.stream = tee(library, response.stream, received, is_async=self.is_async)
        return response.status_code, received

    def content(self) -> bytes | None:
        response, self._response = self._response, None
        return getattr(response, "_content", None)

    def hold(self, outgoing: Outgoing) -> Wait:
        from agentlog_instrumentors.clients import held_client

        return held_client.wait(self, outgoing)


class _AsyncAttempt(HttpxAttempt):
    is_async = True

    async def answer(self, respond: Respond) -> Any:
        return super().answer(respond)


@functools.cache
def _stream_class(library: Any) -> type:
    return type("Chunks", (_Chunks, library.SyncByteStream, library.AsyncByteStream), {})


class _Chunks:
    def __init__(self, respond: Respond, error: Callable[[Problem], BaseException]) -> None:
        self._respond, self._error = respond, error

    def __iter__(self) -> Iterator[bytes]:
        yield from self._respond.chunks
        if self._respond.stall is not None:
            self._respond.stall.blocking()
        self._end()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self._respond.chunks:
            yield chunk
        if self._respond.stall is not None:
            await self._respond.stall.awaiting()
        self._end()

    def _end(self) -> None:
        if self._respond.failure is not None:
            raise self._error(self._respond.failure)
