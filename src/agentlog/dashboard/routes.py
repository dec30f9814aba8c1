"""A route is a function: its signature says what it takes, and its docstring describes it."""

from __future__ import annotations

import re
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct

Offset = Annotated[int, Meta(ge=0, le=10**12, description="How many rows to skip.")]
Limit = Annotated[int, Meta(ge=1, le=100_000, description="The most rows to return.")]

F = TypeVar("F", bound=Callable[..., Any])


class Input(Struct, forbid_unknown_fields=True, kw_only=True):
    """A query or a body."""


class PageQuery(Input):
    offset: Offset = 0
    limit: Limit = 100


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Any]
    """Takes the cache, then by name the path's parts, `query` and `body`."""
    query: type[Input] | None
    body: type[Input] | None
    gives: Any

    @property
    def parts(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


class Routes(list[Route]):
    def add(self, method: str, path: str) -> Callable[[F], F]:
        def note(handler: F) -> F:
            hints = typing.get_type_hints(handler)
            self.append(Route(method, path, handler, hints.get("query"), hints.get("body"), hints["return"]))
            return handler

        return note
