"""`calls`, `probe` and `replay --calls`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from agentlog import settings
from agentlog.cli.console import print_json, print_text, say
from agentlog.cli.options import (
    TakesCommand,
    allow_effects_option,
    given_command,
    json_option,
    live_tool_option,
    load,
    timeout_option,
)
from agentlog.journal import lookup
from agentlog.journal.reader import JournalError

if TYPE_CHECKING:
    from agentlog.replay.looking_inside import Report

NOT_MATCHED = 3

_max_tokens_option = click.option(
    "--max-tokens", type=click.IntRange(min=settings.MIN_TOKENS), help="Default: AGENTLOG_MAX_TOKENS."
)


@click.command()
@click.argument("session", required=False)
@click.argument("function", required=False)
@_max_tokens_option
@json_option
def calls(session: str | None, function: str | None, max_tokens: int | None, as_json: bool) -> None:
    """Show the recorded calls of your own functions.

    Prints the tree of calls, or one function's calls with their lines and the variables that each changed.
    FUNCTION is a name, or #ID for one call. `pytest --agentlog-calls` and `replay --calls` record them.

    \b
    Examples:
      agentlog calls
      agentlog calls test_total to_cents
    """
    from agentlog.views import calls as view

    try:
        recording = load(session or lookup.LATEST)
    except JournalError:
        if (
            session is None
            or function is not None
            or not view.has_function(recording := load(lookup.LATEST), session)
        ):
            raise
        function = session
    if as_json:
        print_json(view.call_tree(recording, function))
    else:
        print_text(view.calls_text(recording, function, max_tokens or settings.current().max_tokens))


@click.command(cls=TakesCommand)
@click.argument("session")
@click.argument("place", metavar="FILE:LINE")
@click.argument("expressions", metavar="EXPR...", nargs=-1, required=True)
@click.option("--if", "condition", metavar="EXPR", help="Only where this is true.")
@_max_tokens_option
@live_tool_option
@allow_effects_option
@timeout_option
def probe(
    session: str,
    place: str,
    expressions: tuple[str, ...],
    condition: str | None,
    max_tokens: int | None,
    live_tools: tuple[str, ...],
    allow_effects: bool,
    timeout: float | None,
) -> int:
    """Print expressions at a line of a past run, by replaying it.

    They are evaluated each time that the line is about to run. Exits 0 if the replay matched the record,
    and 3 if it did not.

    \b
    Example:
      agentlog probe latest shop.py:4 euros cents --if 'len(cents) < 2'
    """
    from agentlog.replay import looking_inside

    options = looking_inside.Options(given_command(), live_tools, allow_effects, timeout, sys.stderr.buffer)
    budget = max_tokens or settings.current().max_tokens
    return _printed(looking_inside.probe(load(session), place, expressions, condition, options, budget))


def replay_with_calls(
    session: str, command: list[str], live_tools: tuple[str, ...], allow_effects: bool, timeout: float | None
) -> int:
    from agentlog.replay import looking_inside

    # The program's output goes to stderr, so that stdout has only the context.
    options = looking_inside.Options(command, live_tools, allow_effects, timeout, sys.stderr.buffer)
    return _printed(looking_inside.add_calls(load(session), options, settings.current().max_tokens))


def _printed(report: Report) -> int:
    say(report.remarks)
    if report.text:
        print_text(report.text)
    return 0 if report.has_matched else NOT_MATCHED
