"""Whether the running code is a finalizer that must leave context variables alone.

Python 3.11 collects garbage in the middle of `ContextVar.set`, and crashes if a finalizer then sets another.
"""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_collecting_in: int | None = None


def is_running() -> bool:
    return _collecting_in is not None and _collecting_in == threading.get_ident()


@contextmanager
def set_if_safe(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = None if is_running() else variable.set(value)
    try:
        yield
    finally:
        if token is not None:
            variable.reset(token)


def _on_collection(phase: str, _: object, ident: Callable[[], int] = threading.get_ident) -> None:
    # Bound early, since collections go on while the interpreter clears its modules.
    global _collecting_in
    _collecting_in = ident() if phase == "start" else None


if sys.version_info < (3, 12):
    gc.callbacks.append(_on_collection)
