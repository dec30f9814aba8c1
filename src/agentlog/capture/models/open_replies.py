"""Replies that the program is still reading. Each one's step is ended once, at a moment when that is safe."""

from __future__ import annotations

import atexit
import functools
import gc
import os
import threading
from collections import deque
from collections.abc import Callable

from agentlog.capture import launch
from agentlog.faults import contained

Finish = Callable[[], None]

_open: dict[Finish, bool] = {}
_collected: deque[Finish] = deque()
_collecting_in: int | None = None


def begin(finish: Finish) -> None:
    _watch()
    _open[finish] = True


def end(finish: Finish) -> None:
    # The collector can interrupt any code, an exporter that holds its lock included.
    if _collecting_in == threading.get_ident():
        _collected.append(finish)
    elif _open.pop(finish, False):
        finish()


def end_collected() -> None:
    while _collected and _collecting_in != threading.get_ident():
        with contained("recording the end of a dropped stream"):
            try:
                finish = _collected.popleft()
            except IndexError:
                return  # Another thread took it.
            end(finish)


def end_all() -> None:
    for finish in list(_open):
        with contained("recording the end of an open stream"):
            end(finish)


@functools.cache
def _watch() -> None:
    gc.callbacks.append(_note_collection)
    # Registered late, so that it runs before the program's own tracer provider shuts down.
    atexit.register(end_all)
    launch.before_close.insert(0, end_all)
    os.register_at_fork(after_in_child=_open.clear)


def _note_collection(phase: str, _: object, get_ident: Callable[[], int] = threading.get_ident) -> None:
    global _collecting_in
    _collecting_in = get_ident() if phase == "start" else None
