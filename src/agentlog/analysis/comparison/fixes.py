"""Which differences between two runs come with mending the failures that are gone."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from agentlog.analysis.actions import Actions
from agentlog.analysis.comparison.alignment import Pair
from agentlog.analysis.failures import Incident, failure_identity
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.sightings import is_number
from agentlog.analysis.step_tree import enclosing

MOST_TRACED = 20
"""Of the failures that are gone. Each takes a search of the whole run."""

_OF_FORM = ("KeyError", "AttributeError", "TypeError", "NameError")


class Fix:
    def __init__(self, baseline: Investigation, gone: list[Incident], pairs: list[Pair]) -> None:
        self._errors, self._pairs = [incident.failure.error for incident in gone], pairs
        self._actions = Actions([pair.b.step for pair in pairs if pair.b])
        trails = [baseline.about(incident).trail for incident in gone[:MOST_TRACED]]
        causes = {step for trail in trails for step in (*trail.causes, *trail.background)}
        self.causes = causes | enclosing([*causes, *(incident.innermost for incident in gone)])
        """The baseline's steps that produced or passed the values of those failures, or ran them."""

    def explains(self, pair: Pair) -> bool:
        """A mended run may go another way, but should not act otherwise before it comes to the fix."""
        if not self._errors or pair.b is None:
            return False
        is_an_effect = pair.b.step.tag == "tool" and self._actions.took_effect(pair.b.step)
        return not is_an_effect or pair in self._from_the_fix_on

    def is_needless(self, difference: tuple[str, Any, Any]) -> bool:
        """Another number in a result mends no missing key or wrong type."""
        _, old, new = difference
        if not (is_number(old) and type(old) is type(new)):
            return False
        return all(
            one.type in _OF_FORM and "NoneType" not in one.message and str(old) not in one.message
            for one in self._errors
        )

    @cached_property
    def _from_the_fix_on(self) -> set[Pair]:
        turn = min(self._moments_of_change(), default=math.inf)
        found, at = set[Pair](), math.inf
        for pair in reversed(self._pairs):
            # A new call counts as late as the baseline's next step, which it may be preparing.
            at = pair.a.step.started if pair.a else at
            if at >= turn or (pair.a and pair.a.step in self.causes):
                found.add(pair)
        return found - set(self._repeats())

    def _moments_of_change(self) -> Iterator[int]:
        """Of the baseline: the failures that are gone, and the calls on their trails that now differ."""
        gone = set(map(failure_identity, self._errors))
        for a, b in ((pair.a, pair.b) for pair in self._pairs if pair.a):
            step = a.step
            has_failed = step.failure is not None and failure_identity(step.failure.error) in gone
            is_same = b is not None and (a.input_key, a.outcome_key) == (b.input_key, b.outcome_key)
            if step.tag != "span" and (has_failed or (step in self.causes and not is_same)):
                yield step.started
            elif step.failure and has_failed:
                yield step.failure.at

    def _repeats(self) -> Iterator[Pair]:
        """The new run does twice in a row what the baseline did once."""
        made = Counter((pair.a.kind, pair.a.input_key) for pair in self._pairs if pair.a)
        calls = (pair for pair in self._pairs if pair.b and pair.b.step.tag == "tool")
        for first, again in pairwise(calls):
            a, b = first.a, again.b
            if a and b and not again.a and a.step.status == "ok" and b.step.args:
                is_same = (a.kind, a.input_key) == (b.kind, b.input_key)
                yield from [again] if is_same and made[a.kind, a.input_key] == 1 else ()
