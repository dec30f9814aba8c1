"""Tells the step that made a value from those that only carried it."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import Search, Sighting, is_number
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step

MAX_REQUESTS_READ = 20


class Carriers:
    def __init__(self, given: Search) -> None:
        self._given = given

    def set_apart(self, sightings: list[Sighting], data: Any) -> tuple[list[Sighting], list[Step]]:
        """Sets apart the steps that were given the value, or had it from a step inside them."""
        is_telling = not is_common(data)
        sightings = _without_drafts(sightings)
        steps = {one.step: one for one in sightings if is_telling or one.form == "equal"}
        outer = {ancestor for step in steps for ancestor in lineage(step.parent)}
        relays = {step for step in steps if step in outer or (is_telling and self.was_given(step, data))}
        relays |= set(filter(exchanges.is_a_final_tool, steps))
        if is_telling and type(data) in (str, int, float):
            # A model that repeats what it was shown is the source only of a whole answer with no earlier one.
            first = next((step for step, one in steps.items() if step not in relays), None)
            models = [
                step
                for step, one in steps.items()
                if step.tag == "llm" and (step is not first or one.is_aside)
            ]
            relays |= set(models[:-MAX_REQUESTS_READ])
            relays |= {step for step in models[-MAX_REQUESTS_READ:] if exchanges.was_shown(step, data)}
        makers = [one for one in sightings if one.step not in relays]
        return makers, [step for step in steps if step in relays]

    def was_given(self, step: Step, data: Any) -> bool:
        return any(one.form != "text" for one in self._given.within(step, data))

    def was_held_before(self, first_source: Step, data: Any) -> bool:
        """The program passed this text or structure around before any step produced it, so it is its own."""
        if is_number(data):
            return False
        inside = set(lineage(first_source))
        given = self._given.find(data, range(first_source.started), lambda step: step not in inside)
        return any(one.form != "text" for one in given)


def _without_drafts(sightings: list[Sighting]) -> list[Sighting]:
    """A typed answer that was refused and then given again has most of its fields in both replies."""
    typed = [one for one in sightings if one.path and one.step.tag == "llm"][-MAX_REQUESTS_READ:]
    drafts = {
        one.step
        for one, again in pairwise(typed)
        if (one.step.name, one.path) == (again.step.name, again.path) and one.step is not again.step
        if exchanges.has_history(again.step) and all(map(exchanges.is_an_answer, (one.step, again.step)))
    }
    return [one for one in sightings if one.step not in drafts]
