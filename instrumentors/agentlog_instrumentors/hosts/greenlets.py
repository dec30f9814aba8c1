"""The failure of a greenlet, which gevent only prints."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.capture.crashes import error_steps
from agentlog_instrumentors.patches import Args, Kwargs


def handle_error(wrapped: Callable[..., Any], hub: object, args: Args, kwargs: Kwargs) -> Any:
    # gevent raises an exit or Ctrl-C again, in the main greenlet.
    if len(args) > 2 and isinstance(args[2], Exception):
        error_steps.report(args[2], "in a task")
    return wrapped(*args, **kwargs)
