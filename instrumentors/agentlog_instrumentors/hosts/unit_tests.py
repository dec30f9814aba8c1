"""Gives each test that `unittest` runs a session, and records its failures."""

from __future__ import annotations

import functools
import sys
import threading
import unittest
from collections.abc import Callable
from typing import Any

from agentlog.capture import lifecycle, sessions, sources, steps
from agentlog.capture.crashes import error_steps, failure_capture
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.journal import suites
from agentlog.journal.records import Fact
from agentlog.originals import os
from agentlog.values import redact_text
from agentlog_instrumentors.patches import Args, Kwargs

_running: dict[OpenSession, bool] = {}
"""The test that is running, and whether it has failed."""


def run(wrapped: Callable[..., Any], test: unittest.TestCase, args: Args, kwargs: Kwargs) -> Any:
    label = None
    with contained("naming a test"):
        result = args[0] if args else kwargs.get("result")
        # pytest gives a result of its own, and its plugin makes the sessions.
        if isinstance(result, unittest.TestResult | None) and _is_the_programs_suite():
            label = _label(test)
    if label is None:
        return wrapped(*args, **kwargs)
    if _only_test() not in (None, label):
        return args[0] if args else kwargs.get("result")
    with sessions.of_every_thread("unittest", label, lifecycle.own_session()) as session:
        session.info.is_test, _running[session] = True, False
        try:
            return wrapped(*args, **kwargs)
        finally:
            if not _running.pop(session) and sys.exception() is None and session.has_written:
                session.write(Fact(name=suites.PASSED))


def add_failure(wrapped: Callable[..., Any], result: object, args: Args, kwargs: Kwargs) -> Any:
    """`addError`, `addFailure` and `addSubTest` all end with the exception, if there is one."""
    with contained("recording a failed test"):
        if (raised := kwargs.get("err", args[-1] if args else None)) and isinstance(raised[1], BaseException):
            _record(raised[1])
    return wrapped(*args, **kwargs)


def add_unexpected_success(wrapped: Callable[..., Any], result: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a failed test"):
        _record(AssertionError("the test passed, though it is marked as an expected failure"))
    return wrapped(*args, **kwargs)


def _record(error: BaseException) -> None:
    test = next(iter(_running), None)
    if test is not None and steps.current() is None:
        _running[test] = True
        # Each test gets its own values, however many fail alike.
        captured = failure_capture.captured(error, span_started=test.info.started, is_fatal=True)
        error_steps.record(captured, suites.FAILED_IN["call"], None)
    else:
        # Between tests, a class's or a module's fixture has failed.
        error_steps.report(error, suites.FAILED_IN["setup"] if _is_the_programs_suite() else "logged")


@functools.cache
def _only_test() -> str | None:
    """In a replay of one test. Taken out, since the test may start a suite of its own."""
    if label := os.environ.pop(suites.ONE_TEST_VARIABLE, None):
        lifecycle.record_fact(suites.ALONE, label)
    return label


def _is_the_programs_suite() -> bool:
    """An agent may run tests as one of its steps, and a failure is then only a result."""
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and steps.current() is None and sessions.current().outer is None


def _label(test: unittest.TestCase) -> str:
    """As pytest names it."""
    kind = type(test)
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__
    label = f"{sources.locate(file)[0]}::{kind.__qualname__}::{test._testMethodName}"
    return redact_text(label)[: sessions.MAX_LABEL_CHARS]
