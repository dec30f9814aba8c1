"""The entries that open a context: its session, and the state and age of the run."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from agentlog.analysis.investigation import Investigation
from agentlog.analysis.tasks.last_results import has_passed_since
from agentlog.views.brevity import LEAST_SHARE
from agentlog.views.context import header, opening, task_lines
from agentlog.views.context.line import USUAL_ROOM
from agentlog.views.context.page import Entry
from agentlog.views.context.sections import Section, comment_entry
from agentlog.views.staleness import changes_since, recorded


def header_entries(case: Investigation, about: str | None, *, is_tight: bool) -> Iterator[Entry]:
    recording = case.recording
    yield comment_entry(lambda _: opening.title(recording.session.info.id), Section.TITLE)
    yield Entry(lambda _: "\n", (Section.GAP, 0))
    if git := recording.session.info.git:
        yield comment_entry(partial(header.git_state, git), Section.STATE, 1)
    is_whole_run = recording.steps and case.steps is recording.steps
    calls = case.jobs.model_calls if is_whole_run else recording.steps
    least = USUAL_ROOM if is_tight else LEAST_SHARE
    yield comment_entry(
        partial(header.token_use, header.use_by_model(recording, calls), least), Section.STATE, 2
    )
    changed, edited = changes_since(case.incident)
    facts = (
        about,
        task_lines.own_outcome(recording),
        header.ending(recording.session),
        recorded(recording),
        "changed since: this test passed when it last ran" if has_passed_since(recording) else None,
        changed and f"changed since: the failing line, {changed}",
        edited and f"saved since: {edited}",
    )
    for position, fact in enumerate(filter(None, facts), 3):
        yield comment_entry(partial(lambda text, _: text, fact), Section.STATE, position)
