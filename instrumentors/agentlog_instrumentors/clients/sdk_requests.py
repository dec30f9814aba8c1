"""Opens a step for each request of the openai or anthropic SDK to a model, before the SDK builds it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from agentlog.capture import switch
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.wire import routes
from agentlog_instrumentors.clients.exchanges import Exchange
from agentlog_instrumentors.clients.provider_names import provider_of_sdk
from agentlog_instrumentors.patches import Args, Kwargs


def request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(client, args, kwargs):
        return wrapped(*args, **kwargs)


async def async_request(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
    with _exchange(client, args, kwargs):
        return await wrapped(*args, **kwargs)


@atomic
def _exchange(client: Any, args: Args, kwargs: Kwargs) -> Exchange:
    """For any request, since a hook may make one of another kind in the middle of a model call."""
    exchange = Exchange(client)
    if switch.on:
        with contained("recording the start of a model call"):
            options = args[1] if len(args) > 1 else kwargs["options"]
            if options.method.lower() == "post" and (found := routes.find(str(options.url))):
                exchange.begin(found.form, _model(options), provider_of_sdk(client))
    return exchange


def _model(options: Any) -> object:
    """From the SDK's options, since the bodies sent to Bedrock and Vertex name no model."""
    for body in (options.extra_json, options.json_data):
        if body is not None and (type(body) is dict or isinstance(body, Mapping)) and "model" in body:
            return body["model"]
    return None
