"""Opens a step for each request that LiteLLM's own HTTP handlers post to a model, in a format we read."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import msgspec
from opentelemetry import context

from agentlog.capture import switch
from agentlog.capture.models import open_replies
from agentlog.capture.models.model_calls import ModelCall
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.wire.formats import format_of_route
from agentlog.wire.loose import NOT_JSON, mapping, string
from agentlog_instrumentors.patches import Args, Kwargs, Patches
from agentlog_instrumentors.sdk import sdk_integration, tap

_current: ContextVar[tap.Exchange | None] = ContextVar("agentlog_litellm_call", default=None)


class _Named(msgspec.Struct):
    model: str | None = None


def post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _Posting(args, kwargs):
        return wrapped(*args, **kwargs)


async def async_post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _Posting(args, kwargs):
        return await wrapped(*args, **kwargs)


def build_request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    built = wrapped(*args, **kwargs)
    if (exchange := _current.get()) is not None:
        with contained("marking a request"):
            if format_of_route(str(built.url)) is not None:
                exchange.mark(built)
    return built


class _Posting:
    @atomic
    def __init__(self, args: Args, kwargs: Kwargs) -> None:
        self._exchange: tap.Exchange | None = None
        if switch.on:
            with contained("recording the start of a model call"):
                given = dict(zip(("url", "data", "json"), args, strict=False)) | kwargs
                if form := format_of_route(str(given.get("url"))):
                    open_replies.end_collected()
                    details = mapping(getattr(given.get("logging_obj"), "model_call_details", None))
                    provider = string(details.get("custom_llm_provider")) or form.name.partition(".")[0]
                    self._exchange = tap.Exchange(ModelCall(form, _model(given), provider))

    @atomic
    def __enter__(self) -> None:
        if self._exchange is not None:
            step = self._exchange.call.model.step
            self._tokens = _current.set(self._exchange), context.attach(step.context)

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._exchange is not None:
            with suppress(ValueError):  # The collector is closing the coroutine, in another context.
                _current.reset(self._tokens[0])
                context.detach(self._tokens[1])
            with contained("recording the end of a model call"):
                self._exchange.end(error)


def _model(given: Kwargs) -> object:
    body = given.get("json") or given.get("data") or given.get("content")
    if isinstance(body, str | bytes):
        with suppress(*NOT_JSON):
            return msgspec.json.decode(body, type=_Named).model
    return mapping(body).get("model")


# This module is loaded only with LiteLLM, so other programs' httpx clients are left alone.
for _patches in (
    Patches("httpx._client", {"BaseClient.build_request": f"{__name__}:build_request"}),
    *sdk_integration.TAPS,
):
    _patches.attach()
