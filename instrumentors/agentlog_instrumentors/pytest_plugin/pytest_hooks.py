"""The hooks that give each test a session, and each failure its context."""

from __future__ import annotations

import contextlib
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
LISTED_AT_ONCE = 200

Report = pytest.TestReport | pytest.CollectReport


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._running: OpenSession | None = None
        self._has_failed = False
        self._has_passed = False
        self._try = contextlib.ExitStack()
        self._tries = 0
        self._passed_without_steps: list[str] = []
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
        self._tries = 0
        with self._try:
            self._try.enter_context(self._test_session(item))
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        """A plugin that reruns a test sets it up again, and each try gets a session."""
        if self._tries and self._running is not None:
            with contained("recording a rerun"):
                attempt = self._running.info.attempt + 1 if self._has_failed else 0
                self._try.close()
                self._try.enter_context(self._test_session(item, attempt))
        self._tries += 1
        return (yield)

    def pytest_sessionfinish(self) -> None:
        with contained("listing the tests that passed"):
            self._list_passed()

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
        self._has_passed |= report.when == "call" and report.passed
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
    def _test_session(
        self, node: pytest.Item | pytest.Collector, attempt: int = 0
    ) -> Iterator[OpenSession | None]:
        label = None
        with contained("naming a test"):
            label = label_of(node) if switch.on else None
        if label is None:
            yield None
            return
        outer = self._running, self._has_failed, self._has_passed
        with sessions.of_every_thread(suites.PYTEST, label, lifecycle.own_session()) as session:
            session.info.is_test, session.info.attempt = True, attempt
            needs = (*node.listchain(), *getattr(node, "fixturenames", ())) if self._shared else ()
            session.info.uses = [self._shared[need].info.id for need in needs if need in self._shared]
            self._running, self._has_failed, self._has_passed = session, False, False
            try:
                yield session
                if not self._has_failed:
                    self._on_success(session, label)
            finally:
                self._running, self._has_failed, self._has_passed = outer
                self._comparison = None

    def _on_success(self, test: OpenSession, label: str) -> None:
        """Most tests of a suite take no step, and are only listed."""
        if test.has_written or test.info.attempt:
            test.write(Fact(name=suites.PASSED, value=None if self._has_passed else suites.SKIPPED))
        elif self._has_passed:
            self._passed_without_steps.append(label)
            if len(self._passed_without_steps) >= LISTED_AT_ONCE:
                self._list_passed()

    def _list_passed(self) -> None:
        labels, self._passed_without_steps = self._passed_without_steps, []
        if labels and switch.on:
            lifecycle.own_session().write(Fact(name=suites.PASSED_WITHOUT_STEPS, value=labels))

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
        # Both options leave a report's own sections out.
        has_xml = bool(self._config.getoption("xmlpath", None))
        if add_to_traceback and (has_xml or self._config.getoption("showcapture", "all") != "all"):
            add_to_traceback(SECTION, text)
        elif has_xml:
            report.longrepr = f"{report.longrepr}\n{f' {SECTION} ':-^80}\n{text}"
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
