"""Whether the running code is a finalizer, which the collector may run in the middle of anything."""

from __future__ import annotations

import _thread
import functools
import gc
import sys
from collections import OrderedDict
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from agentlog.interrupts import atomic

T = TypeVar("T")

_COLLECTS_ANYWHERE = sys.version_info < (3, 12)

_phases: OrderedDict[str, object] = OrderedDict(start=None, stop=None)
"""The collector's latest phase is last. Each has the report that came with it."""
_monkey = sys.modules.get("gevent.monkey")
_of_thread: Any = (_monkey.get_original("_thread", "_local") if _monkey else _thread._local)()
"""The reports of this thread's latest collection."""


@functools.cache
def watch() -> None:
    # Only C functions: a signal handler can run inside Python code, and the collector drops what it raises.
    callbacks: list[Any] = [_phases.__setitem__, _phases.move_to_end, functools.partial(setattr, _of_thread)]
    gc.callbacks.extend(callbacks)


def is_running() -> bool:
    """False until `watch` is called."""
    return getattr(_of_thread, "start", False) is _phases["start"] and list(_phases)[-1] == "start"


def may_interrupt_c() -> bool:
    """Python 3.11 collects garbage inside its own C code. It crashes if a finalizer that runs in the middle
    of `ContextVar.set` sets another.
    """
    return _COLLECTS_ANYWHERE and is_running()


class set_if_safe(Generic[T]):
    def __init__(self, variable: ContextVar[T], value: T) -> None:
        self._variable, self._value = variable, value

    @atomic
    def __enter__(self) -> None:
        self._token = None if may_interrupt_c() else self._variable.set(self._value)

    @atomic
    def __exit__(self, *_: object) -> None:
        if self._token is not None:
            self._variable.reset(self._token)


if _COLLECTS_ANYWHERE:
    watch()
