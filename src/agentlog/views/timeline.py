"""A run's steps as a tree laid along a clock, a page at a time."""

from __future__ import annotations

import time
from collections.abc import Collection

from agentlog.analysis import exchanges
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import headline
from agentlog.short_text import clip, clip_start
from agentlog.views.comparison.samples import ARM
from agentlog.views.listing import Row, outline_row, timestamp
from agentlog.views.search import Query
from agentlog.views.value_text import short_value

_ROOM = 120


def span_row(step: Step, recording: Recording) -> Row:
    ids = {"id": step.first.span, "parent_id": step.parent and step.parent.first.span}
    return (
        ids
        | outline_row(step, recording)
        | {"trace_id": step.first.trace, "started": timestamp(step.started)}
    )


def found_row(step: Step, recording: Recording, query: Query) -> Row:
    """Of the step that `query` matched last. `match` is the text around its first word."""
    row = span_row(step, recording) | {"run_id": recording.session.info.id, "gist": gist(step)}
    for word, text in zip(query.words[:1], query.found, strict=False):
        start = max(0, text.casefold().find(word) - _ROOM // 4)
        row["match"] = None if text == step.name else "…" * bool(start) + clip(text[start:], _ROOM)
    return row


def gist(step: Step) -> str:
    """What came of the step, in a few words."""
    if step.failure:
        error = step.failure.error
        return clip(error.message if step.name == error.type else headline(error), _ROOM)
    if step.answer and step.answer.tool_calls:
        return clip("asks for " + ", ".join(str(call.get("name")) for call in step.answer.tool_calls), _ROOM)
    if step.answer:
        return clip(exchanges.reply_text(step), _ROOM)
    if step.end is None and (said := "\n".join([*step.printed.values(), step.reply_so_far]).strip()):
        return clip_start(said.splitlines()[-1], _ROOM)
    given = ", ".join(f"{name}={short_value(value, _ROOM // 2)}" for name, value in [*step.args.items()][:4])
    result = f" → {short_value(step.result, _ROOM)}" if step.result else ""
    return (clip(given, _ROOM // 2 if result else _ROOM) + result).strip()


class Timeline:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._inside: dict[Step | None, list[Step]] = {}
        for step in recording.steps:
            self._inside.setdefault(step.parent, []).append(step)
        self._matched: tuple[object, list[tuple[Step, int]]] = None, []
        self._start = min((step.started for step in recording.steps), default=0)
        self._is_running = any(step.status == "running" for step in recording.steps)
        self._end = max((step.end.ended if step.end else step.started for step in recording.steps), default=0)
        if (closed := recording.session.closed) and any(step.end is None for step in recording.steps):
            self._end = max(self._end, closed.at)  # Such a step lasted until the run was stopped.

    def unfolded(self, folded: Collection[str] = ()) -> list[tuple[Step, int]]:
        """Each step with its depth, before those inside it. `folded` has span ids."""
        shown, closed = [], set(folded)
        waiting = [(step, 0) for step in reversed(self._inside.get(None, ()))]
        while waiting:
            shown.append(waiting.pop())
            step, depth = shown[-1]
            if step.first.span not in closed:
                waiting += [(inner, depth + 1) for inner in reversed(self._inside.get(step, ()))]
        return shown

    def matching(self, query: Query) -> list[tuple[Step, int]]:
        """The last answer is kept, for its further pages."""
        terms, found = self._matched
        if terms != (query.filters, query.words):
            found = [(step, 0) for step in query.matches(self._recording)]
            query.check_fields()
            self._matched = (query.filters, query.words), found
        return found

    def page(self, shown: list[tuple[Step, int]], offset: int, limit: int, find: Step | None = None) -> Row:
        """With `find`, the page that holds that step, whose place is then `found`."""
        found = next((place for place, (step, _) in enumerate(shown) if step is find), None)
        if found is not None:
            offset = found - found % limit
        return {
            "total": len(shown),
            "offset": offset,
            "found": found,
            "duration_ms": ((time.time_ns() if self._is_running else self._end) - self._start) / 1e6,
            "rows": [self._row(step, depth) for step, depth in shown[offset : offset + limit]],
        }

    def _row(self, step: Step, depth: int) -> Row:
        info = step.session.info
        place: Row = {"depth": depth, "inside": len(self._inside.get(step, ())), "gist": gist(step)}
        place["session_name"] = info.task if info.is_test else info.agent or info.task or f"pid {info.pid}"
        if step.status == "running":
            place["elapsed_ms"] = (time.time_ns() - step.started) / 1e6
        if info.fork and info.fork.samples:
            place["arm"] = step.fields.get(ARM)
        return span_row(step, self._recording) | place | {"at_ms": (step.started - self._start) / 1e6}
