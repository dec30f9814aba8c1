"""Tells concurrent callers apart in a way that holds from one run to the next.

Threads and tasks race, but each is started in a fixed order by another. So "the third `ask` that the main
thread started" names the same caller in a run and in its replay.
"""

from __future__ import annotations

import _thread
import sys
import zlib
from typing import Any
from weakref import WeakKeyDictionary


class Lane:
    __slots__ = ("_started", "id")

    def __init__(self, lane_id: int = 0) -> None:
        self.id = lane_id
        self._started: dict[str, int] = {}

    def next_for(self, work: object) -> Lane:
        """Counted by the function's name, since a replay skips the work that an HTTP client starts."""
        is_named = type(work).__name__ in ("function", "method", "coroutine")
        name = getattr(work, "__qualname__", "") if is_named else type(work).__name__
        count = self._started[name] = self._started.get(name, 0) + 1
        return Lane(zlib.crc32(f"{name} {count}".encode(errors="replace"), self.id))


of_workers: WeakKeyDictionary[Any, Lane] = WeakKeyDictionary()
"""Of threads and asyncio tasks."""
of_pool_tasks: dict[int, Lane] = {}
"""By the id of the thread that runs the task. A context variable would not do: pools swap contexts."""
_first = Lane()


def current() -> Lane:
    if not of_workers and not of_pool_tasks:
        return _first
    task = _running_task()
    return (
        (task and of_workers.get(task))
        or of_pool_tasks.get(_thread.get_ident())
        or of_workers.get(sys.modules["threading"].current_thread(), _first)
    )


def restart() -> None:
    """For a test or a request, which may be replayed without what came before it."""
    if task := _running_task():
        of_workers[task] = Lane()
    elif _thread.get_ident() in of_pool_tasks:
        of_pool_tasks[_thread.get_ident()] = Lane()
    else:
        of_workers[sys.modules["threading"].current_thread()] = Lane()


def _running_task() -> Any:
    asyncio = sys.modules.get("_asyncio")
    loop = asyncio and asyncio._get_running_loop()
    return sys.modules["asyncio"].current_task(loop) if loop else None
