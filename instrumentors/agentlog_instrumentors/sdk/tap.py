"""The one place where a model's request leaves and its response arrives. Other requests pass by."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from agentlog import faults
from agentlog.capture.models import interception
from agentlog.capture.models.model_calls import ModelCall, Received
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs
from agentlog_instrumentors.sdk import detours
from agentlog_instrumentors.sdk.tees import tee

MARK = "agentlog"
OTHER_ROUTE = "agentlog_other_route"
"""Marks an SDK's other requests, and only while an interceptor wants to see them."""


def send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    request, exchange = _marked(args, kwargs)
    if exchange is None:
        return wrapped(*args, **kwargs)
    exchange.sending(request)
    try:
        response = detours.send(wrapped, client, request, exchange.call, exchange.sdk)
    except BaseException as error:
        exchange.call.unanswered(error)
        raise
    exchange.watch(response, is_async=False)
    return response


def async_send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    request, exchange = _marked(args, kwargs)
    if exchange is None:
        return wrapped(*args, **kwargs)

    async def tapped() -> Any:
        exchange.sending(request)
        try:
            response = await detours.async_send(wrapped, client, request, exchange.call, exchange.sdk)
        except BaseException as error:
            exchange.call.unanswered(error)
            raise
        exchange.watch(response, is_async=True)
        return response

    return tapped()


class Exchange:
    """Passes the HTTP library's requests and responses on to a `ModelCall`, while the SDK's call lasts."""

    def __init__(self, call: ModelCall, sdk: Any = None) -> None:
        self.call = call
        self.sdk = sdk
        self._marked: list[dict[str, Any]] = []
        self._last: tuple[Any, Received] | None = None

    def mark(self, request: Any) -> None:
        request.extensions[MARK] = self
        self._marked.append(request.extensions)

    def sending(self, request: Any) -> None:
        with contained("recording a request"):
            try:
                body = request.content
            except RuntimeError:
                body = None  # A redirect or an upload: reading it would use it up.
            self.call.sending(str(request.url), body)

    def watch(self, response: Any, *, is_async: bool) -> None:
        with contained("recording a response"):
            library = detours.library_of(response.__class__)
            headers = dict(response.headers.items())
            encoding = headers.get("content-encoding")
            received = Received(headers, functools.partial(_decompress, library, encoding))
            self.call.answered(response.status_code, received)
            self._last = response, received
            if not response.is_closed:
                response.stream = tee(library, response.stream, received, is_async=is_async)

    def end(self, error: BaseException | None) -> None:
        # The program can reach the request, and must find nothing of ours on it.
        for extensions in self._marked:
            extensions.pop(MARK, None)
        last, self._last, self.sdk = self._last, None, None
        if last is not None:
            response, received = last
            response.request.extensions.pop(MARK, None)
            with contextlib.suppress(RuntimeError):  # It has not been read.
                received.content, received.is_closed = response.content, True
        elif self._marked and error is None:
            faults.notice("a model call did not go through httpx, so its request and reply were not recorded")
        self.call.returned(error)


def _marked(args: Args, kwargs: Kwargs) -> tuple[Any, Exchange | None]:
    request = args[0] if args else kwargs.get("request")
    extensions = getattr(request, "extensions", {})
    if (exchange := extensions.get(MARK)) is None:
        for interceptor in interception.other_requests:
            interceptor(request, OTHER_ROUTE in extensions)
    return request, exchange


def _decompress(library: Any, encoding: str | None, raw: bytes) -> bytes:
    """By the library's own decoders, which give what they can of a body that was cut off."""
    if not encoding:
        return raw
    copy = library.Response(200, headers={"content-encoding": encoding}, stream=library.ByteStream(raw))
    pieces: list[bytes] = []
    with contextlib.suppress(library.DecodingError):
        pieces.extend(copy.iter_bytes())
    return b"".join(pieces)
