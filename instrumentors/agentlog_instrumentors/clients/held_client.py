"""Lends a held call's client and credentials to forks, and keeps those credentials fresh."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from opentelemetry.instrumentation.utils import suppress_instrumentation

from agentlog.capture.models import held_calls
from agentlog.capture.models.interception import Outgoing, Wait
from agentlog.faults import contained
from agentlog.journal.holds import MAX_REPLY_BYTES, Order, Result
from agentlog.originals import time, time_ns
from agentlog.values import learn_from, redact_known, redact_text
from agentlog.wire import routes

if TYPE_CHECKING:
    from agentlog_instrumentors.clients.httpx_client import HttpxAttempt

FRESH_SECONDS = 60
"""Credentials are renewed after this long; AWS refuses a signature that is five minutes old."""

# With the same idempotency key, a server would give the original the fork's reply.
OF_ONE_REQUEST = ("content-length", "idempotency-key", "x-idempotency-key", "traceparent", "tracestate")
OF_SIGNATURE = ("authorization", "x-amz-date", "x-amz-security-token", "x-amz-content-sha256")
OF_OTHER_SIGNATURES = ("signature", "digest", "content-md5")
KEPT_EXTENSIONS = ("timeout", "sni_hostname")


class _Refusal(Exception):
    pass


def wait(attempt: HttpxAttempt, outgoing: Outgoing) -> Wait:
    client = HeldClient(attempt, outgoing)

    def blocking() -> None:
        held_calls.hold(outgoing.call.model, client)
        with contained("renewing a held call's credentials"), contextlib.suppress(_Refusal):
            attempt.request.headers = _run(client.own_headers())

    async def awaiting() -> None:
        await held_calls.async_hold(outgoing.call.model, client)
        with contained("renewing a held call's credentials"), contextlib.suppress(_Refusal):
            attempt.request.headers = await _async_run(client.own_headers())

    return Wait(blocking, awaiting)


class HeldClient:
    """Sends by the client's transport, so that the program's hooks, cookies and logs see nothing."""

    def __init__(self, attempt: HttpxAttempt, outgoing: Outgoing) -> None:
        self._outgoing = outgoing
        self._request, self._client, self._library = attempt.request, attempt.client, attempt.library
        self._began = time.monotonic()

    def send(self, order: Order) -> Result:
        with _gathering(order) as reply:
            request = _run(self._request_for(order))
            if order.body is not None:
                response = self._client._transport_for_url(request.url).handle_request(request)
                with contextlib.closing(reply.begin(response, request)):
                    for chunk in response.iter_bytes():
                        reply.add(chunk)
        return reply.result

    async def async_send(self, order: Order) -> Result:
        with _gathering(order) as reply:
            request = await _async_run(self._request_for(order))
            if order.body is not None:
                transport = self._client._transport_for_url(request.url)
                response = await transport.handle_async_request(request)
                async with contextlib.aclosing(reply.begin(response, request)):
                    async for chunk in response.aiter_bytes():
                        reply.add(chunk)
        return reply.result

    def own_headers(self) -> Generator[Any, Any, Any]:
        """For the held request itself: as they were, unless they have grown old."""
        if not self._is_old():
            return self._request.headers
        request = self._copy(self._request.url, self._outgoing.body, ())
        yield from self._authorize(request)
        return request.headers

    def _request_for(self, order: Order) -> Generator[Any, Any, Any]:
        own = self._request.url
        path = own_path(order.url, str(own))
        if path is None:
            raise _Refusal(f"its held call goes to another address, {redact_text(_place(str(own)))}")
        if any(word in name for name in self._request.headers for word in OF_OTHER_SIGNATURES):
            raise _Refusal("its requests are signed in a way that cannot be repeated for another body")
        url = own.copy_with(raw_path=path.encode() + (b"?" + own.query if own.query else b""))
        request = self._copy(url, order.body or b"{}", OF_ONE_REQUEST)
        yield from self._authorize(request)
        return request

    def _copy(self, url: Any, body: bytes, without: tuple[str, ...]) -> Any:
        headers = [pair for pair in self._request.headers.raw if pair[0].decode().lower() not in without]
        kept = {name: value for name, value in self._request.extensions.items() if name in KEPT_EXTENSIONS}
        return self._library.Request("POST", url, headers=headers, content=body, extensions=kept)

    def _authorize(self, request: Any) -> Generator[Any, Any, None]:
        """Yields what the SDK returns, which for an async client is yet to be awaited."""
        sdk = self._outgoing.sdk
        if _is_signed(request):
            for name in OF_SIGNATURE:
                request.headers.pop(name, None)
            if sdk is not None:
                yield sdk._prepare_request(request)
            if not _is_signed(request):
                raise _Refusal("its requests are signed outside the SDK, which cannot sign another body")
        elif self._is_old() and getattr(sdk, "_azure_ad_token_provider", None):
            request.headers["authorization"] = f"Bearer {(yield sdk._get_azure_ad_token())}"
        learn_from(request.headers)  # A server that refuses a key may quote it.

    def _is_old(self) -> bool:
        return time.monotonic() - self._began >= FRESH_SECONDS


def own_path(recorded: str, own: str) -> str | None:
    """The path of a recorded address, if it differs from the client's own only in the route or the model."""
    wanted, place = _place(recorded), _place(own)
    if wanted in (place, redact_text(place)):
        return urlsplit(place).path
    theirs, ours = routes.find(wanted), routes.find(place)
    # Another provider's route would take this client's key.
    if theirs and ours and theirs.form.provider == ours.form.provider:
        base = place[: ours.start]
        if wanted[: theirs.start] in (base, redact_text(base)):
            return urlsplit(base + wanted[theirs.start :]).path
    return None


def _place(url: str) -> str:
    split = urlsplit(url)
    return f"{split.scheme}://{split.netloc.rpartition('@')[2]}{split.path}"


def _is_signed(request: Any) -> bool:
    return "signature=" in request.headers.get("authorization", "").lower()


class _Reply:
    def __init__(self) -> None:
        self.result = Result()
        self.body = bytearray()

    def begin(self, response: Any, request: Any) -> Any:
        response.request = request
        self.result.status = response.status_code
        self.result.headers = {
            name: redact_text(value) for name, value in response.headers.items() if name != "set-cookie"
        }
        return response

    def add(self, chunk: bytes) -> None:
        self.result.first_at = self.result.first_at or time_ns()
        self.body += chunk
        if len(self.body) > MAX_REPLY_BYTES:
            raise ValueError(f"the reply passed the limit of {MAX_REPLY_BYTES // 1_000_000} MB")


@contextlib.contextmanager
def _gathering(order: Order) -> Iterator[_Reply]:
    """What goes wrong with a fork is the fork's. Only this process knows its secrets, so it redacts them."""
    reply = _Reply()
    try:
        with suppress_instrumentation():
            yield reply
    except _Refusal as refusal:
        reply.result.refusal = str(refusal)
    except Exception as error:
        reply.result.problem = type(error).__name__, redact_text(str(error))
        if order.body is None:
            reply.result.refusal = ": ".join(reply.result.problem)
    text = redact_known(reply.body.decode(errors="surrogateescape"))
    reply.result.body = text.encode(errors="surrogateescape")


def _run(work: Generator[Any, Any, Any]) -> Any:
    value = None
    try:
        while True:
            value = work.send(value)
    except StopIteration as stop:
        return stop.value


async def _async_run(work: Generator[Any, Any, Any]) -> Any:
    value = None
    try:
        while True:
            value = work.send(value)
            value = await value if inspect.isawaitable(value) else value
    except StopIteration as stop:
        return stop.value
