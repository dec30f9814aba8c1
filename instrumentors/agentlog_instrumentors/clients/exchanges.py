"""The requests that belong together, such as a call's retries and redirects. One call is one step."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from opentelemetry import context

from agentlog import faults
from agentlog.capture import switch
from agentlog.capture.models import interception, open_replies, unknown_calls
from agentlog.capture.models.interception import OtherRequest
from agentlog.capture.models.model_calls import ModelCall
from agentlog.capture.models.model_steps import Fields, model_in, split_fields
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.values import is_secret_name, known_checked, learn_from
from agentlog.wire import routes
from agentlog.wire.api import Format
from agentlog_instrumentors.clients import detours, integrations, outer_retries
from agentlog_instrumentors.clients.attempts import Attempt, text
from agentlog_instrumentors.clients.provider_names import provider_of_request
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

# By a word of the user agent: packages whose calls go unrecorded when their own instrumentor is off.
_OWN_INSTRUMENTOR = {"openai/python": "openai", "anthropic/python": "anthropic", "litellm/": "litellm"}
_OUR_AGENT = "agentlog"
_GZIP = b"\x1f\x8b"

_current: ContextVar[Exchange | Attempt | None] = ContextVar("agentlog_exchange", default=None)
"""An attempt while it is being sent, so that a client beneath that one leaves it alone."""

inner_hook = only_if(_current.get)


def is_wanted(method: object, url: object, body: object) -> bool:
    """For the gate of an outer hook: whether to open an exchange. This is all that other requests pay."""
    if interception.other_requests:
        return True
    return method == "POST" and type(url) is str and routes.may_be_model_call(url, body)


def is_unclaimed() -> bool:
    held = _current.get()
    return held is None or held.is_over or (type(held) is Exchange and held.is_busy)


def current() -> Exchange | None:
    """For an inner hook."""
    held = _current.get()
    return held if type(held) is Exchange and not (held.is_over or held.is_busy) else None


def grouped(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    with Exchange() if is_unclaimed() else contextlib.nullcontext():
        return wrapped(*args, **kwargs)


async def async_grouped(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    with Exchange() if is_unclaimed() else contextlib.nullcontext():
        return await wrapped(*args, **kwargs)


def grouped_for_aws(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    if type(client).__name__ != "BedrockRuntime":
        return wrapped(*args, **kwargs)
    with Exchange(signer=getattr(client, "_request_signer", None)):
        return wrapped(*args, **kwargs)


class Exchange:
    """Enter it around the program's call. A request that follows a good reply begins another step."""

    is_over = False
    is_busy = False
    """One of its attempts is being sent. A request from another task is then no part of it."""

    def __init__(self, sdk: Any = None, *, provider: str | None = None, signer: Any = None) -> None:
        self.sdk, self.signer, self._provider = sdk, signer, provider
        self.call: ModelCall | None = None
        self.last: Attempt | None = None
        # An SDK's first step is current until it returns, and a second is no child of it.
        self._within = None if sdk is None else context.get_current()
        self._attached: Any = None
        self._key: object = None

    def begin(self, form: Format, model: object, provider: str) -> None:
        self._end_call(None)
        open_replies.end_collected()
        self._key = form, model, provider
        self.call = outer_retries.resume(self._key) or ModelCall(
            form, model, provider, self._within, is_sent_now=self.sdk is None
        )

    @atomic
    def __enter__(self) -> Exchange:
        self._token = _current.set(self)
        if self.call is not None:
            self._attached = context.attach(self.call.model.step.context)
        return self

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.is_over = True
        _leave(self._token, self._attached)
        if self.call is not None:
            with contained("recording the end of a model call"):
                if self.last is None and error is None:
                    faults.notice("a model call went through no known HTTP client, so its reply is missing")
                self._end_call(error)
        self.sdk = self.signer = None  # A task that began meanwhile keeps this object.

    def send(self, attempt: Attempt) -> Any:
        if (call := self._call_for(attempt)) is None:
            return attempt.send()
        with _Sending(self, attempt, call) as sending:
            respond = detours.decide(self, attempt, call)
            return sending.watch(attempt.send() if respond is None else attempt.answer(respond))

    async def async_send(self, attempt: Attempt) -> Any:
        if (call := self._call_for(attempt)) is None:
            return await attempt.send()
        with _Sending(self, attempt, call) as sending:
            respond = await detours.async_decide(self, attempt, call)
            return sending.watch(await (attempt.send() if respond is None else attempt.answer(respond)))

    def _call_for(self, attempt: Attempt) -> ModelCall | None:
        """None for a request that is no model call."""
        is_for_model = self.sdk is not None and self.call is None
        with contained("recording a request"):
            fields = split_fields(attempt.body or b"") if attempt.method == "POST" else {}
            if switch.on and (call := self._recognise(attempt, fields)):
                self.last = attempt
                _learn_keys(attempt)
                call.sending(attempt.url, attempt.body, fields)
                return call
            if _looks_like_model_call(attempt, fields) and not self._is_left_out(attempt):
                is_for_model = True
                unknown_calls.note("POST", attempt.url)
        for interceptor in interception.other_requests:
            headers, body = attempt.named_headers(), attempt.body or b""
            interceptor(OtherRequest(attempt.method, attempt.url, headers, body, is_for_model))
        return None

    def _recognise(self, attempt: Attempt, fields: Fields) -> ModelCall | None:
        call = self.call
        if call is not None and call.is_redirected:
            return call
        if attempt.method != "POST":
            return None
        found = routes.find(attempt.url, fields)
        if call is not None and not call.has_reply:
            # An SDK has said what it calls, whatever the body lacks.
            is_same = found.form is call.model.form if found else self.sdk and routes.find(attempt.url)
            if is_same:
                return call
        if found is None or self._is_left_out(attempt):
            return None
        if self.sdk is not None and call is not None:
            provider = call.model.answer.provider or ""
        else:
            agent = attempt.named_headers().get("user-agent", "").lower()
            provider = provider_of_request(found, attempt.url, agent, self._provider)
        self.begin(found.form, model_in(fields) or found.model, provider)
        return self.call

    def _is_left_out(self, attempt: Attempt) -> bool:
        if self.sdk is not None:
            return False
        agent = attempt.named_headers().get("user-agent", "").lower()
        off = (word for word, package in _OWN_INSTRUMENTOR.items() if package not in integrations.tapped_for)
        return agent == _OUR_AGENT or any(word in agent for word in off)

    def _end_call(self, error: BaseException | None) -> None:
        call, last, self.call, self.last = self.call, self.last, None, None
        if call is not None:
            content = last.content() if last else None
            if not outer_retries.hold(self._key, call, error, content):
                call.returned(error, content)


class _Sending:
    """Makes the attempt's step current, so that an HTTP instrumentation's span is its child."""

    def __init__(self, exchange: Exchange, attempt: Attempt, call: ModelCall) -> None:
        self._exchange, self._attempt, self._call = exchange, attempt, call

    @atomic
    def __enter__(self) -> _Sending:
        self._exchange.is_busy = True
        self._token = _current.set(self._attempt)
        is_current = self._exchange.sdk is not None  # Perhaps with a span of the SDK's own inside it.
        self._attached = None if is_current else context.attach(self._call.model.step.context)
        return self

    def watch(self, response: Any) -> Any:
        with contained("recording a response"):
            status, received = self._attempt.watch(response)
            # These SDKs close a stream when it ends. Others may leave that to the garbage collector.
            received.closes_when_done = self._exchange.sdk is None
            self._call.answered(status, received)
        return response

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._exchange.is_busy, self._attempt.is_over = False, True
        _leave(self._token, self._attached)
        if error is not None:
            self._call.unanswered(error)


def _leave(token: Any, attached: Any) -> None:
    try:
        _current.reset(token)
    except ValueError:
        return  # The collector is closing the coroutine, in a context that was never ours.
    if attached is not None:
        context.detach(attached)


def _looks_like_model_call(attempt: Attempt, fields: Fields) -> bool:
    is_hidden = attempt.body is None or attempt.body.startswith(_GZIP)
    path = urlsplit(attempt.url).path
    return attempt.method == "POST" and routes.looks_like_model_call(path, None if is_hidden else fields)


def _learn_keys(attempt: Attempt) -> None:
    """A server that refuses a key may quote it."""
    seen = known_checked()
    for pair in itertools.filterfalse(seen.__contains__, map(tuple, attempt.headers())):
        if name := _secret_name(pair[0]):
            learn_from({name: text(pair[1])})
        seen.add(pair)


@functools.lru_cache(256)
def _secret_name(header: object) -> str | None:
    name = text(header).lower()
    return name if is_secret_name(name) else None
