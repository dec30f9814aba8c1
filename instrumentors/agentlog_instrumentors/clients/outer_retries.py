"""The retries of a library that calls an SDK anew for each. A failed call waits here for its next try."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any, NamedTuple

from agentlog.capture.models.model_calls import ModelCall
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import time_ns

_current: ContextVar[Retries | None] = ContextVar("agentlog_retries", default=None)


class _Failed(NamedTuple):
    key: object
    call: ModelCall
    error: Exception
    content: bytes | None


class Retries:
    """Enter it around the library's call. Of several that are nested, the outermost counts."""

    _token: Any = None

    def __init__(self) -> None:
        self.failed: list[_Failed] = []

    @atomic
    def __enter__(self) -> None:
        if _open() is None:
            self._token = _current.set(self)

    @atomic
    def __exit__(self, *_: object) -> None:
        token, self._token = self._token, None
        if token is not None:
            with contained("recording the end of a model call"):
                self.resume(None)
            try:
                _current.reset(token)
            except ValueError:
                return  # The collector is closing the coroutine, in a context that was never ours.

    def resume(self, key: object) -> ModelCall | None:
        """The failed call with this key. Any other is over, since the library has moved on."""
        while True:
            try:
                failed = self.failed.pop()
            except IndexError:
                return None
            if failed.key == key:
                failed.call.model.step.ended_at = None
                return failed.call
            failed.call.returned(failed.error, failed.content)


def _open() -> Retries | None:
    retries = _current.get()
    return retries if retries is not None and retries._token is not None else None


def hold(key: object, call: ModelCall, error: BaseException | None, content: bytes | None) -> bool:
    """Says whether the call's step stays open. `key` is what a retry has in common with it."""
    if not isinstance(error, Exception) or (retries := _open()) is None:
        return False
    call.model.step.ended_at = time_ns()
    retries.failed.append(_Failed(key, call, error, content))
    return True


def resume(key: object) -> ModelCall | None:
    return retries.resume(key) if (retries := _open()) else None
