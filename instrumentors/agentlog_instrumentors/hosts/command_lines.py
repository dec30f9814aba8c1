"""click turns `ctx.exit(1)` into `sys.exit(1)` only once the program's `except` block is over."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture.crashes import exits
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs

__tracebackhide__ = True


def make_exit(wrapped: Callable[..., Any], exit: Any, args: Args, kwargs: Kwargs) -> Any:
    wrapped(*args, **kwargs)
    with contained("recording a command's exit"):
        exits.note_click_exit(sys.exception() if exit.exit_code else None)
