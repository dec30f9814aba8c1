"""Records each request of an MCP client with its answer, so that a replay needs no server."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from agentlog import settings
from agentlog.capture import sessions, steps, switch
from agentlog.capture.tools import commands, raised
from agentlog.faults import contained
from agentlog.journal.records import Exchange
from agentlog.originals import time_ns
from agentlog.values import capture, capture_all, redact_text, result_name, settled
from agentlog.wire.loose import mapping, string
from agentlog_instrumentors.patches import Args, Kwargs

CALL = "tools/call"
GREETINGS = ("initialize", "server/discover")
"""Their parameters name the client's release, and say nothing of what the program wants."""

Send = Callable[[], Awaitable[Any]]
interceptors: list[Callable[[Exchange, Send], Send]] = []
"""Where replay steps in. Each returns what to await instead, which may give the result as plain data."""


async def send_request(wrapped: Callable[..., Any], session: Any, args: Args, kwargs: Kwargs) -> Any:
    request = None
    with contained("recording an MCP request"):
        # Before version 2, a server's session has the same method.
        if any(kind.__name__ == "ClientSession" for kind in type(session).__mro__):
            request = _as_data(args[0] if args else kwargs["request"])
    if request is None:
        return await wrapped(*args, **kwargs)
    result = await _exchange(request, lambda: wrapped(*args, **kwargs))
    if type(result) is not dict or not interceptors:
        return result
    kind = args[1] if len(args) > 1 else kwargs["result_type"]
    return kind.model_validate(result) if hasattr(kind, "model_validate") else kind.validate_python(result)


async def send_discover(wrapped: Callable[..., Any], session: Any, args: Args, kwargs: Kwargs) -> Any:
    return await _exchange({"method": "server/discover"}, lambda: wrapped(*args, **kwargs))


async def start_server(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    token = commands.is_server.set(True)
    try:
        return await wrapped(*args, **kwargs)
    finally:
        commands.is_server.reset(token)


async def _exchange(request: dict[str, Any], send: Send) -> Any:
    exchange = None
    if switch.on and not settings.current().shapes_only:
        with contained("recording an MCP request"):
            exchange = _begin(request)
    if exchange is None:
        return await send()
    session = sessions.current()
    try:
        for interceptor in interceptors:
            send = interceptor(exchange, send)
        result = await send()
    except Exception as error:
        with contained("recording an MCP error"):
            failure = error
            exchange.status, exchange.raised = "error", settled(lambda: raised.snapshot(failure))
        raise
    else:
        with contained("recording an MCP result"):
            name = result_name(exchange.name)
            exchange.status, exchange.result = "ok", settled(lambda: capture(_as_data(result), name))
        return result
    finally:
        with contained("recording an MCP request"):
            exchange.ended = time_ns()
            session.write(exchange)


def _begin(request: dict[str, Any]) -> Exchange:
    method, parameters = string(request.get("method")), mapping(request.get("params"))
    named = {} if method in GREETINGS else {key: each for key, each in parameters.items() if key != "_meta"}
    name = string(named.pop("name", "")) if method == CALL else method
    named |= mapping(named.pop("arguments", None))
    return Exchange(
        at=time_ns(),
        span=steps.current_span_id(),
        method=method,
        name=redact_text(name),
        args=capture_all(named.items()),
    )


def _as_data(message: Any) -> Any:
    dump = getattr(message, "model_dump", None)
    return dump(by_alias=True, mode="json", exclude_none=True) if dump else message
