"""The context: the order in which each kind of evidence gets its share of a token budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from agentlog.analysis.investigation import Investigation
from agentlog.analysis.symptoms import Symptom
from agentlog.journal.recording import Recording
from agentlog.views.context.entries import Entries, is_crowded
from agentlog.views.context.line import USUAL_ROOM
from agentlog.views.context.page import LEAST_ROOM, Entry, Page
from agentlog.views.context.repeats import without_repeats

BRIEF_ROOM = 48
FAIR_ROOM = 80
ROOM_FOR_A_CALLER = 120
SHARE_OF_CAUSES = 0.35
SHARE_OF_EXAMPLES = 0.1


class Row(NamedTuple):
    pick: Callable[[Entries], Iterable[Entry]]
    room: int
    """About how many characters each value in its lines may have."""
    most: int | None = None


# Many lines in brief come before one in full, so a kind can have several rows.
PLAN = (
    Row(Entries.notices, BRIEF_ROOM, 2),
    Row(Entries.causes, BRIEF_ROOM, 2),
    Row(Entries.symptom, BRIEF_ROOM),
    Row(Entries.functions, BRIEF_ROOM, 1),
    Row(Entries.task_summary, BRIEF_ROOM),
    Row(Entries.task_examples, BRIEF_ROOM),
    Row(Entries.near_causes, BRIEF_ROOM, 5),
    Row(Entries.next_to_the_failure, BRIEF_ROOM),
    Row(Entries.functions, LEAST_ROOM * 8, 5),
    Row(Entries.in_flight, BRIEF_ROOM, 2),
    Row(Entries.shown, 2 * BRIEF_ROOM),
    Row(Entries.odd, FAIR_ROOM, 2),
    Row(Entries.failures, BRIEF_ROOM, 2),
    Row(Entries.actions_in_question, BRIEF_ROOM, 12),
    Row(Entries.untraced_failure, ROOM_FOR_A_CALLER),
    Row(Entries.related, FAIR_ROOM, 3),
    Row(Entries.functions, LEAST_ROOM * 4),
    Row(Entries.functions, BRIEF_ROOM, 3),
    Row(Entries.functions, LEAST_ROOM * 8),
    Row(Entries.causes, BRIEF_ROOM),
    Row(Entries.actions, BRIEF_ROOM, 40),
    Row(Entries.related, FAIR_ROOM, 6),
    Row(Entries.shown, USUAL_ROOM),
    Row(Entries.stacks, USUAL_ROOM),
    Row(Entries.in_flight, BRIEF_ROOM, 20),
    Row(Entries.failures, BRIEF_ROOM, 10),
    Row(Entries.related, USUAL_ROOM, 12),
    Row(Entries.odd, USUAL_ROOM, 10),
    Row(Entries.background, BRIEF_ROOM, 12),
    Row(Entries.shown, 2 * USUAL_ROOM),
    Row(Entries.lone, FAIR_ROOM, 6),
    Row(Entries.surroundings, USUAL_ROOM),
    Row(Entries.examples, FAIR_ROOM),
    Row(Entries.sessions, BRIEF_ROOM),
)
PLAN_FOR_A_VALUE = (
    Row(Entries.mentions, LEAST_ROOM * 8, 3),
    Row(Entries.notices, BRIEF_ROOM, 2),
    Row(Entries.mentions, BRIEF_ROOM, 3),
    Row(Entries.functions, BRIEF_ROOM, 3),
    Row(Entries.given_to_writer, FAIR_ROOM),
    Row(Entries.mentions, BRIEF_ROOM, 40),
    Row(Entries.failures, BRIEF_ROOM, 2),
    Row(Entries.shown, FAIR_ROOM),
    Row(Entries.sessions, BRIEF_ROOM),
)


def render_context(
    recording: Recording,
    max_tokens: int,
    *,
    symptom: Symptom | None = None,
    about: str | None = None,
    is_quick: bool = False,
) -> str:
    """`about` is a wrong value to follow. One that the run does not hold raises JournalError."""
    plan = PLAN if about is None else PLAN_FOR_A_VALUE
    case, page = Investigation(recording, symptom, about=about), Page(max_tokens, is_quick=is_quick)
    is_tight = page.is_small() and is_crowded(case, page)
    _lay_out(plan, entries := Entries(case, page, is_tight=is_tight), page)
    if page.is_small() and not (is_tight or entries.are_all_shown()):
        page = Page(max_tokens, is_quick=is_quick)
        _lay_out(plan, Entries(case, page, is_tight=True), page)
    return without_repeats(page.text())


def _lay_out(plan: tuple[Row, ...], entries: Entries, page: Page) -> None:
    title, *state = entries.header
    for entry in (title, entries.last, *entries.task_summary()[:1], *state):
        page.show(entry, LEAST_ROOM)
    # However small the budget, the symptom is shown, and in a large one it leaves room for its causes.
    for entry in (*entries.symptom(), *state):
        page.show(entry, BRIEF_ROOM // 2)
    with page.keeping_back(SHARE_OF_EXAMPLES):
        page.show_each(entries.task_summary(), BRIEF_ROOM // 2)
    with page.keeping_back(SHARE_OF_CAUSES if entries.has_causes() and page.is_roomy() else 0):
        page.show_each(entries.symptom(), BRIEF_ROOM)
    for row in plan:
        page.show_each(islice(row.pick(entries), row.most), row.room)
    entries.is_laid_out = True
    page.rewrite(entries.last)
    page.fill()
    if page.has_spare(0.15):
        # Lines too long for their usual room are better cut hard than left out.
        for row in plan:
            page.show_each(islice(row.pick(entries), row.most), LEAST_ROOM)
        page.fill()
    page.rewrite(entries.last)
