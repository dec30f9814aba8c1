import click
import pytest

import agentlog


class Flow(Exception):
    pass


def named(name):
    return type(name, (Flow,), {})()


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (click.exceptions.Exit(0), "ok"),
        (click.exceptions.Exit(2), "error"),
        (type("Ignore", (Exception,), {"__module__": "celery.exceptions"})(), "ok"),
        (named("Ignore"), "error"),
        (named("Submitted"), "ok"),
        (named("TerminateTaskGroup"), "ok"),
        (named("FinalAnswerException"), "ok"),
        (named("TaskDone"), "ok"),
        (named("StopAgent"), "ok"),
        (named("ReturnToUser"), "ok"),
        (named("GoalReached"), "ok"),
        (named("Handoff"), "ok"),
        (named("EpisodeOver"), "ok"),
        (named("HandoffException"), "error"),
        (named("LimitReached"), "error"),
        (named("AlreadySubmitted"), "error"),
        (named("FinishedError"), "error"),
        (named("LimitsExceeded"), "error"),
    ],
    ids=repr,
)
def test_an_exception_that_ends_the_work_well_is_no_failure(recorded, error, status):
    with pytest.raises(type(error)), agentlog.session("agent"), agentlog.tool_call("submit"):
        raise error

    [step] = recorded.steps()
    assert (step.status, step.failure is None) == (status, status == "ok")


def test_such_an_exception_is_a_crash_if_nothing_catches_it(project):
    project.launch("class Submitted(Exception): pass\nraise Submitted('patch')", exits=1)

    assert [line["err"] for line in project.lines("error")] == ["Submitted"]


def test_an_exit_that_left_a_step_is_not_called_caught(project):
    project.launch("import agentlog, sys\nagentlog.trace(lambda: sys.exit('too few'))()", exits=1)

    assert [(line["err"], line.get("how")) for line in project.lines("error")] == [("SystemExit", None)]
