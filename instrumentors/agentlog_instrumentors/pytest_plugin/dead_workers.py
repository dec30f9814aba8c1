"""A pytest-xdist worker that dies cannot report its own test, so the controller does."""

from __future__ import annotations

from typing import Any

import pytest

from agentlog.capture import lifecycle, sessions, switch
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal import reader, suites
from agentlog.values import redact_text
from agentlog_instrumentors.pytest_plugin import failed_tests

KIND = "WorkerCrashed"


class DeadWorkers:
    def __init__(self) -> None:
        self._have_collected: set[object] = set()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: object) -> None:
        self._have_collected.add(node)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error and node not in self._have_collected and switch.on:
            with contained("recording a dead worker"):
                message = f"worker {node.gateway.id} died while collecting the tests"
                failed_tests.record_wording(KIND, message, suites.FAILED_IN["collect"])

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any) -> None:
        if not switch.on or recorder.state.journal is None:
            return
        with contained("recording a dead worker"):
            name, bracket, _ = crashitem.partition("[")
            begun = reader.sessions_in(recorder.state.journal.launch, name).values()
            # Only the worker had the parameters' values, and so could tell which of them are secrets.
            own = [info for info in begun if info.is_test and info.task == crashitem][-1:]
            label = crashitem if own else redact_text(name) + (bracket and "[…]")
            with sessions.of_every_thread("pytest", label, lifecycle.own_session()) as session:
                session.info.is_test, session.info.uses = True, [info.id for info in own]
                message = f"worker {report.node.gateway.id} died while running this test"
                failed_tests.record_wording(KIND, message, suites.FAILED_IN["call"])
