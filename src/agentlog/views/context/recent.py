"""The newest steps as plain lines, with no selection and no header."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from agentlog.analysis.failures import Incident
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import compact
from agentlog.views.context.error_lines import error_line
from agentlog.views.context.line import USUAL_ROOM
from agentlog.views.context.page import Entry, Page
from agentlog.views.context.step_lines import step_line


def render_recent(recording: Recording, max_tokens: int, tags: Collection[str] | None) -> str:
    """Oldest first. Asked for by tag, `error` takes in the failures of tools and model calls."""
    page, shown = Page(max_tokens), set[str]()
    for position in reversed(range(len(recording.steps))):
        step = recording.steps[position]
        has_new_failure = step.failure is not None and step.failure.id not in shown
        entries = []
        if step.failure is not None and has_new_failure and (tags is None or "error" in tags):
            shown.add(step.failure.id)
            entries.append(Entry(partial(_error, recording, step), (position, 1)))
        if (tags is None or step.tag in tags) and not (step.tag == "error" and step.failure):
            entries.append(Entry(partial(_step, recording, step), (position, 0)))
        # Only the newest line is squeezed; after that, a line that does not fit ends the page.
        if not all(
            page.show(entry, USUAL_ROOM, least=2 if page.is_empty() else USUAL_ROOM) for entry in entries
        ):
            break
    return page.text()


def _step(recording: Recording, step: Step, room: int) -> str:
    return compact(step_line(step, recording.session, room)) + "\n"


def _error(recording: Recording, step: Step, room: int) -> str:
    assert step.failure is not None
    incident = Incident(step.failure, [step], step.fields.get("how"))
    return compact(error_line(incident, recording.session, room)) + "\n"
