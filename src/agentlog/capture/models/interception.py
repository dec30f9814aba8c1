"""Where replay, fork and pause step in: before a model request leaves.

While the lists are empty, each costs the program one check. An interceptor runs outside `contained`,
so what it raises reaches the program.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from agentlog.capture.models.model_calls import ModelCall


class Outgoing(Struct):
    """One attempt at a model call. Its step and request are in the journal already."""

    call: ModelCall
    """The same object for each retry; `call.model.step` is the step, and `call.model.form` the format."""
    url: str
    body: bytes
    """Not redacted."""
    request: Any
    client: Any
    """The request and client of httpx or httpx2, which hold the credentials."""
    is_async: bool
    sdk: Any = None
    """The SDK's client, if one made the request."""


class Replace(Struct, frozen=True):
    """Send this body instead. Later interceptors and the journal see it."""

    body: bytes


class Respond(Struct, frozen=True):
    """Send nothing, and answer with this. Later interceptors are not asked."""

    status: int = 200
    headers: Mapping[str, str] = {}
    chunks: Sequence[bytes] = ()
    then: Callable[[Any], BaseException] | None = None
    """Given the HTTP library's module, makes what is raised after the last chunk."""
    stall: Wait | None = None
    """Holds a program that reads on after the last chunk. Its verdict is ignored."""


class Wait(Struct, frozen=True):
    """Hold the request. One of the two is called, to suit the client, and gives the verdict."""

    blocking: Callable[[], Replace | Respond | None]
    awaiting: Callable[[], Awaitable[Replace | Respond | None]]


Verdict = Replace | Respond | Wait | None
"""None lets the request pass."""

model_calls: list[Callable[[Outgoing], Verdict]] = []
"""Asked in order."""

other_requests: list[Callable[[Any, bool], None]] = []
"""Shown each httpx request that is not a recorded model call, and whether an SDK made it. May raise."""
