"""Replies that the program is still reading. Each one's step is ended once, at a moment when that is safe."""

from __future__ import annotations

import atexit
import functools
from collections import deque
from collections.abc import Callable

from agentlog.capture import finalizers, launch
from agentlog.faults import contained
from agentlog.originals import os

Finish = Callable[[], None]

_open: dict[Finish, bool] = {}
_collected: deque[Finish] = deque()


def begin(finish: Finish) -> None:
    _watch()
    _open[finish] = True


def end(finish: Finish) -> None:
    # The collector can interrupt any code, an exporter that holds its lock included.
    if finalizers.is_running():
        _collected.append(finish)
    elif _open.pop(finish, False):
        finish()


def end_collected() -> None:
    while _collected and not finalizers.is_running():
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
    finalizers.watch()
    # Registered late, so that it runs before the program's own tracer provider shuts down.
    atexit.register(end_all)
    launch.before_close.insert(0, end_all)
    os.register_at_fork(after_in_child=_open.clear)
