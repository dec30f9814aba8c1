"""One request on its way out, in the same terms for every HTTP client."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from agentlog.capture.models.interception import Outgoing, Respond, Wait
from agentlog.capture.models.received import Received
from agentlog.wire.conversation import Problem


class Attempt(ABC):
    """For an async client, `send` and `answer` give something to await."""

    method: str
    url: str
    body: bytes | None
    """None where it is a stream, which reading would use up."""
    is_over = False

    @abstractmethod
    def headers(self) -> Iterable[tuple[Any, Any]]:
        """As texts or as bytes."""

    @abstractmethod
    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        """Sends another body, with these headers in place of those of the same names."""

    @abstractmethod
    def send(self) -> Any: ...

    @abstractmethod
    def answer(self, respond: Respond) -> Any:
        """The library's own kind of response, with nothing sent."""

    @abstractmethod
    def error(self, problem: Problem) -> BaseException:
        """What the library raises for a broken connection, given the name of its class."""

    @abstractmethod
    def watch(self, response: Any) -> tuple[int, Received]:
        """The status, and what will hold the body as the program reads it."""

    def content(self) -> bytes | None:
        """The response's whole body, if the library has read and decompressed it by now."""
        return None

    def hold(self, outgoing: Outgoing) -> Wait:
        """For a pause."""
        return hold_without_client(outgoing)

    def named_headers(self) -> dict[str, str]:
        return {text(name).lower(): text(value) for name, value in self.headers()}


def hold_without_client(outgoing: Outgoing) -> Wait:
    from agentlog.capture.models import held_calls

    model = outgoing.call.model
    return Wait(lambda: held_calls.hold(model), lambda: held_calls.async_hold(model))


def text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def as_bytes(body: object) -> bytes | None:
    if type(body) is bytes:
        return body
    if isinstance(body, str):
        return body.encode(errors="replace")
    return b"" if body is None else bytes(body) if isinstance(body, bytes | bytearray | memoryview) else None


def with_headers(old: Iterable[tuple[Any, Any]], new: Mapping[str, str]) -> list[tuple[Any, Any]]:
    return [*(pair for pair in old if text(pair[0]).lower() not in new), *new.items()]


def error_class(name: str, module: Any, base: type[BaseException]) -> Any:
    """The module's or Python's class of that name, if it is a `base`. The name comes from a journal."""
    kind = vars(module).get(name) or vars(builtins).get(name)
    return kind if isinstance(kind, type) and issubclass(kind, base) else None
