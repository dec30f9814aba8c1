"""`@tool` and `@trace`."""

from __future__ import annotations

from agentlog.capture.tools.wrappers import wrap

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest, while agentlog is off.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal, TypeVar, overload

    F = TypeVar("F", bound=Callable[..., Any])


if TYPE_CHECKING:

    @overload
    def tool(function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def tool(function: str | None = None, /, *, name: str | None = None) -> Callable[[F], F]: ...


def tool(function: Any = None, /, *, name: str | None = None) -> Any:
    """Record each call of a function as a tool step, with its arguments, result and printed output.

    It works on functions, methods, coroutines and both kinds of generator. A replay answers the call from
    the recording instead of running the function.

    Args:
        function: The function to wrap. A string here is taken as `name`.
        name: The step's name. The default is the function's name.

    Example:
        @agentlog.tool
        def lookup(customer_id: str) -> dict[str, str]:
            return {"id": customer_id}

        lookup("C-1002")
    """
    return _decorate(function, "tool", name)


if TYPE_CHECKING:

    @overload
    def trace(function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def trace(function: str | None = None, /, *, name: str | None = None) -> Callable[[F], F]: ...


def trace(function: Any = None, /, *, name: str | None = None) -> Any:
    """Record each call of a function as an agent or a stage, with the steps that it takes nested under it.

    Unlike a `tool`, the function still runs in a replay.

    Args:
        function: The function to wrap. A string here is taken as `name`.
        name: The step's name. The default is the function's name.

    Example:
        @agentlog.trace("support")
        def answer(question: str) -> None:
            agentlog.log("received", question=question)

        answer("Who asked for a refund?")
    """
    return _decorate(function, "span", name)


def _decorate(target: Any, tag: Literal["tool", "span"], name: str | None) -> Any:
    if target is None or isinstance(target, str):
        return lambda function: wrap(function, tag, target or name)
    return wrap(target, tag, name)
