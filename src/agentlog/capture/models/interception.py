"""Where replay, fork and pause step in: before a model request leaves.

While the lists are empty, each costs the program one check. An interceptor runs outside `contained`,
so what it raises reaches the program.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from agentlog.capture.models.model_calls import ModelCall
from agentlog.wire.conversation import Problem


class Outgoing(Struct):
    """One attempt at a model call. Its step and request are in the journal already."""

    call: ModelCall
    """The same object for each retry; `call.model.step` is the step, and `call.model.form` the format."""
    url: str
    body: bytes
    """Not redacted."""
    sdk: Any = None
    """The client of openai or anthropic, if one made the request."""


class OtherRequest(Struct, frozen=True):
    """A request of a hooked client that is not a recorded model call. Nothing in it is redacted."""

    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes
    is_for_model: bool
    """It looks like a model call, or a model's SDK made it."""


class Replace(Struct, frozen=True):
    """Send this body instead. Later interceptors and the journal see it."""

    body: bytes


class Respond(Struct, frozen=True):
    """Send nothing, and answer with this. Later interceptors are not asked."""

    status: int = 200
    """0 if the failure comes in place of a response."""
    headers: Mapping[str, str] = {}
    chunks: Sequence[bytes] = ()
    failure: Problem | None = None
    """How the connection breaks after the last chunk: the library's exception, by its name."""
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

other_requests: list[Callable[[OtherRequest], None]] = []
"""Shown each such request before it connects. May raise."""

is_offline = False
"""No model call will be sent, so a connection that is opened ahead of one need lead nowhere."""
