"""`diff` and `validate`."""

from __future__ import annotations

import click

from agentlog.cli.console import print_json, print_table, print_text
from agentlog.cli.options import json_option, load
from agentlog.terminal import one_line
from agentlog.views.comparison import diff_text, validation
from agentlog.views.comparison.diff import diff as diff_view

MAX_STEPS_SHOWN = 20
NOT_SAFE = 1


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--expect", metavar="TEXT", help="Text that the last reply should contain. Default: the fork's --expect."
)
@click.option("--all", "show_all", is_flag=True, help=f"List every change, not the first {MAX_STEPS_SHOWN}.")
@json_option
def diff(a: str, b: str, expect: str | None, show_all: bool, as_json: bool) -> None:
    """Compare two sessions step by step.

    \b
    Example:
      agentlog diff latest~1 latest --expect "refund issued"
    """
    found = diff_view(load(a), load(b), expect, load=load)
    if as_json:
        print_json(found)
        return
    print_text("\n".join(map(one_line, diff_text.diff_lines(found, None if show_all else MAX_STEPS_SHOWN))))
    if rows := diff_text.metric_rows(found):
        print_text("")
        print_table(rows, ("metric", "A", "B", "change"))


@click.command()
@click.argument("baseline")
@click.argument("new")
@json_option
def validate(baseline: str, new: str, as_json: bool) -> int:
    """Decide from two sessions whether a change is safe.

    Prints SAFE, CAUTION, REVIEW or UNSAFE with the reasons, and exits 1 unless it is SAFE.

    \b
    Example:
      agentlog validate latest~1 latest
    """
    found = validation.validate(load(baseline), load(new))
    if as_json:
        print_json(found)
    else:
        print_text("\n".join(map(one_line, diff_text.validation_lines(found))))
    return 0 if found["safe_to_merge"] else NOT_SAFE
