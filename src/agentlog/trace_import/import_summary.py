"""What an import did, as data and as text. Pure."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog import attributes as names
from agentlog.short_text import clip, counted
from agentlog.terminal import one_line
from agentlog.trace_import.session_builder import Assembled
from agentlog.trace_import.spans import Batch
from agentlog.trace_import.store_update import Imported
from agentlog.values import redact_text
from agentlog.views.listing import Row

MAX_SESSIONS_LISTED = 20


def import_report(batch: Batch, imported: list[Imported]) -> Row:
    """The newest run comes first, and each root is followed by its children."""
    warnings = list(batch.warnings)
    if batch.unreadable:
        first = clip(redact_text(batch.unreadable[0]), 200)
        warnings.append(f"left out {counted(len(batch.unreadable), 'unreadable span')}: {first}")
    return {
        # A session's own span is never counted as new, so it would seem to have been skipped.
        "spans": sum(names.SESSION_KIND not in span.attributes for span in batch.spans),
        "new_spans": sum(each.new_spans for each in imported),
        "sessions": [_row(session) for each in reversed(imported) for session in each.sessions],
        "warnings": warnings,
    }


def _row(session: Assembled) -> Row:
    info = session.info
    return {
        "id": info.id,
        "parent": info.parent,
        "recorded_as": info.imported,
        "agent": info.agent,
        "task": info.task,
        "steps": len(session.steps),
        "errors": len({reading.failure.id for _, reading in session.steps if reading.failure}),
        "missing_steps": info.missing_steps,
        "gaps": session.gaps,
        "notes": session.notices,
    }


def report_lines(report: Row, *, is_one_trace: bool) -> Iterator[str]:
    rows = report["sessions"]
    yield f"Read {counted(report['spans'], 'span')}, {report['new_spans']} new."
    for row in rows[:MAX_SESSIONS_LISTED]:
        what = ": ".join(filter(None, (row["agent"], row["task"])))
        figures = [counted(row["steps"], "step"), *([counted(row["errors"], "error")] * bool(row["errors"]))]
        head = ("  " if row["parent"] else "") + row["id"] + (f" ({clip(what, 80)})" if what else "")
        yield one_line(f"{head}: " + "; ".join([", ".join(figures), *row["notes"]]))
    if rest := rows[MAX_SESSIONS_LISTED:]:
        missing = sum(row["missing_steps"] for row in rest)
        also = f", with {counted(missing, 'missing step')}" if missing else ""
        yield f"and {counted(len(rest), 'more session')}{also} (agentlog sessions lists them)"
    if is_one_trace and any(row["missing_steps"] for row in rows):
        yield f"A session may have other traces: --session {rows[0]['recorded_as']} pulls them all."
    failed = next((row for row in rows if row["errors"]), rows[0])
    yield f"Next: agentlog context {_root_of(failed, rows)}"


def _root_of(row: Row, rows: list[Row]) -> str:
    return next(str(each["id"]) for each in reversed(rows[: rows.index(row) + 1]) if not each["parent"])
