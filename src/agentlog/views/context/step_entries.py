"""Gives each step and failure at most one entry, and none where another line tells of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from agentlog.analysis.errors import errors_in, is_on_purpose
from agentlog.analysis.failures import Incident, is_an_attempt
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.views.context.action_lines import ActionLines
from agentlog.views.context.error_lines import error_line
from agentlog.views.context.line import USUAL_ROOM, Line
from agentlog.views.context.page import Entry, Page
from agentlog.views.context.sections import Section, line_entry
from agentlog.views.context.step_writer import ROOM_OF_A_ROW, StepWriter, are_alike
from agentlog.views.context.terse import is_told_by, terse_error, without_arguments, without_values

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

MOST_IN_A_TABLE = 100
ROWS_OF_A_ROUTINE = 12
"""A job with more calls than a table holds is only sampled, and a few rows show it as well as many."""
MOST_TRACED_FAILURES = 3
MOST_TRACED_TESTS = 10


class StepEntries:
    def __init__(self, case: Investigation, page: Page, actions: ActionLines, *, is_tight: bool) -> None:
        self._case, self._page, self._is_tight = case, page, is_tight
        self.steps: dict[Step, Entry] = {}
        self.failures: dict[Incident, Entry] = {}
        self._tables: dict[Step, tuple[Entry, list[Step]]] = {}
        """By the most telling step of the job."""
        self.writer = StepWriter(case, actions, self._text_of, self._error_text_of, is_tight=is_tight)

    def of_steps(self, steps: Iterable[Step], section: Section) -> Iterator[Entry]:
        """A step that is on the page stays in its section."""
        in_rows = self.in_rows() if section >= Section.OTHER_STEPS else ()
        for step in steps:
            is_on_another_line = (step.failure and step.tag == "error") or (step.end and is_an_attempt(step))
            if not (is_on_another_line or step in in_rows or self._is_told(step)):
                if not self.has_line(step):
                    write = partial(self.writer.line, step)
                    self.steps[step] = line_entry(write, section, step.started, step.number)
                yield self.steps[step]

    def of_job(self, alike: list[Step]) -> Iterator[Entry]:
        """One line for those of the steps that have none. The more room it has, the more of them."""
        if alike[0] not in self._tables or self._tables[alike[0]][0] not in self._page:
            steps = [step for step in alike if not (self.has_line(step) or self._is_told(step))]
            steps = steps[:ROWS_OF_A_ROUTINE] if len(alike) > MOST_IN_A_TABLE else steps
            if len(steps) < 2:
                return
            write = partial(self.writer.line_with_rows, steps)
            self._tables[alike[0]] = line_entry(write, Section.CALLS, steps[0].started), steps
        yield self._tables[alike[0]][0]

    def of_failure(self, incident: Incident) -> Entry:
        if incident not in self.failures:
            position, origins = len(self.failures), []
            most = MOST_TRACED_TESTS if incident.tests else MOST_TRACED_FAILURES
            if position < most and not incident.was_retried:
                self.writer.traced[incident] = self._case.about(incident)
                origins = self.writer.traced[incident].trail.origins
            is_symptom = incident is self._case.incident
            section = Section.FAILURE if is_symptom else Section.OTHER_FAILURES
            self.failures[incident] = line_entry(
                partial(self._error_line, incident, origins),
                Section.ROUTINE if incident.was_retried else section,
                position,
            )
        return self.failures[incident]

    def has_line(self, step: Step) -> bool:
        return step in self.steps and self.steps[step] in self._page

    def in_rows(self) -> set[Step]:
        tables = self._tables.values()
        return {step for entry, steps in tables for step in steps[: entry.room // ROOM_OF_A_ROW]}

    def is_in_the_symptom(self, other: Incident) -> bool:
        incident, error = self._case.incident, other.failure.error
        shown = errors_in(incident.failure.error) if incident else []
        return any((each.type, each.message) == (error.type, error.message) for each in shown)

    def _is_told(self, step: Step) -> bool:
        """In a small budget, one line does for equal calls."""
        if not self._is_tight or self.has_line(step) or step in self.writer.in_full:
            return False
        if self.writer.only_asks(step) or self._is_on_the_error_line(step):
            return True
        return any(self.has_line(other) and are_alike(other, step) for other in self.steps)

    def _is_on_the_error_line(self, step: Step) -> bool:
        """A tool that raised in its own frame, whose locals on the page are still its arguments."""
        incident = self._case.incident
        if incident not in self.failures or step is not incident.innermost or step in self._case.odd:
            return False
        return is_told_by(step, incident.failure.error, self.failures[incident].text)

    def _text_of(self, step: Step) -> str:
        return self.steps[step].text if self.has_line(step) else ""

    def _error_text_of(self, step: Step) -> str:
        lines = (entry.text for incident, entry in self.failures.items() if step in incident.all_steps)
        return "".join(lines)

    def _error_line(self, incident: Incident, origins: list[Origin], room: int) -> Line:
        is_symptom = incident is self._case.incident
        was_caught = self._case.was_survived if is_symptom else not self.is_in_the_symptom(incident)
        line = error_line(incident, self._case.recording.session, room, origins, was_caught)
        if self._is_tight and self._page.is_small() and self._is_in_passing(incident, room):
            line = without_values(line)
        if incident in self._case.fallen_back_from:
            line["resolved"] = True
        if self._page.is_small() and not is_symptom:
            line = without_arguments(line, self._text_of(incident.innermost))
        return terse_error(line) if self._is_tight else line

    def _is_in_passing(self, failure: Incident, room: int) -> bool:
        """A retry ended it. Or it is a refusal that was caught before a crash, whose causes need the room."""
        case = self._case
        has_crashed = case.incident is not None and case.incident.ended_run
        is_a_refusal = failure.how is None and failure.was_handled and is_on_purpose(failure.root_error)
        if failure.was_retried or not (has_crashed and is_a_refusal and room < USUAL_ROOM):
            return failure.was_retried
        near = {*case.trail.causes} - {*case.trail.unlike} - case.trail.only_read
        around = (step for one in failure.all_steps for step in lineage(one))
        return near.isdisjoint(around) and not self.is_in_the_symptom(failure)
