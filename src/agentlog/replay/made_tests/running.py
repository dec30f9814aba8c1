"""Runs a made test, and judges the program."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentlog import settings
from agentlog.capture import switch
from agentlog.replay import replay_report, runner, surroundings
from agentlog.replay.made_tests.emptied import emptied_code
from agentlog.replay.made_tests.pytest_file import MadeTest
from agentlog.replay.outcome import Outcome
from agentlog.replay.script import JudgedTask, Plan, Refusal, Script
from agentlog.replay.shared_state import DIVERGED, SharedState
from agentlog.views.comparison.task_report import result_text
from agentlog.views.context.header import ending

PASSED, FAILED = 0, 1
SPARE_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    status: int
    """PASSED, FAILED or DIVERGED."""
    remarks: list[str]
    """What the replay's own findings do not say."""
    output: bytes
    """What the program printed, if that was captured."""

    def lines(self) -> Iterator[str]:
        yield from replay_report.findings(self.outcome)
        yield from self.remarks


def plan_for(test: MadeTest, script: Script, *, continues: bool = False) -> Plan:
    if not test.command:
        raise Refusal(f"a test's recording holds no command; {surroundings.GIVE_COMMAND}")
    plan = Plan(
        script=script,
        live_tools=list(test.live_tools),
        allow_effects=test.allow_effects,
        tries_fix=True,
        continues=continues,
    )
    runner.check(plan)
    surroundings.require_program(test.command, test.project)
    return plan


def run(test: MadeTest, plan: Plan, *, timeout: float | None = None, is_quiet: bool = False) -> Result:
    """Leaves no session behind, unless the plan may call the model."""
    with contextlib.ExitStack() as stack:
        store = settings.current().store
        if not plan.continues:
            folder = tempfile.TemporaryDirectory(prefix="agentlog-", ignore_cleanup_errors=True)
            store, timeout = Path(stack.enter_context(folder)), timeout or _limit(plan.script)
        file = stack.enter_context(tempfile.TemporaryFile()) if is_quiet or test.expected else None
        outcome = runner.follow(plan, test.command, test.project, store, timeout=timeout, output=file)
        output = os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0) if file else b""
    missing = [text for text in test.expected if text.encode(errors="surrogateescape") not in output]
    status, remarks = _judged(outcome, test, missing)
    return Result(outcome, status, remarks, output)


def is_inside_a_made_test() -> bool:
    """A test whose command runs a whole suite would otherwise start itself without end."""
    with contextlib.suppress(KeyError, OSError):
        return SharedState(Path(os.environ[switch.REPLAY_VARIABLE])).plan().tries_fix
    return False


def _limit(script: Script) -> float | None:
    """For a run that hung. The fixed program must pass on a slower machine too."""
    return script.timeout and 2 * script.timeout + SPARE_SECONDS


def _judged(outcome: Outcome, test: MadeTest, missing: list[str]) -> tuple[int, list[str]]:
    script, divergence = outcome.plan.script, outcome.divergence
    if outcome.failed_again:
        return FAILED, [] if divergence else list(_about_raising_tools(outcome))
    if outcome.has_diverged:
        new = (crash for crash in outcome.crashes if crash.tool in outcome.changed_tools)
        return DIVERGED, [f"before that, the new code of {one.tool} failed: {one.headline}" for one in new]
    if script.task is not None and (fault := _fault_of_task(outcome, script.task)):
        return FAILED, [fault]
    if script.task is None and divergence is None and outcome.ending.closed.exit_code != 0:
        return FAILED, [] if script.request else list(filter(None, [ending(outcome.recording.session)]))
    if divergence is None and outcome.failed_nearby:  # As in a thread, which leaves the exit code at 0.
        return FAILED, []
    if untested := list(filter(outcome.was_held_back, script.fixed_tools)):
        names = replay_report.some(untested)
        return DIVERGED, [f"the fix was in {names}, so its recorded result cannot show that the bug is gone"]
    if missing:
        lines = [f"the program did not print {text!r}" for text in missing]
        return DIVERGED if divergence else FAILED, lines
    if emptied := emptied_code(script, test.command, test.project):
        return FAILED, [f"{emptied} no longer does anything, so the test shows nothing"]
    if divergence is not None or outcome.plan.continues or (script.task and script.task.has_outcome):
        return PASSED, []
    if not (script.crash or script.exit_code or script.timeout or test.expected):
        return DIVERGED if outcome.unused else PASSED, []
    if _skipped_everything(outcome):
        return DIVERGED, ["the program made none of the recorded calls, so the test shows nothing"]
    return PASSED, []


def _fault_of_task(outcome: Outcome, wanted: JudgedTask) -> str | None:
    task = outcome.task
    if task and task.passed is False:
        return f"{wanted.name}: {result_text(task)}"
    if (task and task.passed) or (outcome.divergence and not wanted.has_outcome):
        return None  # It passed, or was stopped once it was past the recorded failure.
    return f"{wanted.name} {'ended with no outcome' if task else 'did not run'}"


def _skipped_everything(outcome: Outcome) -> bool:
    """A fix may well avoid a call that failed, or end sooner."""
    made = [index for index in outcome.claimed if not outcome.plan.script.calls[index].is_optional]
    is_idle = not (made or outcome.unrecorded_tools or outcome.changed_tools or outcome.plan.live_tools)
    return is_idle and any(entry.status == "ok" for entry in outcome.unused)


def _about_raising_tools(outcome: Outcome) -> Iterator[str]:
    if outcome.raising_tools:
        names = replay_report.some(outcome.raising_tools)
        yield f"{names} raised from the record; if the fix is not in that code, add the name to LIVE_TOOLS"
