"""A cell that raises in IPython or Jupyter is a crash, though the process goes on."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture.crashes import error_steps
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs

# A mistyped magic, and leaving the debugger.
_NOT_THE_PROGRAMS = ("UsageError", "BdbQuit")

_shown: set[int] = set()
"""The ids of the running cell's exceptions that have been reported."""


def show_traceback(wrapped: Callable[..., Any], shell: object, args: Args, kwargs: Kwargs) -> Any:
    """Also for `%run` and `ipython app.py`, whose failures end no cell."""
    if (error := sys.exception()) is not None:
        _shown.add(id(error))
        _report(error)
    return wrapped(*args, **kwargs)


def trigger(wrapped: Callable[..., Any], events: object, args: Args, kwargs: Kwargs) -> Any:
    """For syntax errors, and where an extension shows tracebacks in IPython's place."""
    if args[:1] == ("post_run_cell",):
        with contained("recording a cell's failure"):
            for name in ("error_before_exec", "error_in_exec"):
                error = getattr(args[-1], name, None)
                if error is not None and id(error) not in _shown:
                    _report(error)
            _shown.clear()
    return wrapped(*args, **kwargs)


def _report(error: BaseException) -> None:
    if type(error).__name__ not in _NOT_THE_PROGRAMS:
        error_steps.report(error, error_steps.UNCAUGHT)
