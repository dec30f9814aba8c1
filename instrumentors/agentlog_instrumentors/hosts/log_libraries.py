"""Warnings and errors of loguru, structlog and Logbook, which need not pass through `logging`.

Each library finds the line that logged by looking up the stack, so no wrapper may stand in its way.
"""

from __future__ import annotations

import contextlib
import logging
import sys
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

from agentlog.capture import logs
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs

LOGBOOK_WARNING = 13
# structlog's names for the levels from a warning up.
_STRUCTLOG_LEVELS = {
    "warn": "WARNING", "warning": "WARNING", "err": "ERROR", "error": "ERROR", "exception": "ERROR",
    "failure": "ERROR", "critical": "CRITICAL", "fatal": "CRITICAL",
}  # fmt: skip

_latest = threading.local()


def loguru_emit(wrapped: Callable[..., Any], handler: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a log line"):
        entry = args[0]
        # Every handler is given the same entry.
        if entry["level"].no >= logging.WARNING and getattr(_latest, "time", None) is not entry["time"]:
            _latest.time = entry["time"]
            error = entry["exception"] and entry["exception"].value
            level, name = entry["level"].name, entry["name"] or "loguru"
            logs.record_other("loguru", level, name, entry["message"], entry["extra"], error)
    return wrapped(*args, **kwargs)


def logbook_process(wrapped: Callable[..., Any], logger: object, args: Args, kwargs: Kwargs) -> Any:
    result = wrapped(*args, **kwargs)
    with contained("recording a log line"):
        if (entry := args[0]).level >= LOGBOOK_WARNING:
            message = entry.msg
            with contextlib.suppress(Exception):  # Its handler reports a bad format.
                message = entry.message
            error = entry.exc_info[1] if entry.exc_info else None
            logs.record_other(
                "logbook", entry.level_name, entry.channel or "logbook", message, entry.extra, error
            )
    return result


def _record_structlog(logger: Any, args: Args, rendered: tuple[Args, Kwargs]) -> None:
    with contained("recording a log line"):
        method, event, given = args
        if level := _STRUCTLOG_LEVELS.get(method):
            # Only fields that came out of the processors, since one of those may be there to hide some.
            positional, named = rendered
            values = logs.structure_of(positional[0] if positional else named.get("extra", named)) or {}
            message = logs.take_message(values) or named.get("msg") or event or ""
            error = _exception_in(given.get("exc_info", method == "exception"))
            name = logger._logger.name if isinstance(logger._logger, logging.Logger) else "structlog"
            values.pop("exc_info", None)
            logs.record_other("structlog", level, name, message, values, error)


def _exception_in(exc_info: object) -> object:
    if isinstance(exc_info, tuple):
        return exc_info[1]
    return exc_info if isinstance(exc_info, BaseException) else sys.exception() if exc_info else None


def _process_event(
    wrapped: Callable[..., Any], logger: object, args: Args, kwargs: Kwargs, record: Callable[..., None]
) -> Any:
    rendered = wrapped(*args, **kwargs)
    record(logger, args, rendered)
    return rendered


# structlog skips the frames whose module's name begins with its own.
structlog_process = FunctionType(
    _process_event.__code__, {"__name__": "structlog.agentlog"}, argdefs=(_record_structlog,)
)
