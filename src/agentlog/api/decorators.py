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
    """Record each call as a tool step, with its arguments, result and output. Use it bare or with a name."""
    return _decorate(function, "tool", name)


if TYPE_CHECKING:

    @overload
    def trace(function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def trace(function: str | None = None, /, *, name: str | None = None) -> Callable[[F], F]: ...


def trace(function: Any = None, /, *, name: str | None = None) -> Any:
    """Record each call as an agent or stage, with the steps it takes nested under it."""
    return _decorate(function, "span", name)


def _decorate(target: Any, tag: Literal["tool", "span"], name: str | None) -> Any:
    if target is None or isinstance(target, str):
        return lambda function: wrap(function, tag, target or name)
    return wrap(target, tag, name)
