"""Records what pytest reports as failed."""

from __future__ import annotations

import pytest

from agentlog.capture import outcomes, steps
from agentlog.capture.crashes import assertions, error_steps, failure_capture, frames
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.texts import kept_message
from agentlog.faults import contained
from agentlog.journal.suites import FAILED_IN
from agentlog_instrumentors.pytest_plugin import operands

# pytest words these itself, and the exception says nothing.
_WORDED_BY_PYTEST = ("FixtureLookupError", "DocTestFailure", "MultipleDoctestFailures", "UnexpectedException")
_WRAPPERS = ("CollectError", "ConftestImportFailure")


def record(
    report: pytest.TestReport | pytest.CollectReport,
    error: BaseException | None,
    test: OpenSession,
    comparison: operands.Comparison | None,
) -> None:
    how = FAILED_IN.get(report.when or "", FAILED_IN["call"])
    if error is None or frames.type_name(error) in _WORDED_BY_PYTEST:
        record_wording(frames.type_name(error) if error else "Failed", _wording(report), how)
        return
    error = _unwrapped(error)
    # Each test gets its own values, also where a wider fixture raises one exception in many.
    captured = failure_capture.captured(error, span_started=test.info.started, is_fatal=True)
    if isinstance(error, AssertionError) and not captured.is_journalled:
        operands.add(captured, error, comparison)
    error_steps.record(captured, how, None)


def record_broken_conftest(error: Exception) -> None:
    with contained("recording a broken conftest.py"):
        error_steps.report(_unwrapped(error), FAILED_IN["collect"])


def _unwrapped(error: BaseException) -> BaseException:
    return (error.__cause__ or error) if frames.type_name(error) in _WRAPPERS else error


def _wording(report: pytest.TestReport | pytest.CollectReport) -> str:
    return assertions.uncoloured(getattr(report.longrepr, "errorstring", None) or report.longreprtext)


def record_wording(kind: str, message: str, how: str) -> None:
    step = steps.begin_instant(steps.NewStep("error", kind))
    end = step.ending("error")
    end.fields = {"how": how}
    step.report(end, kind, kept_message(message))
    step.finish(end, outcomes.of_failure(how))
    recorder.state.announce("failed")
