"""The hooks that give each test a session, and each failure its context."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from agentlog import settings
from agentlog.capture import lifecycle, sessions, switch
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.generator_blocks import contextmanager
from agentlog.journal import store, suites
from agentlog.journal.records import Fact
from agentlog.terminal import one_line
from agentlog.values import learn_from, redact_text
from agentlog_instrumentors.pytest_plugin import failed_tests
from agentlog_instrumentors.pytest_plugin.contexts import context_of
from agentlog_instrumentors.pytest_plugin.operands import Comparison

SECTION = "agentlog context"

Report = pytest.TestReport | pytest.CollectReport


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._running: OpenSession | None = None
        self._has_failed = False
        self._shared: dict[object, OpenSession] = {}
        """Sessions with steps that serve many tests: of collectors, and by name of wider fixtures."""
        self._comparison: Comparison | None = None
        os.register_at_fork(before=self._before_fork)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        with self._test_session(collector) as session:
            report = yield
            if report.failed:
                self._on_failure(report, getattr(report, "call", None))
        if session is not None and session.has_written:
            self._shared[collector] = session
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        with self._test_session(item):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, object, object]:
        if fixturedef.scope == "function" or self._running is None:
            return (yield)
        with sessions.of_every_thread("fixture", fixturedef.argname, self._running) as session:
            try:
                return (yield)
            finally:
                if session.has_written:
                    self._shared[fixturedef.argname] = session

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        ended = self._shared.pop(fixturedef.argname, None) if fixturedef.scope != "function" else None
        if ended and (test := self._running) and not test.has_written and ended.info.id in test.info.uses:
            test.info.uses.remove(ended.info.id)  # It makes way for the fixture's next parameter.

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        self._comparison = Comparison.made_by_caller(left, right)

    # Outermost, since other plugins decide whether an exception is a failure.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed:
            self._on_failure(report, call)
        self._comparison = None
        return report

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        failed = [*terminalreporter.stats.get("failed", ()), *terminalreporter.stats.get("error", ())]
        if not failed or recorder.state.journal is None:
            return
        with contained("naming the context file"):
            recorder.state.announce("flushed")
            path = store.store_of(recorder.state.journal.launch) / store.CONTEXT_FILE
            if path.is_file():
                here = self._config.invocation_params.dir
                shown = one_line(str(path.relative_to(here) if path.is_relative_to(here) else path))
                terminalreporter.write_line(f"agentlog: read {shown}, or for one test: agentlog context TEST")

    @contextmanager
    def _test_session(self, node: pytest.Item | pytest.Collector) -> Iterator[OpenSession | None]:
        label = None
        with contained("naming a test"):
            label = label_of(node) if switch.on else None
        if label is None:
            yield None
            return
        outer = self._running, self._has_failed
        with sessions.of_every_thread("pytest", label, lifecycle.own_session()) as session:
            session.info.is_test = True
            needs = (*node.listchain(), *getattr(node, "fixturenames", ())) if self._shared else ()
            session.info.uses = [self._shared[need].info.id for need in needs if need in self._shared]
            self._running, self._has_failed = session, False
            try:
                yield session
                if session.has_written and not self._has_failed:
                    session.write(Fact(name=suites.PASSED))
            finally:
                self._running, self._has_failed = outer
                self._comparison = None

    def _on_failure(self, report: Report, call: pytest.CallInfo[Any] | None) -> None:
        test, self._has_failed = self._running, True
        if test is None or not switch.on:
            return
        with contained("recording a failed test"):
            error = call.excinfo.value if call and call.excinfo else None
            failed_tests.record(report, error, test, self._comparison)
            budget = self._config.option.agentlog_max_tokens
            if budget and (text := context_of(test, self._shared.values(), budget)):
                self._attach(report, text.rstrip("\n"))

    def _attach(self, report: Report, text: str) -> None:
        add_to_traceback = getattr(report.longrepr, "addsection", None)
        if add_to_traceback and self._config.getoption("showcapture", "all") != "all":
            add_to_traceback(SECTION, text)  # That option hides a report's own sections.
        else:
            report.sections.append((SECTION, text))

    def _before_fork(self) -> None:
        with contained("following a fork"):
            if self._running is not None and (writer := self._running.writer):
                writer.begin()  # A reader finds the child through it.


def label_of(node: pytest.Item | pytest.Collector) -> str:
    """The node id. Its names are source code, but its parameters are values."""
    name, bracket, parameters = node.nodeid.partition("[")
    if not bracket or settings.current().shapes_only:
        return name.encode(errors="backslashreplace").decode()
    learn_from(getattr(getattr(node, "callspec", None), "params", {}))
    label = f"{name}[{redact_text(parameters.removesuffix(']'))}]"
    return label.encode(errors="backslashreplace").decode()[: sessions.MAX_LABEL_CHARS]
