"""`search` and `stats`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import click

from agentlog import settings
from agentlog.analysis.comparison.contents import whole
from agentlog.cli.console import print_rows, print_table, print_text, say, with_progress
from agentlog.cli.options import json_option, load
from agentlog.journal import lookup
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import headline
from agentlog.short_text import clip
from agentlog.terminal import one_line
from agentlog.views import fields
from agentlog.views import search as search_view
from agentlog.views import stats as stats_view
from agentlog.views.listing import Row
from agentlog.views.search import Query, as_text

ROWS_SHOWN = 50
GROUPS_DRAWN = 6
BAR_CELLS = 30

_LEAD = 25

_terms_argument = click.argument("terms", nargs=-1)
_session_option = click.option("--session", "-s", help="Only this session and its children.")
_text_option = click.option("--text", "texts", multiple=True, help="Text to find that looks like a filter.")


@click.command()
@_terms_argument
@_session_option
@_text_option
@click.option(
    "--limit", type=click.IntRange(min=1), help=f"Stop at this many. Default: {ROWS_SHOWN}; all with --json."
)
@json_option
def search(
    terms: tuple[str, ...], session: str | None, texts: tuple[str, ...], limit: int | None, as_json: bool
) -> None:
    """Find steps in all sessions, the newest run first.

    A term is text to find, or a filter: a field, one of = != < <= > >= ~ (contains), and a value.
    A step must match every term.

    \b
    Example:
      agentlog search stage=decision 'confidence<0.5'
      agentlog search tool=lookup status=error C-1002
    """
    query = Query(terms, texts)
    found = search_view.search(_recordings(session), query)
    if as_json:
        print_rows(fields.export_row(*each) for each in itertools.islice(found, limit))
        return
    most = limit or ROWS_SHOWN
    rows = [_hit(*each, query) for each in itertools.islice(found, most + 1)]
    if rows:
        print_table(rows[:most], ("session", "step", "tag", "name", "status", "ms", "detail"))
    if not 0 < len(rows) <= most:
        click.echo(f"agentlog: {'more steps match; raise --limit' if rows else 'no step matches'}", err=True)


@click.command()
@_terms_argument
@click.option(
    "--by", multiple=True, metavar="FIELD", help="tool, model, stage, failure, commit, or any other."
)
@click.option("--of", metavar="FIELD", help="Show how this field is distributed. Default: ms.")
@_session_option
@_text_option
@json_option
def stats(
    terms: tuple[str, ...],
    by: tuple[str, ...],
    of: str | None,
    session: str | None,
    texts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show counts, costs and durations of steps in all sessions.

    Terms choose the steps, as they do for `search`. Groups are by tag unless --by names fields.

    \b
    Example:
      agentlog stats --by tool
      agentlog stats stage=decision --by commit --of confidence
    """
    groups = [name.strip() for each in by for name in each.split(",") if name.strip()] or ["tag"]
    query = Query(terms, texts, [*groups, of or "ms"])
    rows = stats_view.stats(_recordings(session), query, groups, of or "ms")
    if not rows:
        click.echo("agentlog: no step matches", err=True)
    elif as_json:
        print_rows(rows)
    else:
        cells = [_group_cells(row) for row in rows]
        print_table(cells, list(cells[0]))
        drawn = [row for row in rows if of or len(rows) == 1]
        for row in drawn[:GROUPS_DRAWN]:
            if lines := list(_distribution_lines(row["distribution"])):
                heading = f"{row['distribution']['field']}, for {_label(row)}:"
                print_text("\n".join(map(one_line, ("", heading, *lines))))
        if len(drawn) > GROUPS_DRAWN:
            print_text(f"\n{len(drawn) - GROUPS_DRAWN} more groups are not drawn; --json has them all")


def _recordings(session: str | None) -> Iterator[Recording]:
    if session is not None:
        yield load(session)
        return
    folder = settings.current().store
    lookup.require_runs(folder)
    say(lookup.unreadable(folder))
    yield from lookup.originals(folder, lambda launches: with_progress(launches, "Reading"))


def _hit(step: Step, recording: Recording, query: Query) -> Row:
    shown = ("session", "step", "tag", "name", "status", "ms", "tool", "model", "msg")
    details = [
        f"{each.field}={as_text(fields.values_of(each.field, step, recording)[0])}"
        for each in query.filters
        if each.field not in shown
    ]
    for word, text in zip(query.words, query.found, strict=True):
        start = max(0, text.casefold().find(word) - _LEAD)
        details += [] if text == step.name else [("…" if start else "") + text[start:]]
    if step.failure:
        details.append(headline(step.failure.error))
    details += [f"{name}={as_text(whole(value))}" for name, value in step.args.items()]
    row = {name: fields.BUILT_IN[name](step, recording) for name in shown}
    detail = " ".join(clip(each, 60) for each in dict.fromkeys(details))
    return row | {"name": clip(step.name, 40), "ms": step.ms and round(step.ms, 1), "detail": detail or None}


def _label(row: Row) -> str:
    return ", ".join(f"{name}={clip(as_text(value), 60)}" for name, value in row["group"].items())


def _group_cells(row: Row) -> Row:
    field, numbers = row["distribution"]["field"], row["distribution"]["numbers"] or {}
    cells = {name: as_text(value) for name, value in row["group"].items()}
    figures = {
        "count": row["count"],
        "errors": row["errors"],
        "failure_rate": f"{row['failure_rate']:.1%}",
        **{name: row[name] for name in ("runs", "failed_runs", "tokens_in", "tokens_out", "cost_usd")},
        **{name: row[name] or None for name in ("calls_without_usage", "unpriced_calls")},
        **{f"{field}_{name}": numbers.get(name) for name in ("p50", "p95", "max")},
    }
    return cells | {f"total_{name}" if name in cells else name: figure for name, figure in figures.items()}


def _distribution_lines(distribution: Row) -> Iterator[str]:
    numbers = distribution["numbers"] or {}
    if numbers:
        yield "  " + "  ".join(
            f"{name} {value:.6g}" for name, value in numbers.items() if name != "histogram"
        )
    bars = [
        (f"{each['from']:.4g} to {each['to']:.4g}", each["count"]) for each in numbers.get("histogram", ())
    ]
    bars += [(clip(one_line(each["value"]), 40), each["count"]) for each in distribution["values"]]
    bars += [("(others)", distribution["other_values"])] if distribution["other_values"] else []
    for label, count in bars:
        bar = "█" * -(-count * BAR_CELLS // max(count for _, count in bars))
        yield f"  {label:<{max(len(label) for label, _ in bars)}}  {count:>6}  {bar}".rstrip()
