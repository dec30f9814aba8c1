"""`log`, `log_error` and `log_vars`."""

from __future__ import annotations

import sys

from agentlog.capture import switch


def log(msg: object, **ctx: object) -> None:
    """Record a message as a step.

    Args:
        msg: The message.
        **ctx: Values to record with it, by name.

    Example:
        agentlog.log("chose a route", stage="decision", confidence=0.4)
    """
    if switch.on:
        from agentlog.capture import logs
        from agentlog.faults import contained

        with contained("recording a log line"):
            logs.note("log", *logs.worded(msg, ctx))


def log_error(msg: object, error: object = None, **ctx: object) -> None:
    """Record a failure that the program handled, with the local variables of its frames.

    Args:
        msg: What failed. An exception here is taken as `error`.
        error: The exception. The default is the one being handled, if any.
        **ctx: Values to record with it, by name.

    Example:
        try:
            int("twelve")
        except ValueError as error:
            agentlog.log_error("bad quantity", error, order="A-7")
    """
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
    """Record values as a step, under the names that they have in the calling line.

    Args:
        *values: Values to name after the expressions that you pass.
        **named: Values with a name of your choice.

    Example:
        confidence, options = 0.4, ["refund", "escalate"]
        agentlog.log_vars(confidence, options[0])  # named "confidence" and "options[0]"
    """
    if switch.on:
        from agentlog.capture import logs
        from agentlog.capture.call_sites import argument_names
        from agentlog.faults import contained

        with contained("recording variables"):
            names = argument_names(sys._getframe(1), values)
            logs.note("vars", "", {**dict(zip(names, values, strict=True)), **named})
