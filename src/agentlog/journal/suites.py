"""How a run of a test suite reads in the journal."""

from __future__ import annotations

from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Session

FAILED_IN = {
    "call": "failed its test",
    "setup": "failed its test's set-up",
    "teardown": "failed its test's teardown",
    "collect": "failed to be collected",
}
"""The `how` of a failure, by pytest's name for the phase."""

_UNSEEN_BY_A_TEST = ("in a thread", "in a task", "unraisable", *FAILED_IN.values())

ONE_TEST_VARIABLE = "AGENTLOG_REPLAY_TEST"
"""Names the test that a replay runs alone."""

PASSED = "passed"
"""A fact of a test's session: it passed, was skipped or failed as expected."""

SKIPPED = "skipped"
"""That fact's value, if the test did not really pass."""

PYTEST = "pytest"
PASSED_WITHOUT_STEPS = "passed without steps"
"""A fact of pytest's own session: the node ids of tests that passed and have no session."""

GENERATORS = "test generators"
GENERATORS_VARIABLE = "AGENTLOG_REPLAY_GENERATORS"
"""A fact of a test that drew random numbers: by phase and module, the state. And how a replay is given it."""

ALONE = "alone"
"""A fact of a root session: the one test or request that it replayed."""


def enclosing_test(recording: Recording, log: SessionLog) -> SessionLog | None:
    found: SessionLog | None = log
    for _ in recording.sessions:  # A damaged journal may hold a loop.
        if found is None or found.info.is_test:
            return found
        found = recording.sessions.get(found.info.parent or "")
    return None


def has_passed(test: SessionLog) -> bool:
    return any(fact.name == PASSED for fact in test.facts)


def was_expected(recording: Recording, failed: Step) -> bool:
    """Its failure is within a test that passed, and was where the test could see it."""
    test = enclosing_test(recording, failed.session)
    return test is not None and has_passed(test) and failed.fields.get("how") not in _UNSEEN_BY_A_TEST


def was_skipped(test: SessionLog) -> bool:
    return any(fact.name == PASSED and fact.value == SKIPPED for fact in test.facts)


def failed_unrecorded(recording: Recording) -> bool:
    """The run was pytest's, and tests failed while the plugin was off."""
    run = recording.session
    is_pytest = any(word.rpartition("/")[2] == PYTEST for word in run.info.command[:4])
    if not (is_pytest and run.closed and run.closed.exit_code == 1):
        return False
    is_asked = any(word.startswith("--agentlog") for word in run.info.command)
    has_tests = any(log.info.is_test for log in recording.sessions.values())
    return not (is_asked or has_tests or any(recording.facts(PASSED_WITHOUT_STEPS)))


def is_collection(test: SessionLog) -> bool:
    """Of a file or a folder, which went well."""
    return test.info.agent == PYTEST and has_passed(test) and "::" not in (test.info.task or "")


def is_test_named(info: Session, name: str) -> bool:
    """By any end of its node id, with or without the parameters."""
    if not (info.is_test and info.task and name):
        return False
    endings = tuple(separator + name.removeprefix("./") for separator in ("::", "/"))
    return any(f"/{text}".endswith(endings) for text in (info.task, info.task.partition("[")[0]))
