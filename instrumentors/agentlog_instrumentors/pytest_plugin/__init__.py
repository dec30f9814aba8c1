"""`pytest --agentlog`. pytest loads this module in every run, so without the flag it imports nothing."""

from __future__ import annotations

import argparse
import inspect
import os
import sys
from collections.abc import Generator

import pytest

DEFAULT_TOKENS = 800
LEAST_TOKENS = 200
ONE_TEST_VARIABLE = "AGENTLOG_REPLAY_TEST"
"""In a replay of one test, its node id."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agentlog")
    group.addoption(
        "--agentlog",
        action="store_true",
        help="Record each test's model and tool calls, and print a failing test's context after its report.",
    )
    group.addoption(
        "--agentlog-calls",
        action="store_true",
        help="As --agentlog, and record the calls of the project's own functions. Failing tests keep them.",
    )
    group.addoption(
        "--agentlog-max-tokens",
        type=_budget,
        default=DEFAULT_TOKENS,
        metavar="N",
        help=f"The budget of each printed context; 0 prints none. Default: {DEFAULT_TOKENS}.",
    )


def _start_before_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    if not _start(early_config.known_args_namespace):
        return (yield)
    _records_calls(early_config.known_args_namespace)
    try:
        return (yield)
    except Exception as error:
        from agentlog_instrumentors.pytest_plugin import failed_tests

        failed_tests.record_broken_conftest(error)
        raise


# This module is loaded into whichever pytest is installed, and an old pluggy raises on `wrapper`.
_IS_SUPPORTED = hasattr(pytest, "TestReport") and "wrapper" in inspect.signature(pytest.hookimpl).parameters
if _IS_SUPPORTED:
    # Before output is captured, so that notices are seen, and before a conftest.py imports the program.
    pytest_load_initial_conftests = pytest.hookimpl(wrapper=True, tryfirst=True)(_start_before_conftests)


def pytest_configure(config: pytest.Config) -> None:
    if _start(config.option):
        from agentlog_instrumentors.pytest_plugin.dead_workers import DeadWorkers
        from agentlog_instrumentors.pytest_plugin.pytest_hooks import Recorder
        from agentlog_instrumentors.pytest_plugin.random_states import RandomStates

        config.pluginmanager.register(Recorder(config), "agentlog-recorder")
        if _records_calls(config.option):
            from agentlog_instrumentors.pytest_plugin.call_hooks import CallRecorder

            config.pluginmanager.register(CallRecorder(config), "agentlog-calls")
        config.pluginmanager.register(DeadWorkers(), "agentlog-dead-workers")
        config.pluginmanager.register(RandomStates(), "agentlog-random-states")
        # Taken out, since the test may start a pytest of its own.
        if label := os.environ.pop(ONE_TEST_VARIABLE, None):
            from agentlog_instrumentors.pytest_plugin.one_test import OneTest

            config.pluginmanager.register(OneTest(config, label), "agentlog-one-test")


def _records_calls(options: argparse.Namespace) -> bool:
    """Starts the recording, so that it has what is called as modules are imported."""
    if not options.agentlog_calls and "agentlog.capture.calls.process_calls" not in sys.modules:
        return False
    from agentlog.capture.calls.process_calls import process_calls

    return process_calls.begin_for_tests(is_asked=options.agentlog_calls)


def _start(options: argparse.Namespace) -> bool:
    options.agentlog = getattr(options, "agentlog", False) or getattr(options, "agentlog_calls", False)
    if os.environ.get(ONE_TEST_VARIABLE):
        from agentlog_instrumentors.pytest_plugin.one_test import reset_suite_options

        reset_suite_options(options)
        options.agentlog = True
    if not getattr(options, "agentlog", False) or options.help or options.version:
        return False
    from agentlog_instrumentors.pytest_plugin import plain_imports

    plain_imports.install()
    from agentlog.capture import switch
    from agentlog.capture.startup import entry_points

    if not _IS_SUPPORTED and not switch.is_forbidden():
        raise pytest.UsageError("--agentlog needs pytest>=7 and pluggy>=1.2: pip install -U pytest pluggy")
    entry_points.enable()
    if switch.on:
        from agentlog_instrumentors.named_tools.wrapping import watch_imports_first

        watch_imports_first()
    return switch.on


def _budget(text: str) -> int:
    if not text.isdecimal() or 0 < int(text) < LEAST_TOKENS:
        raise argparse.ArgumentTypeError(f"{text!r} is neither 0 nor a whole number from {LEAST_TOKENS} up")
    return int(text)
