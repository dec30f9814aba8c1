"""`failures`."""

from __future__ import annotations

import click

from agentlog import settings
from agentlog.cli.console import print_rows, print_text, say, with_progress
from agentlog.cli.options import json_option, load, without_collection
from agentlog.journal import lookup
from agentlog.terminal import one_line

MAX_GROUPS_SHOWN = 20


@click.command()
@click.argument("session", required=False)
@click.option("--all", "show_all", is_flag=True, help="List every group, and every task in each.")
@json_option
def failures(session: str | None, show_all: bool, as_json: bool) -> None:
    """Group failed tasks, tests and runs by cause.

    A cause is an exception, or something in a tool's or model's calls that the failing tasks have and the
    passing ones lack. Without SESSION, it reads every run in the store.

    \b
    Example:
      agentlog failures latest
    """
    from agentlog.views import failure_groups as view  # Listing the commands should not load the views.

    folder = settings.current().store
    if session is None:
        lookup.require_runs(folder)
        say(lookup.unreadable(folder))
        found = view.failures_across(lookup.originals(folder, lambda runs: with_progress(runs, "Reading")))
    else:
        recording = load(session)
        say(["only part of the run is in the record"] * recording.is_partial)
        with without_collection():
            found = view.failures_in(recording)
    if as_json:
        print_rows(found["groups"])
        say(view.remarks(found))
    else:
        print_text(
            "\n".join(map(one_line, view.failure_lines(found, None if show_all else MAX_GROUPS_SHOWN)))
        )
