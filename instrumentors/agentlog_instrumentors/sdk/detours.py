"""Asks the interceptors about a request, and carries out what they say in the HTTP library's terms."""

from __future__ import annotations

import functools
import sys
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from datetime import timedelta
from typing import Any

from agentlog.capture.models import interception, pauses
from agentlog.capture.models.interception import Outgoing, Replace, Respond, Wait
from agentlog.capture.models.model_calls import ModelCall


def send(wrapped: Callable[..., Any], client: Any, request: Any, call: ModelCall, sdk: Any) -> Any:
    if _is_direct():
        return wrapped(request)
    outgoing = _outgoing(call, request, client, sdk, is_async=False)
    asking = _ask(outgoing)
    try:
        wait = next(asking)
        while True:
            wait = asking.send(wait.blocking())
    except StopIteration as stop:
        response = stop.value
    return wrapped(outgoing.request) if response is None else response


async def async_send(
    wrapped: Callable[..., Any], client: Any, request: Any, call: ModelCall, sdk: Any
) -> Any:
    if _is_direct():
        return await wrapped(request)
    outgoing = _outgoing(call, request, client, sdk, is_async=True)
    asking = _ask(outgoing)
    try:
        wait = next(asking)
        while True:
            wait = asking.send(await wait.awaiting())
    except StopIteration as stop:
        response = stop.value
    return await wrapped(outgoing.request) if response is None else response


@functools.cache
def library_of(kind: type) -> Any:
    packages = (each.__module__.partition(".")[0] for each in kind.__mro__)
    return sys.modules[next(package for package in packages if package in ("httpx", "httpx2"))]


def _is_direct() -> bool:
    return not interception.model_calls and not pauses.is_asked()


def _outgoing(call: ModelCall, request: Any, client: Any, sdk: Any, *, is_async: bool) -> Outgoing:
    try:
        body = request.content
    except RuntimeError:
        body = b""  # A redirect or an upload: reading it would use it up.
    return Outgoing(call, str(request.url), body, request, client, is_async, sdk)


def _ask(outgoing: Outgoing) -> Generator[Wait, Replace | Respond | None, Any]:
    """Yields whenever it must wait. Returns the response, or None if `outgoing.request` is to be sent."""
    library = library_of(outgoing.request.__class__)
    for interceptor in (*interception.model_calls, _pause):
        verdict = interceptor(outgoing)
        if isinstance(verdict, Wait):
            verdict = yield verdict
        if isinstance(verdict, Respond):
            stream = _stream_class(library)(verdict, library)
            response = library.Response(
                verdict.status, headers=verdict.headers, stream=stream, request=outgoing.request
            )
            response.elapsed = timedelta(0)
            return response
        if isinstance(verdict, Replace):
            old = outgoing.request
            headers = [pair for pair in old.headers.raw if pair[0].lower() != b"content-length"]
            outgoing.request = library.Request(old.method, old.url, headers=headers, content=verdict.body)
            outgoing.request.extensions = old.extensions
            outgoing.body = verdict.body
            outgoing.call.model.replaced(verdict.body)
            outgoing.call.sending(outgoing.url, verdict.body)
    return None


def _pause(outgoing: Outgoing) -> Wait | None:
    """A retry belongs to a call that is under way."""
    if outgoing.call.model.answer.attempts or not pauses.is_asked():
        return None
    from agentlog_instrumentors.sdk import held_client

    return held_client.wait(outgoing)


@functools.cache
def _stream_class(library: Any) -> type:
    return type("Chunks", (_Chunks, library.SyncByteStream, library.AsyncByteStream), {})


class _Chunks:
    def __init__(self, respond: Respond, library: Any) -> None:
        self._respond = respond
        self._library = library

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
        if self._respond.then is not None:
            raise self._respond.then(self._library)
