"""Replies that the program is still reading. Each one's step is ended once, at a moment when that is safe."""

from __future__ import annotations

import atexit
import functools
from collections.abc import Callable

from agentlog.capture import finalizers
from agentlog.capture.state import recorder
from agentlog.faults import contained

Finish = Callable[[], None]


def begin(finish: Finish) -> None:
    _watch()
    recorder.state.open_replies[finish] = True


def end(finish: Finish) -> None:
    # The collector can interrupt any code, an exporter that holds its lock included.
    if finalizers.is_running():
        recorder.state.collected_replies.append(finish)
    elif recorder.state.open_replies.pop(finish, False):
        finish()


def end_collected() -> None:
    while recorder.state.collected_replies and not finalizers.is_running():
        with contained("recording the end of a dropped stream"):
            try:
                finish = recorder.state.collected_replies.popleft()
            except IndexError:
                return  # Another thread took it.
            end(finish)


def end_all() -> None:
    for finish in list(recorder.state.open_replies):
        with contained("recording the end of an open stream"):
            end(finish)


@functools.cache
def _watch() -> None:
    finalizers.watch()
    # Registered late, so that it runs before the program's own tracer provider shuts down.
    atexit.register(end_all)
    recorder.state.before_close.insert(0, end_all)
