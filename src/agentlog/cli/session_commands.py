"""`context`, `sessions` and `steps`."""

from __future__ import annotations

from datetime import datetime
from itertools import islice

import click
import msgspec

from agentlog import faults, settings
from agentlog.cli.console import print_json, print_rows, print_table, print_text, say, with_progress
from agentlog.cli.options import about_option, json_option, load, session_argument, without_collection
from agentlog.journal import lookup, reader
from agentlog.journal.recording import Recording, Step
from agentlog.views.context.plan import render_context
from agentlog.views.listing import Row, damage, failed_rows, newest_rows, outline_row, session_rows

COUNTS = ("steps", "errors", "tokens")


@click.command()
@session_argument
@click.option(
    "--max-tokens", type=click.IntRange(min=settings.MIN_TOKENS), help="Default: AGENTLOG_MAX_TOKENS."
)
@about_option
@json_option
def context(session: str, max_tokens: int | None, about: str | None, as_json: bool) -> None:
    """Print why a session failed, for a coding agent to read.

    \b
    Example:
      agentlog context latest~1 --max-tokens 500
      agentlog context --about 1,200
    """
    if max_tokens is None:
        faults.report_setting_problems()
    with without_collection():
        recording = load(session, reader.read_bounded if about is None else reader.read)
        _keep_until_exit(recording)
        text = render_context(recording, max_tokens or settings.current().max_tokens, about=about)
    if not as_json:
        print_text(text)
        return
    lines = list(filter(None, text.split("\n")))
    notes = [line.removeprefix("# ") for line in lines if line.startswith("#")]
    found = [msgspec.Raw(line) for line in lines if not line.startswith("#")]
    print_json({"session": recording.session.info.id, "header": notes, "lines": found, "text": text})


@click.command()
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help="List at most this many: the newest runs, then their newest children.",
)
@click.option("--failed", is_flag=True, help="List only the runs, tasks, tests and requests that failed.")
@json_option
def sessions(limit: int | None, failed: bool, as_json: bool) -> None:
    """List sessions.

    The newest run comes first, and each is followed by its children.

    \b
    Example:
      agentlog sessions --limit 5
    """
    folder = settings.current().store
    say(lookup.unreadable(folder))
    if failed:
        runs = lookup.originals(folder, lambda launches: with_progress(launches, "Reading"))
        rows = list(islice(failed_rows(map(_told_if_damaged, runs)), limit))
    elif limit:
        rows = newest_rows(map(_told_if_damaged, lookup.newest(folder, limit)), limit)
    else:
        found = lookup.recordings(folder, lambda launches: with_progress(launches, "Reading"))
        rows = [row for recording in found for row in session_rows(_told_if_damaged(recording))]
    if as_json:
        print_rows(rows)
    elif rows:
        columns = ("id", "started", "status", "steps", "errors", "tokens", "what", "notes")
        print_table([row | _session_cells(row) for row in rows], columns)
    else:
        click.echo(f"agentlog: no {'failed ' * failed}sessions in {folder} yet", err=True)


@click.command()
@session_argument
@json_option
def steps(session: str, as_json: bool) -> None:
    """List a session's steps.

    Steps of child sessions are included. All are in the order they started.

    \b
    Example:
      agentlog steps sess_7c01
    """
    recording = _told_if_damaged(load(session))
    rows = [outline_row(step, recording) for step in recording.steps]
    if as_json:
        print_rows(rows)
    elif rows:
        cells = [row | _step_cells(row, step) for row, step in zip(rows, recording.steps, strict=True)]
        columns = (
            "step",
            "session",
            "tag",
            "name",
            "status",
            "ms",
            "tokens_in",
            "tokens_out",
            "cost_usd",
            "unpriced",
            "given",
            "gave",
            "error",
        )
        print_table(cells, columns)
    else:
        click.echo(f"agentlog: {recording.session.info.id} has no steps", err=True)


def _told_if_damaged(recording: Recording) -> Recording:
    say(damage(recording))
    return recording


def _keep_until_exit(recording: Recording) -> None:
    """Freeing a million objects would take a tenth of the command's time. A frozen cycle is never freed."""
    cycle: list[object] = [recording]
    cycle.append(cycle)


def _session_cells(row: Row) -> Row:
    forked = row["fork"] and f"fork of {row['fork']['session']} at step {row['fork']['step']}"
    forked = forked or (row["replay_of"] and f"replay of {row['replay_of']}")
    return {
        "id": ("  " if row["parent"] else "") + row["id"],
        "started": f"{datetime.fromisoformat(row['started']).astimezone():%Y-%m-%d %H:%M:%S}",
        "what": forked or ": ".join(filter(None, (row["agent"], row["task"]))) or row["command"],
        "notes": "; ".join([*_marks(row), *row["notes"]]) or None,
        **{key: f"{row[key]}+" for key in COUNTS if row.get("partial") and row[key] is not None},
        **({"tokens": f"{row['tokens']}+"} if row["tokens"] and row["calls_without_usage"] else {}),
    }


def _marks(row: Row) -> list[str]:
    return ["flaky"] * ("flaky" in row) + ([f"try {row['attempt']}"] if "attempt" in row else [])


def _step_cells(row: Row, step: Step) -> Row:
    depth, ancestor = 0, step.parent
    while ancestor is not None and depth < 12:
        depth, ancestor = depth + 1, ancestor.parent
    return {
        "name": "  " * depth + row["name"],
        "ms": row["ms"] and round(row["ms"], 1),
        "error": ": ".join(filter(None, (row["err"], row["err_msg"]))) if "err" in row else None,
    }
