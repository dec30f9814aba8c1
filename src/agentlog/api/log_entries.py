"""`log`, `log_error` and `log_vars`."""

from __future__ import annotations

import sys

from agentlog.capture import switch


def log(msg: object, **ctx: object) -> None:
    """Record a line, with any fields."""
    if switch.on:
        from agentlog.capture import logs
        from agentlog.faults import contained

        with contained("recording a log line"):
            logs.note("log", *logs.worded(msg, ctx))


def log_error(msg: object, error: object = None, **ctx: object) -> None:
    """Record a failure that the program handled, with its locals. By default, the one being handled."""
    if switch.on:
        from agentlog.capture import logs
        from agentlog.faults import contained

        with contained("recording a logged error"):
            if error is None and isinstance(msg, BaseException):
                msg, error = "", msg
            message, values = logs.worded(msg, ctx)
            error = sys.exception() if error is None else error
            if isinstance(error, BaseException):
                logs.note_error(message, error, values)
            else:
                logs.note_problem(message, values if error is None else {"error": error, **values})


def log_vars(*values: object, **named: object) -> None:
    """Record values under the names that they have in the calling line."""
    if switch.on:
        from agentlog.capture import logs
        from agentlog.capture.call_sites import argument_names
        from agentlog.faults import contained

        with contained("recording variables"):
            names = argument_names(sys._getframe(1), values)
            logs.note("vars", "", {**dict(zip(names, values, strict=True)), **named})
