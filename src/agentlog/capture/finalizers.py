"""Whether the running code is a finalizer, which the collector may run in the middle of anything."""

from __future__ import annotations

import functools
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_COLLECTS_ANYWHERE = sys.version_info < (3, 12)
_collecting_in: int | None = None


@functools.cache
def watch() -> None:
    gc.callbacks.append(_on_collection)


def is_running() -> bool:
    """False until `watch` is called."""
    return _collecting_in is not None and _collecting_in == threading.get_ident()


def may_interrupt_c() -> bool:
    """Python 3.11 collects garbage inside its own C code. It crashes if a finalizer that runs in the middle
    of `ContextVar.set` sets another.
    """
    return _COLLECTS_ANYWHERE and is_running()


@contextmanager
def set_if_safe(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = None if may_interrupt_c() else variable.set(value)
    try:
        yield
    finally:
        if token is not None:
            variable.reset(token)


def _on_collection(phase: str, _: object, ident: Callable[[], int] = threading.get_ident) -> None:
    # Bound early, since collections go on while the interpreter clears its modules.
    global _collecting_in
    _collecting_in = ident() if phase == "start" else None


if _COLLECTS_ANYWHERE:
    watch()
