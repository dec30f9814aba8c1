"""Makes a test from a session, and checks that it shows what the session did."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from agentlog import checkouts, faults
from agentlog.journal.recording import Recording
from agentlog.replay import one_task, replay_report
from agentlog.replay.made_tests import recording_file, running
from agentlog.replay.made_tests.pytest_file import MadeTest
from agentlog.replay.made_tests.running import FAILED, PASSED, Result
from agentlog.replay.placement import placement_of
from agentlog.replay.scope import NAME_ONE, scope_of
from agentlog.replay.script import Refusal, Script, ToolEntry
from agentlog.replay.setting_up import fitted
from agentlog.terminal import one_line

COMMIT_WITH_CARE = (
    "the recording holds prompts, replies and tool results, redacted; read it before you commit it"
)


def draft(recording: Recording, wanted: MadeTest) -> tuple[MadeTest, Script]:
    """The test, with the recorded command unless `wanted` has one, and the recording to save."""
    scope = scope_of(recording, prefers_failed_test=True)
    script, steps = scope.script()
    if task := one_task.meant_by(scope.run, recording.session):
        one_task.narrow(script, steps, scope.run, task)
    if scope.is_suite and script.crash is None and script.task is None:
        raise Refusal(f"no test of {script.session} failed; {NAME_ONE}")
    if wanted.expected and script.crash is not None and script.crash.was_handled:
        script.crash = None  # An agent may meet errors on its way to the right answer.
    place = placement_of(scope.run)
    if wanted.command:
        command, project = scope.given_command(wanted.command), wanted.project
    else:
        command, project = scope.recorded_command(place)
    script, folders = fitted(script, place, command)
    if script.conditions is not None:
        within = [each for each in folders if each.is_relative_to(checkouts.project_of(project))]
        if outside := os.pathsep.join(str(each) for each in folders if each not in within):
            faults.say(
                one_line(f"the run had {outside} on PYTHONPATH, which a test cannot hold; set it yourself")
            )
        script.conditions.path = [os.path.relpath(each, project) for each in within]
    return replace(wanted, command=command, project=project), recording_file.portable(script, str(project))


def try_out(test: MadeTest, script: Script, timeout: float | None) -> Result:
    plan = running.plan_for(test, recording_file.placed(script, test.project))
    return running.run(test, plan, timeout=timeout, is_quiet=True)


def objection(result: Result) -> str | None:
    """Why a test that ended like this, on the program as it was recorded, would guard nothing."""
    outcome, script = result.outcome, result.outcome.plan.script
    if script.was_interrupted:
        is_endless = result.status != PASSED and not (outcome.divergence and outcome.unused)
        return None if is_endless else "the program does not run on, as it did until it was stopped"
    if script.crash is not None:
        return None if outcome.failed_again else f"it does not show {script.crash.headline}"
    if script.task is not None and outcome.divergence is None:
        is_same = outcome.task and outcome.task.passed is (script.task.failure is None)
        return None if is_same else f"{script.task.name} does not end as it did when it was recorded"
    if outcome.divergence is not None or outcome.unused:
        return "the program does not make the recorded calls"
    if script.exit_code not in (None, outcome.ending.closed.exit_code):
        return f"the program does not exit with {script.exit_code}, as it did when it was recorded"
    return None


def advice(result: Result) -> Iterator[str]:
    """For a test that has an objection."""
    calls = result.outcome.plan.script.calls
    claimed = (calls[index] for index in sorted(result.outcome.claimed))
    tools = [entry.name for entry in claimed if isinstance(entry, ToolEntry)]
    skipped = [name for name in dict.fromkeys(tools) if name not in result.outcome.plan.live_tools]
    if skipped:
        yield (
            f"{replay_report.some(skipped)} did not run; if the failure needs what a tool does besides "
            "returning, such as changing its argument, add --live-tool NAME"
        )
    yield "if the bug is already fixed, --no-check writes the test anyway"


def summary(test: MadeTest, script: Script, result: Result | None) -> Iterator[str]:
    alone = f"only {script.alone} runs; " if script.alone else ""
    fails = "; it was run once, and fails" if result else ""
    if script.task is not None and any(script.task.key):
        alone += f"only {script.task.name} is judged, whatever the program's other tasks do; "
    if script.task is not None and script.crash is None:
        failure = f"; it {script.task.failure}{fails}" if script.task.failure else ""
        yield f"{alone}the test is that it passes{failure}"
    elif script.crash is not None:
        yield f"{alone}the test is for {script.crash.headline}{fails}"
    elif result is not None and result.status == FAILED:
        yield f"{alone}the test was run once, and fails: {'; '.join(result.remarks)}"
    elif test.expected:
        yield f"{alone}the program must print what is expected{', and already does' if result else ''}"
    else:
        yield (
            f"{alone}the session has no failure, so the test is that the program makes the same calls and "
            "succeeds; if its answer was wrong, --expect TEXT states the right one"
        )
    if script.off_wire:
        calls = replay_report.some(script.off_wire)
        yield f"{calls} cannot be replayed; the test fails if it opens a connection"
    yield COMMIT_WITH_CARE
