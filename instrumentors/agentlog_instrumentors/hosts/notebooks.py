"""A cell that raises in IPython or Jupyter is a crash, though the process goes on."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from agentlog.capture import lifecycle
from agentlog.capture.crashes import error_steps, failure_capture
from agentlog.faults import contained
from agentlog.journal.results import MENDED
from agentlog_instrumentors.patches import Args, Kwargs

# A mistyped magic, and leaving the debugger.
_NOT_THE_PROGRAMS = ("UsageError", "BdbQuit")

_MOST_FAILURES = 100


class _Failure(NamedTuple):
    id: str
    cell: str | None
    lines: set[str]


_shown: set[int] = set()
"""The ids of the running cell's exceptions that have been reported."""
_raised: list[str] = []
"""The running cell's failures."""
_failed: deque[_Failure] = deque(maxlen=_MOST_FAILURES)
"""Those of earlier cells that stand."""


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
            _settle(args[-1])
    return wrapped(*args, **kwargs)


def _report(error: BaseException) -> None:
    if type(error).__name__ not in _NOT_THE_PROGRAMS and error_steps.report(error, error_steps.UNCAUGHT):
        with contained("recording a cell's failure"):
            _raised.append(failure_capture.captured(error, span_started=0).failure.id)


def _settle(result: Any) -> None:
    """A cell that runs to its end puts right its own failures, and those of a cell whose lines it has."""
    cell, lines = getattr(result.info, "cell_id", None), set(result.info.raw_cell.strip().splitlines())
    _failed.extend(_Failure(one, cell, lines) for one in _raised)
    for old in list(_failed) if result.success and not _raised else ():
        if (cell and cell == old.cell) or old.lines <= lines:
            _failed.remove(old)
            lifecycle.record_fact(MENDED, old.id)
    _raised.clear()
