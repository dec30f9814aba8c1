"""The arguments and result of a tool whose library makes a span for it, but leaves them off that span."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

from agentlog.capture.tools.calls import NO_RESULT
from agentlog.faults import contained
from agentlog.interrupts import atomic

_current: ContextVar[ToolReport | None] = ContextVar("agentlog_tool_report", default=None)


class ToolReport:
    """Enter it around the code that makes the span. What it is told goes to the journal, not to the span."""

    def __init__(self, arguments: object) -> None:
        self.arguments = arguments
        self.result: object = NO_RESULT
        self.error: BaseException | None = None
        self.complaint: str | None = None
        """What a result that reports a failure says."""
        self.is_taken = False
        self.on_exit: Callable[[], None] | None = None

    @atomic
    def __enter__(self) -> ToolReport:
        self._token = _current.set(self)
        return self

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with suppress(ValueError):  # The collector is closing the coroutine, in another context.
            _current.reset(self._token)
        self.is_taken, self.error = True, self.error or error
        if self.on_exit is not None:
            with contained("recording the end of a tool"):
                self.on_exit()
        # Tasks that the tool started still hold this object in their contexts.
        self.arguments = self.result = self.error = self.on_exit = None


def current() -> ToolReport | None:
    return _current.get()


def take() -> ToolReport | None:
    """For the first tool span that starts inside a report."""
    report = _current.get()
    if report is None or report.is_taken:
        return None
    report.is_taken = True
    return report
