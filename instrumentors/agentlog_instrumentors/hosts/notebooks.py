"""A cell that raises in IPython or Jupyter is a crash, though the process goes on."""

from __future__ import annotations

import re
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


class _Cell(NamedTuple):
    id: str | None
    source: str

    def does_the_work_of(self, old: _Cell) -> bool:
        """It is that cell and still makes its calls. A terminal has no ids, so there it needs its lines."""
        magic = self.source.partition("\n")[0] if self.source.startswith("%%") else ""
        if self.id != old.id or not old.source.startswith(magic):  # `%%writefile` runs none of it.
            return False
        parts = _calls_in if self.id else str.splitlines
        return set(parts(old.source)) <= set(parts(self.source))


_shown: set[int] = set()
"""The ids of the running cell's exceptions that have been reported."""
_running: list[list[str]] = []
"""The failures of each cell that is running. A magic such as `%%capture` runs one within another."""
_standing: deque[tuple[str, _Cell]] = deque(maxlen=_MOST_FAILURES)


def show_traceback(wrapped: Callable[..., Any], shell: object, args: Args, kwargs: Kwargs) -> Any:
    """Also for `%run` and `ipython app.py`, whose failures end no cell."""
    if (error := sys.exception()) is not None:
        _shown.add(id(error))
        _report(error)
    return wrapped(*args, **kwargs)


def trigger(wrapped: Callable[..., Any], events: object, args: Args, kwargs: Kwargs) -> Any:
    """For syntax errors, and where an extension shows tracebacks in IPython's place."""
    if args[:1] == ("pre_run_cell",):
        _running.append([])
    elif args[:1] == ("post_run_cell",):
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
            for failures in _running[:1]:
                failures.append(failure_capture.captured(error, span_started=0).failure.id)


def _settle(result: Any) -> None:
    """A cell that runs to its end puts its earlier failures right."""
    failures = _running.pop() if _running else []
    if _running or result is None:
        return
    cell = _Cell(getattr(result.info, "cell_id", None), result.info.raw_cell.strip())
    for failure, old in list(_standing) if result.success and cell.source and not failures else ():
        if cell.does_the_work_of(old):
            _standing.remove((failure, old))
            lifecycle.record_fact(MENDED, failure)
    _standing.extend((failure, cell) for failure in failures)


def _calls_in(source: str) -> list[str]:
    return re.findall(r"(\w+)\(", re.sub(r"(?m)^\s*#.*", "", source))
