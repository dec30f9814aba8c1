"""Joins LiteLLM's retries into one step, and names the provider of what its own HTTP handlers post."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.wire.loose import mapping, string
from agentlog_instrumentors.clients.exchanges import Exchange
from agentlog_instrumentors.clients.outer_retries import Retries
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

# Programs copy and pickle these functions, which a gate allows and a proxy does not.
_as_function = only_if(lambda: True)


@_as_function
def call(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    with Retries():
        return wrapped(*args, **kwargs)


@_as_function
async def async_call(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    with Retries():
        return await wrapped(*args, **kwargs)


def post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(kwargs):
        return wrapped(*args, **kwargs)


async def async_post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(kwargs):
        return await wrapped(*args, **kwargs)


def _exchange(kwargs: Kwargs) -> Exchange:
    details = mapping(getattr(kwargs.get("logging_obj"), "model_call_details", None))
    return Exchange(provider=string(details.get("custom_llm_provider")))
