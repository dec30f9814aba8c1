"""`replay`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

from agentlog.cli.call_commands import replay_with_calls
from agentlog.cli.console import say
from agentlog.cli.options import (
    TakesCommand,
    allow_effects_option,
    given_command,
    live_tool_option,
    load,
    session_argument,
    timeout_option,
)
from agentlog.cli.run_command import report as report_ending
from agentlog.replay import replay_report, runner
from agentlog.replay.made_tests import pytest_file, recording_file, running
from agentlog.replay.made_tests.pytest_file import MadeTest
from agentlog.replay.shared_state import DIVERGED


@click.command(cls=TakesCommand)
@session_argument
@click.option(
    "--continue",
    "continues",
    is_flag=True,
    help="Run changed tools, and call the real model from the first divergence on.",
)
@live_tool_option
@allow_effects_option
@timeout_option
@click.option(
    "--test",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Run a recording that make-test wrote, and exit 0 if the bug is gone.",
)
@click.option(
    "--expect", "expected", multiple=True, metavar="TEXT", help="With --test: require TEXT in the output."
)
@click.option(
    "--calls", is_flag=True, help="Record the calls of your functions, and print the context with them."
)
def replay(
    session: str,
    continues: bool,
    live_tools: tuple[str, ...],
    allow_effects: bool,
    timeout: float | None,
    test: Path | None,
    expected: tuple[str, ...],
    calls: bool,
) -> int:
    """Run a program again, using its recorded model and tool results.

    No model is called and no side effect is repeated. Exits with the program's status, or 3 if it is stopped.
    A test or a web request is replayed alone.

    \b
    Examples:
      agentlog replay
      agentlog replay test_total --calls
      agentlog replay --continue
      agentlog replay latest~1 --live-tool validate_score -- python app.py
    """
    if calls and (test or expected or continues):
        raise click.UsageError(
            "--calls repeats a recorded session, so it cannot go with --test or --continue"
        )
    if calls:
        return replay_with_calls(session, given_command(), live_tools, allow_effects, timeout)
    if test is not None:
        if continues:
            raise click.UsageError("to continue a made test, use: agentlog make-test --update FILE")
        made = MadeTest(
            recording=test,
            project=Path.cwd(),
            command=given_command(),
            live_tools=live_tools,
            allow_effects=allow_effects,
            expected=expected,
        )
        return _run_test(made, timeout)
    if expected:
        raise click.UsageError("--expect is for --test")
    outcome = runner.replay(
        load(session),
        command=given_command(),
        live_tools=live_tools,
        allow_effects=allow_effects,
        continues=continues,
        timeout=timeout,
        before=lambda plan: say(replay_report.start_lines(plan)),
    )
    say([*replay_report.findings(outcome), *replay_report.next_steps(outcome)])
    return DIVERGED if outcome.divergence else report_ending(outcome.ending)


def _run_test(test: MadeTest, timeout: float | None) -> int:
    if running.is_inside_a_made_test():
        say(["this made test is not run, since another made test started it"])
        return running.PASSED
    plan = running.plan_for(test, recording_file.read(test.recording, test.project))
    result = running.run(test, plan, timeout=timeout)
    click.echo(result.output, nl=False)
    say(result.lines())
    is_unrecorded = result.outcome.divergence is None or result.outcome.divergence.kind is not None
    if result.status == DIVERGED and is_unrecorded:
        file = shlex.quote(os.path.relpath(pytest_file.beside(test.recording)))
        say([replay_report.if_meant(file)])
    return result.status
