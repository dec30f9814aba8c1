"""The hooks in lm15, the HTTP client that DSPy brings with it, and in ReAct's handling of errors."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from typing import Any

from agentlog.capture.crashes import error_steps
from agentlog.capture.models.interception import Respond
from agentlog.capture.models.received import Received
from agentlog.wire.conversation import Problem
from agentlog_instrumentors.clients import exchanges
from agentlog_instrumentors.clients.attempts import Attempt, as_bytes, error_class, with_headers
from agentlog_instrumentors.clients.outer_retries import Retries
from agentlog_instrumentors.patches import Args, Kwargs


def execute(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    """DSPy retries here, over its own client or over LiteLLM."""
    with Retries():
        return exchanges.grouped(wrapped, instance, args, kwargs)


async def async_execute(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    with Retries():
        return await exchanges.async_grouped(wrapped, instance, args, kwargs)


def stream(wrapped: Callable[..., Any], transport: Any, args: Args, kwargs: Kwargs) -> Any:
    def send() -> Any:
        exchange, request = exchanges.current(), args[0] if args else kwargs["request"]
        return exchange.send(_Attempt(wrapped, request)) if exchange else wrapped(request)

    return exchanges.grouped(send, transport, (), {})


def async_stream(wrapped: Callable[..., Any], transport: Any, args: Args, kwargs: Kwargs) -> Any:
    def send() -> Any:
        exchange, request = exchanges.current(), args[0] if args else kwargs["request"]
        return exchange.async_send(_AsyncAttempt(wrapped, request)) if exchange else wrapped(request)

    return exchanges.async_grouped(send, transport, (), {})


def tell_the_model(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    """ReAct sends the model a tool's traceback, which a wrapper around the tool would alter."""
    if args and isinstance(args[0], Exception):
        error_steps.note_caught(args[0])
    return wrapped(*args, **kwargs)


class _Attempt(Attempt):
    def __init__(self, send: Callable[..., Any], request: Any) -> None:
        self._send, self._request = send, request
        self._types = sys.modules[type(request).__module__]
        self.method, self.url, self.body = request.method, request.url, as_bytes(request.body)

    def headers(self) -> Iterable[tuple[Any, Any]]:
        return list(self._request.headers)

    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        self._request = dataclasses.replace(
            self._request, body=body, headers=with_headers(self.headers(), headers)
        )

    def send(self) -> Any:
        return self._send(self._request)

    def answer(self, respond: Respond) -> Any:
        def chunks() -> Iterator[bytes]:
            yield from respond.chunks
            if respond.stall is not None:
                respond.stall.blocking()
            if respond.failure is not None:
                raise self.error(respond.failure)

        return self._types.TransportResponse(**_head(respond), chunks=chunks(), release=lambda _: None)

    def error(self, problem: Problem) -> BaseException:
        errors = sys.modules[f"{self._types.__package__}._exceptions"]
        kind = error_class(problem.type, errors, errors.TransportError) or errors.ConnectError
        error: BaseException = kind(problem.message)
        return error

    def watch(self, response: Any) -> tuple[int, Received]:
        received = Received({name.lower(): value for name, value in response.headers})
        release = response._release

        def released(is_consumed: bool) -> Any:
            received.is_exhausted = is_consumed
            received.close()
            return release(is_consumed)

        response._chunks, response._release = self._tee(response._chunks, received), released
        return response.status, received

    def _tee(self, chunks: Any, received: Received) -> Any:
        try:
            for chunk in chunks:
                received.add(chunk)
                yield chunk
        except Exception as error:
            received.close(error)
            raise


class _AsyncAttempt(_Attempt):
    async def answer(self, respond: Respond) -> Any:
        async def chunks() -> AsyncIterator[bytes]:
            for chunk in respond.chunks:
                yield chunk
            if respond.stall is not None:
                await respond.stall.awaiting()
            if respond.failure is not None:
                raise self.error(respond.failure)

        async def release(_: bool) -> None:
            pass

        return self._types.AsyncTransportResponse(**_head(respond), chunks=chunks(), release=release)

    async def _tee(self, chunks: Any, received: Received) -> Any:
        try:
            async for chunk in chunks:
                received.add(chunk)
                yield chunk
        except Exception as error:
            received.close(error)
            raise


def _head(respond: Respond) -> dict[str, Any]:
    return {
        "status": respond.status,
        "reason": "",
        "headers": [*respond.headers.items()],
        "http_version": "HTTP/1.1",
    }
