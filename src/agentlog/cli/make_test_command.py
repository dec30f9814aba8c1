"""`make-test`."""

from __future__ import annotations

import os
from dataclasses import replace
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
from agentlog.journal.lookup import LATEST
from agentlog.replay.made_tests import making, pytest_file, running, updating
from agentlog.replay.made_tests.pytest_file import MadeTest
from agentlog.replay.script import save
from agentlog.terminal import one_line

MAX_OUTPUT_LINES = 8


@click.command(cls=TakesCommand)
@session_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The test to write.")
@click.option(
    "--update",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Run this made test, call the model from its first divergence on, and rewrite its recording.",
)
@click.option(
    "--expect", "expected", multiple=True, metavar="TEXT", help="Also require TEXT in the program's output."
)
@live_tool_option
@allow_effects_option
@timeout_option
@click.option("--no-check", is_flag=True, help="Do not run the test first, as when the bug is already fixed.")
@click.option("--force", is_flag=True, help="Replace a file that make-test did not write.")
def make_test(
    session: str,
    output: Path | None,
    update: Path | None,
    expected: tuple[str, ...],
    live_tools: tuple[str, ...],
    allow_effects: bool,
    timeout: float | None,
    no_check: bool,
    force: bool,
) -> int:
    """Turn a session into a pytest regression test.

    The test and a redacted recording beside it can be committed. It fails until the bug is fixed.
    It is run once first, and refused if it does not show the failure.
    With --update, exits 1 and keeps the recording if the test still fails.

    \b
    Examples:
      agentlog make-test -o tests/test_score.py
      agentlog make-test -o tests/test_refund.py --expect "refunded 64.75"
      agentlog make-test --update tests/test_score.py
    """
    if "" in expected:
        raise click.UsageError("--expect needs a text; an empty one is in any output")
    if update is not None:
        if output or session != LATEST or given_command() or no_check:
            raise click.UsageError("--update takes no session, command, --output or --no-check")
        return _update(update, expected, live_tools, allow_effects, timeout)
    if output is None:
        raise click.UsageError("give -o FILE for a new test, or --update FILE for one that exists")
    output = output.expanduser()
    _require_writable(output, force)
    wanted = MadeTest(
        recording=output.with_suffix(pytest_file.SUFFIX),
        project=Path.cwd(),
        command=given_command(),
        live_tools=live_tools,
        allow_effects=allow_effects,
        expected=expected,
    )
    test, script = making.draft(load(session), wanted)
    running.plan_for(test, script)
    result = None if no_check else making.try_out(test, script, timeout)
    if result is not None and (objection := making.objection(result)):
        printed = result.output.decode(errors="replace").splitlines()[-MAX_OUTPUT_LINES:]
        say([*(f"  {one_line(line)}" for line in printed), *result.lines(), *making.advice(result)])
        raise click.ClickException(f"the test was run once and is not written, since {objection}")
    output.parent.mkdir(parents=True, exist_ok=True)
    _write({output: pytest_file.source_of(test, script), test.recording: save(script)})
    say(making.summary(test, script, result))
    return 0


def _update(
    file: Path,
    expected: tuple[str, ...],
    live_tools: tuple[str, ...],
    allow_effects: bool,
    timeout: float | None,
) -> int:
    file = pytest_file.beside(file) if file.name.endswith(pytest_file.SUFFIX) else file
    test = pytest_file.read(file)
    source = {file: pytest_file.with_expected(file, expected)} if expected else {}
    test = replace(test, expected=expected or test.expected)
    once = replace(
        test, live_tools=[*test.live_tools, *live_tools], allow_effects=test.allow_effects or allow_effects
    )
    script = updating.updated(test, once, timeout, say)
    if script is None:
        say([f"{os.path.relpath(test.recording)} is unchanged"])
        return running.FAILED
    _write({**source, test.recording: save(script)})
    say(["the test passes", making.COMMIT_WITH_CARE])
    return 0


def _require_writable(output: Path, force: bool) -> None:
    if output.suffix != ".py":
        raise click.UsageError(f"{output} must end in .py for pytest to run it")
    text = output.read_bytes() if output.exists() else b""
    if text and not force and not text.startswith(pytest_file.OPENING.encode()):
        raise click.ClickException(f"{output} exists and is not from make-test; --force replaces it")


def _write(files: dict[Path, str]) -> None:
    for path, content in files.items():
        path.write_text(content, encoding="utf-8")
        click.echo(one_line(f"wrote {os.path.relpath(path)}"))
