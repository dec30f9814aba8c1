"""Opens a step for each request of an SDK to a model. Arguments and results pass by untouched."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from opentelemetry import context

from agentlog.capture import switch
from agentlog.capture.models import interception, open_replies
from agentlog.capture.models.model_calls import ModelCall
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.values import is_secret_name, known_checked, learn_from
from agentlog.wire.formats import format_of_route
from agentlog_instrumentors.patches import Args, Kwargs
from agentlog_instrumentors.sdk import tap
from agentlog_instrumentors.sdk.provider_names import provider_of

_current: ContextVar[tap.Exchange | None] = ContextVar("agentlog_model_call", default=None)
_format_of_route = functools.lru_cache(256)(format_of_route)


def request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    with _Calling(client, args, kwargs):
        return wrapped(*args, **kwargs)


async def async_request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    with _Calling(client, args, kwargs):
        return await wrapped(*args, **kwargs)


def build_request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    built = wrapped(*args, **kwargs)
    if (exchange := _current.get()) is not None:
        with contained("marking a request"):
            exchange.mark(built)
            _learn_keys(built.headers)
    elif interception.other_requests:
        built.extensions[tap.OTHER_ROUTE] = True
    return built


def _learn_keys(headers: Any) -> None:
    """A server that refuses a key may quote it."""
    seen = known_checked()
    for pair in itertools.filterfalse(seen.__contains__, headers.raw):
        if name := _secret_name(pair[0]):
            learn_from({name: pair[1].decode(errors="replace")})
        seen.add(pair)


@functools.lru_cache(256)
def _secret_name(header: bytes) -> str | None:
    name = header.decode("latin-1").lower()
    return name if is_secret_name(name) else None


class _Calling:
    """Entered for any request, since a hook may make one of another kind in the middle of a model call."""

    @atomic
    def __init__(self, client: Any, args: Args, kwargs: Kwargs) -> None:
        self._exchange: tap.Exchange | None = None
        if switch.on:
            with contained("recording the start of a model call"):
                options = args[1] if len(args) > 1 else kwargs["options"]
                if options.method.lower() == "post" and (form := _format_of_route(str(options.url))):
                    open_replies.end_collected()
                    self._exchange = tap.Exchange(
                        ModelCall(form, _model(options), provider_of(client)), client
                    )

    @atomic
    def __enter__(self) -> None:
        self._token = _current.set(self._exchange)
        if self._exchange is not None:
            self._context = context.attach(self._exchange.call.model.step.context)

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            _current.reset(self._token)
        except ValueError:
            pass  # The collector is closing the coroutine, in a context that was never ours.
        else:
            if self._exchange is not None:
                context.detach(self._context)
        if self._exchange is not None:
            with contained("recording the end of a model call"):
                self._exchange.end(error)


def _model(options: Any) -> object:
    """From the SDK's options, since the bodies sent to Bedrock and Vertex name no model."""
    for body in (options.extra_json, options.json_data):
        if body is not None and (type(body) is dict or isinstance(body, Mapping)) and "model" in body:
            return body["model"]
    return None
