"""In a replay of one test, makes the recorded pytest command run that test alone."""

from __future__ import annotations

import argparse
import os
from collections.abc import Generator
from pathlib import Path

import pytest

from agentlog.capture import lifecycle, switch
from agentlog.faults import say
from agentlog.journal import suites
from agentlog_instrumentors.pytest_plugin.pytest_hooks import label_of

SUITE_OPTIONS: dict[str, object] = {
    "keyword": "",
    "markexpr": "",
    "deselect": None,
    "lf": False,
    "stepwise": False,
    "pyargs": False,
    "numprocesses": None,
    "dist": "no",
    "tx": [],
    "reruns": 0,
    "usepdb": False,
    "trace": False,
    "cov_source": [],
    "xmlpath": None,
    "htmlpath": None,
    "json_report": False,
}
"""Options that choose tests, run them elsewhere or report on the suite, each with its value for off."""
_CHOOSING_OPTIONS = ("keyword", "markexpr", "deselect", "pyargs")


def reset_suite_options(options: argparse.Namespace) -> None:
    kept = _CHOOSING_OPTIONS if _only_narrows() else ()
    vars(options).update(
        {name: off for name, off in SUITE_OPTIONS.items() if name in options and name not in kept}
    )


def _only_narrows() -> bool:
    """A run from elsewhere may pick among the tests that the command runs, and no others."""
    return switch.NARROWS_VARIABLE in os.environ


class OneTest:
    def __init__(self, config: pytest.Config, label: str) -> None:
        self._label = label
        self._is_found = False
        self._has_passed = False
        config.option.reportchars += "P"  # A made test may look for a text in what the test prints.
        self._file = config.rootpath / label.partition("::")[0]
        if self._file.exists() and not _only_narrows():
            config.args = [str(self._file)]
        lifecycle.record_fact(suites.ALONE, label)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_another = collection_path.is_file() and collection_path not in (
            self._file,
            collection_path.with_name("__init__.py"),
        )
        return True if is_another and _only_narrows() else None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """What failed may be the collection of a file."""
        if report.nodeid == self._label:
            self._is_found, self._has_passed = True, report.passed

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, object, object]:
        items[:] = [item for item in items if label_of(item) == self._label]
        self._is_found |= bool(items)
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_passed |= report.when == "call" and report.passed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.testsfailed:
            return
        if not self._has_passed:
            say(f"{self._label} {'was skipped' if self._is_found else 'was not found'}")
        session.exitstatus = pytest.ExitCode.OK if self._has_passed else pytest.ExitCode.NO_TESTS_COLLECTED
