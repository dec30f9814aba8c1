"""Keeps the state of `random` and `numpy.random` that a test began with, since earlier tests moved it on."""

from __future__ import annotations

import json
import sys
from collections.abc import Generator, Sequence

import pytest

from agentlog import settings
from agentlog.capture import sessions, switch
from agentlog.capture.startup import conditions
from agentlog.faults import contained
from agentlog.journal import suites
from agentlog.journal.records import Fact
from agentlog.originals import os

States = dict[str, str]
"""By module."""
Words = dict[str, Sequence[int]]


class RandomStates:
    """Setting up and calling are kept apart, since a test that runs alone sets more fixtures up."""

    def __init__(self) -> None:
        self._recorded: dict[str, States] = json.loads(os.environ.pop(suites.GENERATORS_VARIABLE, "{}"))
        self._used: dict[str, States] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, object, object]:
        self._used = {}
        return (yield from self._phase("setup"))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        return (yield from self._phase("call"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        with contained("keeping a test's random state"):
            if self._used and (session := sessions.current()).has_written:
                session.write(Fact(name=suites.GENERATORS, value=self._used))

    def _phase(self, phase: str) -> Generator[None, object, object]:
        before: Words = {}
        with contained("reading the random state"):
            for name, state in self._recorded.get(phase, {}).items():
                if name in conditions.GENERATORS and name in sys.modules:
                    conditions.set_state(sys.modules[name], state)
            before = _states()
        try:
            return (yield)
        finally:
            with contained("reading the random state"):
                after = _states()
                if used := [name for name in before if after.get(name) != before[name]]:
                    self._used[phase] = {name: conditions.encoded(before[name]) for name in used}


def _states() -> Words:
    if not switch.on or settings.current().shapes_only:
        return {}
    modules = filter(None, map(sys.modules.get, conditions.GENERATORS))
    return {module.__name__: state for module in modules if (state := conditions.words_of(module))}
