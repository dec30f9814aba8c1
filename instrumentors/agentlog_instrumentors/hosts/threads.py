"""A new thread's steps belong where it was started."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import Any

from agentlog.capture import lanes, steps
from agentlog.capture.crashes import hooks
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def start(wrapped: Callable[..., Any], thread: threading.Thread, args: Args, kwargs: Kwargs) -> Any:
    with contained("following a thread"):
        lanes.of_workers[thread] = lanes.current().next_for(vars(thread).get("_target") or thread)
        place = steps.capture_position()
        if place.step is not None or place.session is not None:
            recorder.state.thread_positions[thread] = place
        # `threading.excepthook` is not enough: programs replace it, and do not call the one before.
        if invoke := vars(thread).get("_invoke_excepthook"):
            vars(thread)["_invoke_excepthook"] = _reporting_first(invoke)
    return wrapped(*args, **kwargs)


def _reporting_first(invoke: Callable[[threading.Thread], None]) -> Callable[[threading.Thread], None]:
    def invoke_excepthook(thread: threading.Thread) -> None:
        try:
            if not hooks.is_thread_hook_ours():
                hooks.report_thread_failure(sys.exception())
        finally:
            invoke(thread)

    return invoke_excepthook
