"""Names the provider of what LiteLLM's own HTTP handlers post, and gives the step LiteLLM's exception."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.wire.loose import mapping, string
from agentlog_instrumentors.clients.exchanges import Exchange
from agentlog_instrumentors.patches import Args, Kwargs


def post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(kwargs):
        return wrapped(*args, **kwargs)


async def async_post(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(kwargs):
        return await wrapped(*args, **kwargs)


def _exchange(kwargs: Kwargs) -> Exchange:
    details = mapping(getattr(kwargs.get("logging_obj"), "model_call_details", None))
    return Exchange(provider=string(details.get("custom_llm_provider")))
