"""A span's exception and messages may come as log records. Here they become its events. Pure."""

from __future__ import annotations

from collections import defaultdict

from agentlog import attributes as names
from agentlog.short_text import counted
from agentlog.trace_import.spans import Batch, Log, Span

ERROR_SEVERITY = 17


def join_logs(batch: Batch) -> None:
    by_span: defaultdict[tuple[str | None, str | None], dict[str, Log]] = defaultdict(dict)
    for log in sorted(batch.logs, key=lambda each: each.at):
        by_span[log.trace, log.span][repr(log)] = log  # A record may be in two files.
    batch.logs = []
    # Our own spans say all that is known of their steps.
    for span in (each for each in batch.spans if names.TAG not in each.attributes):
        logs = by_span.get((span.trace, span.id), {}).values()
        stated = {name for name, _ in span.events}
        events = [
            (log.name, log.attributes) for log in logs if log.name not in stated and _applies(log, span)
        ]
        span.events += events
        span.has_logs = bool(events)
    present = {(span.trace, span.id) for span in batch.spans}
    alone = (log for key, logs in by_span.items() if key not in present for log in logs.values())
    if exceptions := sum(log.name == names.EXCEPTION_EVENT for log in alone):
        batch.warnings.append(
            f"left out {counted(exceptions, 'logged exception')} with no span in these files"
        )


def _applies(log: Log, span: Span) -> bool:
    """An exception that was logged as less than an error was handled, unless the span failed."""
    is_minor = log.name == names.EXCEPTION_EVENT and 0 < log.severity < ERROR_SEVERITY
    return not is_minor or span.status == "ERROR"
