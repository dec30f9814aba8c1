"""Makes a step current between two callbacks.

A framework may report an end from another task than the start, where `context.detach` cannot work, and may
yield to the program in between. So a scope is never detached: it reads as the context around it whenever
it does not apply.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from opentelemetry import context
from opentelemetry.context import Context


class Scope(Context):
    """Current from the moment it is made, until `close`, wherever `applies` says so."""

    def __init__(self, inner: Context, applies: Callable[[], bool] | None = None) -> None:
        outer = context.get_current()
        while isinstance(outer, Scope) and outer._inner is None:
            outer = outer._outer
        super().__init__(outer)
        self._outer: Context = outer
        self._inner: Context | None = inner
        self._applies = applies
        context.attach(self)

    def close(self) -> None:
        self._inner = self._applies = None
        if context.get_current() is self:
            context.attach(self._outer)

    def get(self, key: str, default: Any = None, /) -> Any:
        return resolved(self).get(key, default)

    def __getitem__(self, key: str) -> object:
        return resolved(self)[key]

    def copy(self) -> dict[str, object]:
        return resolved(self).copy()


def resolved(given: Context) -> Context:
    """The plain context that `given` stands for, here and now."""
    while isinstance(given, Scope):
        inner, applies = given._inner, given._applies
        given = inner if inner is not None and (applies is None or applies()) else given._outer
    return given
