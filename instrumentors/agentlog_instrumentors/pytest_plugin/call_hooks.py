"""`--agentlog-calls`: a log of calls for each test, which is kept if the test fails."""

from __future__ import annotations

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

from agentlog.capture import lifecycle, sessions, switch
from agentlog.capture.calls.caches import Caches
from agentlog.capture.calls.call_log import Allowance, CallLog, LiveCall
from agentlog.capture.calls.call_sets import calls_record, coverage_record
from agentlog.capture.calls.call_tracer import hide_tracer
from agentlog.capture.calls.process_calls import IN_A_REPLAY, process_calls
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal import reader
from agentlog.views.context.plan import render_context
from agentlog_instrumentors.pytest_plugin.pytest_hooks import SECTION

FEW_TESTS = 20
AMONG_FEW = Allowance(lines=100_000, keeps_every_call=True)
FIRST_CREDIT, CREDIT_FOR_A_TEST = 40_000, 200
"""What a larger suite may record, in lines and values. It is not timed, so that each run is alike."""
SHARE_OF_A_FUNCTION = 1 / 40
LONG_FROM = 300
"""After this many tests, what a test overspends is owed, and a suite without credit skips routine code."""
FAILURES_IN_FULL = 20
CALLS_OF_A_LATER_FAILURE = 100
_CALLS_ON_IMPORT = 300


class CallRecorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._log: CallLog | None = None
        self._fixtures: dict[str, CallLog] = {}
        """By name, the set-up of each fixture that outlives a test."""
        self._caches = Caches()
        self._credit = FIRST_CREDIT
        self._is_few = False
        self._failed_last_time: set[str] = set()
        self._reports: list[pytest.TestReport] = []
        self._passed = self._failed = 0

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._is_few = len(session.items) <= FEW_TESTS
        with contained("reading which tests failed last time"):
            cache = getattr(self._config, "cache", None)
            known = cache.get("cache/lastfailed", {}) if cache else {}
            again = [item.nodeid for item in session.items if item.nodeid in known]
            self._failed_last_time = set(again[:FEW_TESTS])
        process_calls.tracer.switch_to(None)
        try:
            return (yield)
        finally:
            with contained("recording what the tests covered"):
                process_calls.tracer.stop()
                if self._passed or self._failed:
                    record = coverage_record(
                        process_calls.tracer.functions.values(), self._passed, self._failed
                    )
                    lifecycle.own_session().write(record)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._log, self._reports = CallLog(self._allowance(item)) if switch.on else None, []
        try:
            return (yield)
        finally:
            with contained("recording a test's calls"):
                if (log := self._log) is not None:
                    self._log = None
                    if self._reports:
                        self._end_test(item, log)
                    log.discard()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Generator[None, None, None]:
        process_calls.tracer.switch_to(self._log)
        try:
            return (yield)
        finally:
            process_calls.tracer.switch_to(None)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        return (yield from self.pytest_runtest_setup())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Generator[None, None, None]:
        return (yield from self.pytest_runtest_setup())

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, object, object]:
        outer = process_calls.tracer.log
        if fixturedef.scope == "function" or outer is None:
            return (yield)
        self._fixtures[fixturedef.argname] = log = CallLog(outer.allowance)
        process_calls.tracer.switch_to(log)
        try:
            return (yield)
        finally:
            process_calls.tracer.switch_to(outer)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        if call.excinfo is not None:
            with contained("tidying a traceback"):
                hide_tracer(call.excinfo.value)
        report = yield
        self._reports.append(report)
        if report.failed and switch.on:
            vars(report)["agentlog_session"] = sessions.current().info.id  # xdist sends it along.
        if report.when == "teardown" and (log := self._log) is not None:
            # Here, since a rerun has a session of its own.
            with contained("recording a test's calls"):
                self._end_test(item, log)
                log.discard()
                self._log, self._reports = CallLog(self._allowance(item)), []
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        """The contexts are written again here, since they rank lines by what all the tests covered."""
        failed = [*terminalreporter.stats.get("failed", ()), *terminalreporter.stats.get("error", ())]
        for report in failed[:FAILURES_IN_FULL]:
            with contained("writing a test's context"), contextlib.suppress(reader.JournalError, OSError):
                self._rewrite_context(report)
        return (yield)

    def _allowance(self, item: pytest.Item) -> Allowance:
        if self._is_few or item.nodeid in self._failed_last_time:
            return IN_A_REPLAY if process_calls.is_replay else AMONG_FEW
        lines = 1 + int(max(0, self._credit) * SHARE_OF_A_FUNCTION)
        is_frugal = self._credit < FIRST_CREDIT // 10
        return Allowance(
            lines,
            keeps_every_call=False,
            depth=1 if is_frugal else 2,
            is_frugal=is_frugal,
            skips_routine=is_frugal and self._passed >= LONG_FROM,
        )

    def _end_test(self, item: pytest.Item, log: CallLog) -> None:
        shared = [
            self._fixtures[name] for name in getattr(item, "fixturenames", ()) if name in self._fixtures
        ]
        has_failed = any(report.failed for report in self._reports)
        has_passed = not has_failed and all(report.passed for report in self._reports)
        self._passed, self._failed = self._passed + has_passed, self._failed + has_failed
        if not log.allowance.keeps_every_call:
            least = -FIRST_CREDIT if self._passed >= LONG_FROM else 0
            self._credit = min(FIRST_CREDIT, max(least, self._credit + CREDIT_FOR_A_TEST - log.spent))
        covered = {function: use.seen for function, use in list(log.uses.items())}
        for function, use in [pair for each in shared for pair in list(each.uses.items())]:
            covered[function] = use.seen.union(covered.get(function, ()))
        for function, lines in covered.items() if has_passed or has_failed else ():
            (function.passed if has_passed else function.failed).update(lines)
        if has_failed or (process_calls.is_replay and len(item.session.items) == 1):
            most = None if self._failed <= FAILURES_IN_FULL else CALLS_OF_A_LATER_FAILURE
            sessions.current().write(calls_record([*shared, log], self._earlier_calls(log), most))
        self._caches.remember(log)

    def _earlier_calls(self, log: CallLog) -> list[LiveCall]:
        """What they returned may have reached the test through a global or a cache."""
        on_import = process_calls.outside_tests.calls() if process_calls.outside_tests else []
        novel = [call for call in on_import if call.is_novel or call.use.function.outline.is_cached]
        return [*novel[:_CALLS_ON_IMPORT], *self._caches.hits_in(log)]

    def _rewrite_context(self, report: pytest.TestReport) -> None:
        session, journal = getattr(report, "agentlog_session", None), recorder.state.journal
        budget = self._config.option.agentlog_max_tokens
        if session and journal and budget:
            text = render_context(reader.read(journal.launch, session), budget).rstrip("\n")
            both: list[list[Any]] = [report.sections, getattr(report.longrepr, "sections", [])]
            for sections in both:
                sections[:] = [
                    (SECTION, text, *each[2:]) if each[0] == SECTION else each for each in sections
                ]
