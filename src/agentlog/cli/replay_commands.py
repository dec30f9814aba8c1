"""`replay` and `make-test`."""

from __future__ import annotations

import os
from pathlib import Path

import click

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
from agentlog.replay import regression, replay_report, runner
from agentlog.replay.outcome import Outcome
from agentlog.replay.shared_state import DIVERGED
from agentlog.terminal import one_line

FAILED = 1


@click.command(cls=TakesCommand)
@session_argument
@live_tool_option
@allow_effects_option
@timeout_option
@click.option(
    "--test",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Run a recording that make-test wrote, and exit 0 if the bug is gone.",
)
def replay(
    session: str, live_tools: tuple[str, ...], allow_effects: bool, timeout: float | None, test: Path | None
) -> int:
    """Run a program again, using its recorded model and tool results.

    No model is called and no wrapped tool runs. Exits with the program's status, or 3 if it diverges.

    \b
    Examples:
      agentlog replay
      agentlog replay latest~1 --live-tool validate_score -- python app.py
    """
    if test is not None:
        return _verdict(regression.run_test(test, given_command(), live_tools, allow_effects, timeout))
    outcome = runner.replay(
        load(session),
        command=given_command(),
        live_tools=live_tools,
        allow_effects=allow_effects,
        timeout=timeout,
        before=lambda plan: say(replay_report.start_lines(plan)),
    )
    say(replay_report.findings(outcome))
    return DIVERGED if outcome.divergence else report_ending(outcome.ending)


@click.command(cls=TakesCommand)
@session_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The test to write.",
)
@live_tool_option
@allow_effects_option
@click.option("--force", is_flag=True, help="Replace a file that make-test did not write.")
def make_test(
    session: str, output: Path, live_tools: tuple[str, ...], allow_effects: bool, force: bool
) -> None:
    """Turn a session into a pytest regression test.

    The test and a redacted recording beside it can be committed. It fails until the bug is fixed.

    \b
    Example:
      agentlog make-test -o tests/test_score.py
    """
    output = output.expanduser()
    if output.suffix != ".py":
        raise click.UsageError(f"{output} must end in .py for pytest to run it")
    opening = regression.TEMPLATE.partition("\n")[0].encode()
    if output.exists() and not force and (text := output.read_bytes()) and not text.startswith(opening):
        raise click.ClickException(f"{output} exists and is not from make-test; --force replaces it")
    plan, files = regression.make_test(load(session), output, given_command(), live_tools, allow_effects)
    output.parent.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_text(content, encoding="utf-8")
        click.echo(one_line(f"wrote {os.path.relpath(path)}"))
    say(replay_report.about_test(plan))


def _verdict(outcome: Outcome) -> int:
    say(replay_report.findings(outcome))
    if outcome.passed:
        return 0
    if not outcome.divergence:
        say(replay_report.about_failed_test(outcome))
    is_unfinished = outcome.plan.script.crash is None and outcome.unused and not outcome.crashes
    return DIVERGED if (outcome.has_diverged and not outcome.failed_again) or is_unfinished else FAILED
