"""Sees the records of `logging` without adding a handler, which would silence the default one."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture import logs
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def call_handlers(wrapped: Callable[..., Any], logger: logging.Logger, args: Args, kwargs: Kwargs) -> Any:
    try:
        return wrapped(*args, **kwargs)
    finally:
        if sys is not None and not sys.is_finalizing():
            with contained("recording a log line"):
                logs.record(args[0] if args else kwargs["record"])


# A handler that passes records on to loguru finds their caller by skipping the frames of `logging`'s file.
call_handlers.__code__ = call_handlers.__code__.replace(co_filename=logging.__file__)
