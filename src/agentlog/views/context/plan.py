"""The context: the order in which the steps that explain a failure get their share of a token budget."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice

from agentlog.journal.recording import Recording, Step
from agentlog.views.context.entries import Entries, Section
from agentlog.views.context.page import LEAST_ROOM, Entry, Page
from agentlog.views.context.selection import select
from agentlog.views.context.step_lines import USUAL_ROOM

BRIEF_ROOM = 48
FAIR_ROOM = 80
AMPLE_ROOM = 480
VAST_ROOM = 1440
MOST_TELLING = 12
MOST_EXAMPLES = 24
LINES_OF_A_JOB = 2
TOKENS_OF_A_LINE = 60
SHARE_OF_CAUSES = 0.35


def render_context(recording: Recording, max_tokens: int, *, is_quick: bool = False) -> str:
    return _Context(recording, max_tokens, is_quick).render()


class _Context:
    def __init__(self, recording: Recording, max_tokens: int, is_quick: bool) -> None:
        self._chosen = select(recording)
        self._page = Page(max_tokens, is_quick=is_quick)
        self._entries = Entries(recording, self._chosen, self._page)
        self._is_crowded = len(self._chosen.steps) * TOKENS_OF_A_LINE > max_tokens

    def render(self) -> str:
        page, chosen, entries = self._page, self._chosen, self._entries
        title, *state = entries.header()
        for entry in (title, entries.last, *state):
            page.show(entry, LEAST_ROOM)
        self._show_failure(state)
        if chosen.steps:
            self._show_evidence()
        else:
            page.show_each(entries.stacks, USUAL_ROOM)
        for entry in (*entries.evidence(Section.BACKGROUND), *state):
            page.show(entry, USUAL_ROOM)
        page.show_each(entries.notices[:10], USUAL_ROOM)
        if chosen.steps:
            self._show_variety()
        page.show_each(entries.diffs, BRIEF_ROOM)
        page.show_each(entries.of_sessions(reversed(chosen.steps)), BRIEF_ROOM)
        entries.is_laid_out = True
        page.rewrite(entries.last)
        page.fill()
        if page.has_spare(0.15):
            # Lines too long for their usual room are better cut hard than left out.
            self._show(reversed(chosen.steps), LEAST_ROOM)
            failures = entries.of_failures(chosen.failures[:10])
            page.show_each([*failures, *entries.notices[:10], *entries.diffs], LEAST_ROOM)
            page.fill()
        page.rewrite(entries.last)
        return page.text()

    def _show_failure(self, state: list[Entry]) -> None:
        page, chosen, entries = self._page, self._chosen, self._entries
        lead = list(entries.of_failures(chosen.leading_failures[:1]))
        if chosen.was_stopped:
            self._show(chosen.in_flight[:1], BRIEF_ROOM, Section.STOPPED_IN)
        page.show_each(entries.stacks[:1], BRIEF_ROOM)
        for entry in lead:
            page.show(entry, BRIEF_ROOM // 3)
        for entry in state:
            page.show(entry, BRIEF_ROOM // 2)
        with page.keeping_back(SHARE_OF_CAUSES if chosen.causes and page.is_roomy() else 0):
            page.show_each(lead, BRIEF_ROOM)
        page.show_each(entries.notices[:2], BRIEF_ROOM)

    def _show_evidence(self) -> None:
        """Many lines in brief come before one in full, so each kind of evidence is visited more than once."""
        page, chosen, entries = self._page, self._chosen, self._entries
        failures = chosen.leading_failures
        flight = Section.STOPPED_IN if chosen.was_stopped else Section.IN_FLIGHT
        self._show(chosen.causes, BRIEF_ROOM, Section.CAUSES, most=2)
        page.show_each(entries.of_failures(failures[:1]), BRIEF_ROOM)
        self._show(chosen.causes, BRIEF_ROOM, Section.CAUSES, most=5)
        self._show(chosen.in_flight[:2], BRIEF_ROOM, flight)
        if chosen.causes:
            self._widen(FAIR_ROOM)
        self._show(chosen.striking(1 if failures else 3), BRIEF_ROOM, Section.ODD)
        page.show_each(entries.of_failures(failures[:2]), BRIEF_ROOM)
        self._widen(FAIR_ROOM)
        if not chosen.causes:
            self._show(chosen.background, BRIEF_ROOM, Section.BACKGROUND, most=2)
            self._show_telling(3, FAIR_ROOM)
        self._show(chosen.causes, BRIEF_ROOM, Section.CAUSES)
        self._show(chosen.causes, USUAL_ROOM, Section.CAUSES, most=2)
        self._widen(USUAL_ROOM, Section.CAUSES)
        page.show_each(entries.stacks, USUAL_ROOM)
        self._show(chosen.in_flight[:20], BRIEF_ROOM, flight)
        page.show_each(entries.of_failures(failures[:3]), BRIEF_ROOM)
        self._show_telling(MOST_TELLING // 2, USUAL_ROOM)
        page.show_each(entries.of_failures(failures[:10]), BRIEF_ROOM)
        self._show(chosen.striking(6), BRIEF_ROOM, Section.ODD)
        self._show(chosen.background, BRIEF_ROOM, Section.BACKGROUND, most=12)

    def _show_variety(self) -> None:
        """What differs from all that is shown comes before more of the same."""
        page, chosen, entries = self._page, self._chosen, self._entries
        ranking = chosen.ranking
        self._show_telling(MOST_TELLING, USUAL_ROOM)
        self._widen(AMPLE_ROOM, Section.ODD)
        self._show_telling(MOST_TELLING // 2, AMPLE_ROOM)
        self._show_telling(MOST_TELLING, USUAL_ROOM, only_notable=False)
        page.show_each(entries.of_failures(chosen.failures[:10]), BRIEF_ROOM)
        self._show(chosen.steps[:-4:-1], BRIEF_ROOM)
        page.show_each(entries.diffs[:1], USUAL_ROOM)
        self._show(filterfalse(entries.has_line, chosen.distinct_oddities()), BRIEF_ROOM, Section.ROUTINE, 6)
        self._show(filterfalse(entries.has_line, ranking.examples), FAIR_ROOM, most=MOST_EXAMPLES)
        page.show_each(entries.of_sessions(), BRIEF_ROOM)
        self._widen(AMPLE_ROOM)
        self._show_telling(MOST_TELLING, AMPLE_ROOM)
        self._widen(VAST_ROOM, Section.ODD)
        self._show_telling(MOST_TELLING // 2, VAST_ROOM)
        page.show_each(entries.of_failures(chosen.failures), BRIEF_ROOM)
        self._show(
            (step for step, odd in chosen.odd.items() if not odd.is_routine), BRIEF_ROOM, Section.ODD, 10
        )
        self._show(ranking.examples, FAIR_ROOM)
        self._show_telling(len(ranking.telling), FAIR_ROOM, VAST_ROOM, only_notable=False)
        self._show(reversed(chosen.steps), BRIEF_ROOM)

    def _show_telling(
        self, most: int, room: int, table_room: int = USUAL_ROOM, *, only_notable: bool = True
    ) -> None:
        """Where there is no space for a line each, a job gets a few lines and then one table."""
        ranking, done = self._chosen.ranking, set[tuple[Step, bool]]()
        for step in ranking.telling[: ranking.notable if only_notable else None]:
            alike = ranking.alike[step]
            is_row = (
                self._is_crowded and len(alike) > LINES_OF_A_JOB + 1 and step not in alike[:LINES_OF_A_JOB]
            )
            if len(done) >= most or not self._page.has_spare(0.01):
                return
            if is_row and (alike[0], True) in done:
                continue
            table = self._entries.of_job(alike) if is_row else None
            done.add((alike[0], True) if table else (step, False))
            if table:
                self._page.show(table, table_room, least=BRIEF_ROOM // 3)
            else:
                self._show([step], room)

    def _show(
        self,
        steps: Iterable[Step],
        room: int,
        section: Section = Section.OTHER_STEPS,
        most: int | None = None,
    ) -> None:
        self._page.show_each(islice(self._of_steps(steps, section), most), room)

    def _of_steps(self, steps: Iterable[Step], section: Section) -> Iterator[Entry]:
        in_rows = self._entries.in_rows() if section is Section.OTHER_STEPS else ()
        for step in steps:
            if not (step.failure and step.tag == "error") and step not in in_rows:
                yield self._entries.of_step(step, section)

    def _widen(self, room: int, until: Section = Section.BACKGROUND) -> None:
        for entry in self._entries.evidence(until):
            self._page.show(entry, room)
