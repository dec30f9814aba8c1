"""Judges whether a step that produced an equal value is where the value came from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from agentlog.analysis.exchanges import new_input
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import LEAST_FOR_ROUTINE
from agentlog.analysis.origins.sightings import Described, Path, Sighting, is_number, leaves
from agentlog.analysis.origins.source_flow import UNKNOWN, is_named_in, last_name, names_in
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Flow

Evidence = Literal[
    "equal",
    "text",
    "descriptor",
    "id",
    "container",
    "rare",
    "arguments",
    "name",
    "asked",
    "request",
    "part",
    "assigned",
    "computed",
    "total",
    "changed",
]

_ROUND_NUMBERS = (0.1, 0.5, 100, 200, 500, 1000)
_GETTERS = frozenset(("get", "find", "lookup", "look", "fetch", "load", "read", "search", "query", "parse"))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_NEIGHBOURHOOD = 10
_CALLS_COMPARED = 2_000
_REQUESTS_COMPARED = 50


@dataclass(frozen=True)
class Sought:
    var: str
    data: Any
    before: int
    """Only steps that had ended by this time can have produced it."""
    clues: frozenset[Any] = frozenset()
    """Telling values that stood beside it."""
    is_central: bool = True
    """It is on the failing line, or is an argument."""
    outermost: Step | None = None
    """The top-level step within which it was held."""
    aliases: tuple[str, ...] = ()
    """What other frames call it."""
    was_collected: bool = False
    """It stands in a list, so it may be from long before the values beside it."""
    flow: Flow = field(default_factory=lambda: UNKNOWN)
    texts: frozenset[str] = frozenset()
    """Those of the clues that are all of a variable. A caller's list may hold every task's."""
    is_a_models: bool = False
    """It was parsed from JSON text, which is how only a model's tool call gives a record."""

    @cached_property
    def names(self) -> list[list[str]]:
        """The words of each expression's last name: `row["unit_price"]` gives unit and price."""
        found = (re.findall(r"[^\W\d]\w*", var) for var in (self.var, *self.aliases))
        return [spelled for names in found if names and (spelled := words(names[-1]))]


def words(name: str) -> list[str]:
    return [word.lower().removesuffix("s") for word in _WORD.findall(name)]


def is_common(data: Any) -> bool:
    """Whether unrelated parts of a program often hold this value."""
    if type(data) in (dict, list):
        first = [leaf for _, leaf in islice(leaves(data), 4)] if data else []
        is_keyed = type(data) is dict and len(data) > 1
        return not is_keyed and len(first) < 4 and all(not leaf or is_common(leaf) for leaf in first)
    if is_number(data):
        return data in _ROUND_NUMBERS or (abs(data) < 100 and data % 1 == 0)
    if type(data) is str:
        return (len(data.strip()) <= 2 and data.isascii()) or data in ("nan", "inf", "-inf")
    return type(data) is not Described or len(data.json) < 40


class Judge:
    def __init__(self, calls: Mapping[str, list[Step]], odd: Mapping[Step, Finding]) -> None:
        self._calls = calls
        self._odd = odd

    def choose(
        self, sought: Sought, sightings: Sequence[Sighting], holders: set[Step]
    ) -> tuple[Sighting, Evidence] | None:
        """`holders` produced a container in which the value stands. Equally good steps give no answer."""
        ranked = [(self._rank(sought, sighting, holders), sighting) for sighting in sightings]
        best = max((rank for rank, _ in ranked), default=None)
        tied = [sighting for rank, sighting in ranked if rank == best]
        if not tied:
            return None
        if len(beside := _asked_at_once(tied)) > 1:
            tied = _best_fitting(beside, sought)
            if len({one.step for one in tied}) > 1:
                return None
        newest = tied[-1]
        if any(other.step is not newest.step for other in tied) and not self._stands_for(
            newest, tied, sought
        ):
            return None
        evidence = self._evidence(sought, newest, holders)
        return (newest, evidence) if evidence else None

    def is_by_chance(self, sighting: Sighting, data: Any) -> bool:
        """Some step was bound to produce the number: a small one in many texts, or one of many close ones."""
        if not is_number(data):
            return False
        if sighting.form == "text" and is_common(data):
            return len(self._calls[sighting.step.name]) >= LEAST_FOR_ROUTINE
        others = list(sighting.around) if type(sighting.around) is list else []
        others += (_at(sighting.path, step) for step in self._calls[sighting.step.name][-_CALLS_COMPARED:])
        decimals = len(repr(data).removesuffix(".0").partition(".")[2])
        reach = _NEIGHBOURHOOD * 10.0**-decimals
        return len({other for other in others if is_number(other) and 0 < abs(other - data) <= reach}) >= 3

    def numbers_at(self, step: Step, path: Path, before: int) -> list[float]:
        """In the results of the calls of its tool."""
        return list(filter(is_number, (_at(path, call) for call in self._calls_before(step, before))))

    def _rank(self, sought: Sought, sighting: Sighting, holders: set[Step]) -> tuple[bool, ...]:
        return (
            sighting.step in holders,
            _is_assigned(sought, sighting),
            is_named_in(sought.flow, sighting.step),
            sighting.form != "text",
            self._is_rare(sighting) and is_common(sought.data),
            _shares_arguments(sought, sighting.step),
            _is_under_its_name(sought, sighting),
            _is_named_for(sought, sighting),
            any(step is sought.outermost for step in lineage(sighting.step)),
            not sighting.path,
        )

    def _stands_for(self, newest: Sighting, tied: list[Sighting], sought: Sought) -> bool:
        """Of several calls of one tool, the newest: if they were the same call, or none came after it."""
        step = newest.step
        if any(other.step.name != step.name for other in tied):
            return False
        if step.tag != "llm" and all(other.step.args == step.args for other in tied):
            return True
        return self._is_latest(step, sought) and (self._is_rare(newest) or not is_common(sought.data))

    def _evidence(self, sought: Sought, sighting: Sighting, holders: set[Step]) -> Evidence | None:
        step, data = sighting.step, sought.data
        has_its_name = _is_under_its_name(sought, sighting)
        if not is_common(data) and (has_its_name or not self.is_by_chance(sighting, data)):
            return sighting.form
        if step in holders and has_its_name:
            return "container"
        is_whole = not sighting.path and sighting.form == "equal"
        # Any procedure returns None, so None tells only of a tool that should have found something.
        answers = data is not None or not is_whole or self._can_answer(step)
        if sighting.form == "equal" and answers and _shares_arguments(sought, step):
            is_telling = (
                data is None or has_its_name or _is_named_for(sought, sighting) or self._is_rare(sighting)
            )
            if (is_whole or has_its_name) and (is_telling or not is_common(data)):
                return "rare" if self._is_rare(sighting) else "arguments"
        if self._is_about_something_else(sought, step):
            return None
        is_in_reach = is_named_in(sought.flow, step) or not (names_in(sought.flow) or data in ([], {}))
        if self._is_rare(sighting) and is_in_reach and sought.is_central and (is_whole or has_its_name):
            return "rare"
        if _is_assigned(sought, sighting):
            return "assigned"
        if has_its_name and sought.is_central and sighting.form == "equal":
            return "name" if step.tag == "llm" or self._is_latest(step, sought) else None
        if not self._is_latest(step, sought):
            return None
        if is_whole and answers and _is_named_for(sought, sighting):
            return "name"
        is_all_it_said = step.tag == "llm" and sighting.form == "text" and len(sighting.around.split()) == 1
        return "text" if is_all_it_said and sought.is_central and data not in (0, 1) else None

    def _is_rare(self, sighting: Sighting) -> bool:
        odd = self._odd.get(sighting.step)
        return odd is not None and odd.path == sighting.path

    def _calls_before(self, step: Step, moment: int) -> list[Step]:
        """The last few thousand of its name."""
        calls = self._calls[step.name]
        end = bisect_right(calls, moment, key=lambda call: call.started)
        return calls[max(0, end - _CALLS_COMPARED) : end]

    def _is_latest(self, step: Step, sought: Sought) -> bool:
        calls = reversed(self._calls_before(step, sought.before))
        return next((call for call in calls if call.end and call.end.ended <= sought.before), None) is step

    def _can_answer(self, step: Step) -> bool:
        results = (call.result for call in self._calls[step.name][:_CALLS_COMPARED])
        is_getter = not _GETTERS.isdisjoint(words(step.name))
        return is_getter or any(result and result.d.get("t") != "NoneType" for result in results)

    def _is_about_something_else(self, sought: Sought, step: Step) -> bool:
        """Another call of the tool had the arguments that stand beside the value, and this one had not."""
        if not sought.clues or sought.was_collected or _shares_arguments(sought, step):
            return False
        calls = reversed(self._calls_before(step, sought.before))
        return any(_shares_arguments(sought, call) for call in calls)


def _at(path: Path, step: Step) -> Any:
    found = step.end.result.data if step.end and step.end.result else None
    for key in path:
        found = found.get(key) if type(found) is dict else None
    return found


def _shares_arguments(sought: Sought, step: Step) -> bool:
    """The first telling argument of the step, which says what it was about, stands beside the value."""
    given = [value.data for value in step.args.values() if type(value.data) in (str, int, float)]
    telling = [data for data in given if not is_common(data)]
    return bool(telling) and telling[0] in sought.clues


def _asked_at_once(sightings: list[Sighting]) -> list[Sighting]:
    """Those in model calls that were open when the newest began, so that their order tells nothing."""
    newest = sightings[-1].step
    calls = (one for one in sightings[-_REQUESTS_COMPARED:] if one.step.tag == newest.tag == "llm")
    return [one for one in calls if one.step.end and one.step.end.ended > newest.started]


def _best_fitting(sightings: list[Sighting], sought: Sought) -> list[Sighting]:
    """By the id of a reply that was at hand, and else by the variables' texts that the request holds."""

    def fit(call: Step) -> tuple[bool, int]:
        asked = "\n".join(new_input(call))
        return bool(call.answer and call.answer.id in sought.clues), sum(one in asked for one in sought.texts)

    fits = [fit(one.step) for one in sightings]
    best = max(fits)
    return [one for one, own in zip(sightings, fits, strict=True) if own == best]


def _is_assigned(sought: Sought, sighting: Sighting) -> bool:
    return not sighting.path and sighting.form != "text" and last_name(sighting.step) in sought.flow.results


def _is_under_its_name(sought: Sought, sighting: Sighting) -> bool:
    keys = [key for key in sighting.path if type(key) is str]
    return bool(keys) and words(keys[-1]) in sought.names


def _is_named_for(sought: Sought, sighting: Sighting) -> bool:
    if sighting.path or sighting.step.tag == "llm":
        return False
    return any(set(name) <= set(words(sighting.step.name)) for name in sought.names)
