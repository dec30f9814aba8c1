"""What the program's source says about where a value can have come from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice

from agentlog.analysis.findings import Finding
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Flow

UNKNOWN = Flow(unread=["?"])
MAX_NAMES = 3
MAX_SUSPECTS = 2
_CALLS_COMPARED = 2_000
_OF_LIBRARIES = re.compile(
    r"call|execute|fetch\w*|find\w*|get|json|loads?|map|open|parse|post|query|read\w*|request|run|search|send|text"
)
"""A call is known by its last name alone, and `db.execute` is not the program's `Agent.execute`."""


def names_in(flow: Flow) -> list[str]:
    return [*flow.results, *flow.inputs, *flow.near]


def last_name(step: Step) -> str:
    """As a call to it is written: `query` for the tool `Client.query`."""
    return step.name if step.tag == "llm" else step.name.rpartition(".")[2]


def is_named_in(flow: Flow, step: Step) -> bool:
    """Whether the source calls this step, or a step or function that it ran inside."""
    names = names_in(flow)
    return bool(names) and any(name in names for name in (*map(last_name, lineage(step)), *helpers_of(step)))


def helpers_of(step: Step) -> list[str]:
    """A program seldom calls the SDK where it uses the reply, but through functions of its own."""
    return [name for name in step.request.via if not _OF_LIBRARIES.fullmatch(name)] if step.request else []


class Callees:
    """The steps that the names in a flow stand for."""

    def __init__(self, calls: Mapping[str, list[Step]], odd: Mapping[Step, Finding]) -> None:
        self._odd = odd
        self._calls: dict[str, list[Step]] = {}
        for steps in calls.values():
            if steps[0].tag in ("tool", "llm", "span"):
                known = self._calls.get(name := last_name(steps[0]))
                self._calls[name] = sorted(known + steps, key=lambda step: step.started) if known else steps

    def is_whole(self, flow: Flow) -> bool:
        """Whether the flow names every step that the value can have come from."""
        return all(name in self._calls for name in flow.unread)

    def allows(self, flow: Flow, step: Step) -> bool:
        """Where the flow names recorded calls, a step of another name is not its source."""
        return is_named_in(flow, step) or self._calls.keys().isdisjoint((*flow.results, *flow.inputs))

    def sole_calls(self, flow: Flow, before: int) -> list[Step]:
        """Of the calls that went into the value, those that were made just once, and so leave no doubt."""
        each = (self._ended(name, before) for name in (*flow.results, *flow.inputs))
        sole = [calls[0] for calls in each if len(calls) == 1]
        # After a failure, the variable holds whatever the program put in place of the result.
        sound = [step for step in sole if step.status == "ok" and (step.result or step.answer)]
        return list(dict.fromkeys(sound))[:MAX_NAMES]

    def suspects(
        self, flow: Flow, before: int, clues: frozenset[object], named: Collection[Step]
    ) -> Iterator[Step]:
        """For each call that has a part in the value: those that failed or were odd, else the likeliest.

        The `named` steps produced something that the error's message quotes.
        """
        names = (name for name in names_in(flow) if name in self._calls or name not in flow.near)
        each = filter(None, (self._ended(name, before) for name in names))
        for calls, _ in zip(each, range(MAX_NAMES), strict=False):
            quoted = {step for step in calls if step in named}
            is_about = quoted.__contains__ if quoted else lambda step: _first_argument(step) in clues
            unsound = [step for step in calls if step in self._odd or step.status == "error"]
            newest = islice(filter(is_about, reversed(calls)), 1)
            likeliest = [*filter(is_about, unsound)] or [*newest, *unsound[::-1]]
            yield from likeliest[:MAX_SUSPECTS] or calls[-1:]

    def newest(self, flow: Flow, before: int) -> list[Step]:
        names = (name for name in names_in(flow) if name in self._calls)
        return [step for name in names for step in self._ended(name, before)[-1:]]

    def last_through(self, name: str, before: int) -> Step | None:
        """The newest step of that name, or else the newest model call within a function of that name."""
        return next(
            reversed(_ended(self._calls.get(name) or self._through_helpers.get(name, []), before)), None
        )

    def recent(self, flow: Flow, before: int) -> list[Step]:
        return [step for name in names_in(flow) for step in self._ended(name, before)]

    @cached_property
    def _through_helpers(self) -> dict[str, list[Step]]:
        """A helper may make other calls too, so these do not account for all of a value."""
        found: dict[str, list[Step]] = {}
        models = (step for steps in self._calls.values() if steps[0].tag == "llm" for step in steps)
        for step in sorted(models, key=lambda step: step.started):
            for name in dict.fromkeys(helpers_of(step)):
                found.setdefault(name, []).append(step)
        return found

    def _ended(self, name: str, before: int) -> list[Step]:
        return _ended(self._calls.get(name) or self._from_one_place.get(name, []), before)

    @cached_property
    def _from_one_place(self) -> dict[str, list[Step]]:
        """Where several functions use a helper, its name does not tell their calls apart."""
        return {
            name: calls
            for name, calls in self._through_helpers.items()
            if len({tuple(via[via.index(name) :]) for via in map(helpers_of, calls)}) == 1
        }


def _ended(calls: list[Step], before: int) -> list[Step]:
    end = bisect_right(calls, before, key=lambda call: call.started)
    newest = calls[max(0, end - _CALLS_COMPARED) : end]
    return [step for step in newest if step.end and step.end.ended <= before]


def _first_argument(step: Step) -> object:
    for value in step.args.values():
        if type(value.data) in (str, int, float):
            return value.data
    return None
