"""Where values came from. Each link names its evidence, and no link is better than a wrong one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.values import Value
from agentlog.views import exchanges
from agentlog.views.failures import Incident, leading_frame
from agentlog.views.neighbours import lineage
from agentlog.views.oddities import Oddity
from agentlog.views.origins_evidence import Evidence, Judge, Sought, is_common
from agentlog.views.origins_search import Search, Sighting, comparable, leaves, path_text

MAX_SOUGHT = 30
MAX_MEMBERS = 4
MAX_HANDLERS = 3
_TOOLS_BEFORE_A_MODEL = 8

Named = tuple[str, Value, bool]
"""A value, what the program calls it, and whether it is central: on a failing line, or an argument."""


@dataclass(frozen=True, slots=True)
class Origin:
    var: str
    step: Step
    by: Evidence
    path: str = ""
    """Where it stands in what the step produced; empty if it is all of it."""
    around: Any = None
    """The record or the stretch of text in which it stands."""
    is_central: bool = True


@dataclass(slots=True)
class Trail:
    """One step back from some values."""

    origins: list[Origin] = field(default_factory=list)
    passed: list[Step] = field(default_factory=list)
    """Steps that were given a central value, or handed it on."""
    suspects: list[Step] = field(default_factory=list)
    """Steps that produced a value equal to a central one, with too little evidence for a link."""


class Origins:
    """Answers from the given steps only, which are in the order they started."""

    def __init__(self, steps: list[Step], oddities: Iterable[Oddity] = ()) -> None:
        self._steps = steps
        self._odd = {oddity.step: oddity for oddity in oddities if oddity.path is not None}
        self._trails: dict[Step, Trail] = {}

    def of_failure(self, incident: Incident) -> Trail:
        named = list(_values_of(incident.failure.error))
        # What a tool was called with counts even where no frame of it was captured.
        known = {name for name, _, _ in named}
        named += [
            (name, value, not named) for name, value in incident.innermost.args.items() if name not in known
        ]
        return self.of_values(named, incident.failure.at, incident.innermost)

    def of_step(self, step: Step) -> Trail:
        """Of a tool's arguments, or of the tool results in a model's request."""
        if step not in self._trails:
            named = [(name, value, True) for name, value in step.args.items()]
            trail = self.of_values(named, step.started, step) if named else Trail()
            self._trails[step] = Trail(self._read_by_model(step)) if step.tag == "llm" else trail
        return self._trails[step]

    def of_values(self, named: list[Named], before: int, at: Step) -> Trail:
        """For values that were held within the step `at`, at the time `before`."""
        forms = [(name, comparable(value), is_central) for name, value, is_central in named[:MAX_SOUGHT]]
        clues = frozenset(leaf for _, found, _ in forms for form in found[:1] for leaf in _telling(form))
        trail, inside = Trail(), set(lineage(at))
        linked: dict[int, list[Origin]] = {}
        containers: list[tuple[Any, Step]] = []
        # Containers first: where one came from is evidence for what it holds.
        for index in sorted(range(len(forms)), key=lambda index: not _is_container(forms[index][1])):
            name, found, is_central = forms[index]
            each = [Sought(name, form, before, clues, is_central, at.first.trace) for form in found]
            origin = next(filter(None, (self._trace(one, at, containers, trail) for one in each)), None)
            if origin is not None:
                linked[index] = [origin]
                containers += [(found[0], origin.step)] if _is_container(found) else []
            elif is_central and _is_container(found):
                members = _members(each[0], named[index][1])
                traced = (self._trace(member, at, containers, Trail()) for member in members)
                linked[index] = list({origin.step: origin for origin in traced if origin}.values())
        trail.origins = list(
            {(one.var, one.step): one for index in sorted(linked) for one in linked[index]}.values()
        )
        trail.passed = [step for step in dict.fromkeys(trail.passed) if step not in inside]
        return trail

    def asker(self, step: Step) -> Step | None:
        """The model call that asked for this tool."""
        span = step.fields.get("asked_by")
        return self._models.get(span) if type(span) is str else None

    def _trace(
        self, sought: Sought, at: Step, containers: list[tuple[Any, Step]], trail: Trail
    ) -> Origin | None:
        if _is_hidden(sought.data):
            return None
        if (asker := self.asker(at)) and asker.end and asker.end.ended <= sought.before:
            for sighting in self._produced.within(asker, sought.data):
                if sighting.path[1:] == (sought.var,) and sighting.form == "equal":
                    return Origin(sought.var, asker, "asked", is_central=sought.is_central)

        def had_ended(step: Step) -> bool:
            return step.end is not None and step.end.ended <= sought.before

        holders = {step for container, step in containers if _holds(container, sought.data)}
        sightings = self._produced.find(sought.data, had_ended, [*holders, *self._odd])
        sources, relays = self._without_relays(sightings, sought.data)
        chosen = self._judge.choose(sought, sources, holders)
        is_telling = not is_common(sought.data)
        if sought.is_central and is_telling:
            since = chosen[0].step.started if chosen else 0
            given = self._given.find(sought.data, lambda step: since <= step.started < sought.before)
            handlers = {one.step for one in given if one.form != "text"} | set(relays)
            trail.passed += sorted(handlers, key=lambda step: step.started)[-MAX_HANDLERS:]
        if chosen is None:
            suspects = dict.fromkeys(one.step for one in sources if is_telling or not one.path)
            trail.suspects += suspects if sought.is_central and len(suspects) <= MAX_HANDLERS else ()
            return None
        sighting, evidence = chosen
        around = _around(sighting, sought.data)
        return Origin(
            sought.var, sighting.step, evidence, path_text(sighting.path), around, sought.is_central
        )

    def _without_relays(self, sightings: list[Sighting], data: Any) -> tuple[list[Sighting], list[Step]]:
        """Sets apart the steps that were given the value, or had it from a step inside them."""
        steps = list(dict.fromkeys(sighting.step for sighting in sightings))
        if is_common(data):
            steps = list(dict.fromkeys(one.step for one in sightings if one.form == "equal"))
        outer = {ancestor for step in steps for ancestor in lineage(step.parent)}
        relays = {step for step in steps if step in outer or self._was_given(step, data)}
        if type(data) in (str, int, float) and not is_common(data):
            # A model that repeats what it was shown is not the source, if the source is known.
            first = next((step for step in steps if step not in relays), None)
            models = [step for step in steps if step.tag == "llm" and step is not first][-20:]
            relays |= {step for step in models if str(data).encode() in (step.request_body() or b"")}
        return [one for one in sightings if one.step not in relays], [
            step for step in steps if step in relays
        ]

    def _was_given(self, step: Step, data: Any) -> bool:
        return any(one.form != "text" for one in self._given.within(step, data))

    def _read_by_model(self, step: Step) -> list[Origin]:
        text = exchanges.new_input(step)
        earlier = (
            other
            for other in reversed(self._steps)
            if other.end and other.end.ended <= step.started and other.end.result
        )
        found = []
        for tool in islice(earlier, _TOOLS_BEFORE_A_MODEL if text else 0):
            forms = comparable(tool.result) if tool.result else []
            telling = [str(leaf)[:80] for form in forms[:1] for leaf in _telling(form) if len(str(leaf)) >= 4]
            if sum(map(len, telling)) >= 8 and all(part in text for part in telling[:3]):
                found.append(Origin("in", tool, "request"))
        return found[:MAX_HANDLERS]

    @cached_property
    def _produced(self) -> Search:
        return Search(self._steps, "produced")

    @cached_property
    def _given(self) -> Search:
        return Search(self._steps, "given")

    @cached_property
    def _models(self) -> Mapping[str, Step]:
        return {step.first.span: step for step in self._steps if (step.end or step.first).tag == "llm"}

    @cached_property
    def _judge(self) -> Judge:
        calls: dict[str, list[Step]] = {}
        for step in self._steps:
            calls.setdefault((step.end or step.first).name, []).append(step)
        return Judge(calls, self._odd)


def _values_of(error: Error) -> Iterator[Named]:
    """The failing lines of the error, its causes and its members; then their other locals; then callers."""
    errors = [error]
    for each in errors:
        errors += [*([each.cause] if each.cause else []), *each.members]
    leading = [frame for each in errors if (frame := leading_frame(each))]
    yield from ((name, value, True) for frame in leading for name, value in frame.values.items())
    yield from ((name, value, False) for frame in leading for name, value in frame.locals.items())
    for frame in error.frames:
        if frame.own and not any(frame is other for other in leading):
            yield from ((name, value, False) for name, value in (frame.values | frame.locals).items())


def _is_container(forms: list[Any]) -> bool:
    return bool(forms) and type(forms[0]) in (dict, list) and bool(forms[0])


def _is_hidden(data: Any) -> bool:
    """Two redacted values read the same, whatever they were."""
    return type(data) is str and data.startswith("<redacted:") and data.endswith(">")


def _telling(data: Any) -> list[Any]:
    """A long collection says nothing of which of its items was in hand, so only small ones count."""
    if type(data) is list and len(data) > MAX_MEMBERS:
        return []
    found = (leaf for path, leaf in islice(leaves(data), 12) if len(path) <= 2)
    return [
        leaf
        for leaf in found
        if type(leaf) in (str, int, float) and not is_common(leaf) and not _is_hidden(leaf)
    ]


def _holds(container: Any, data: Any) -> bool:
    return any(type(leaf) is type(data) and leaf == data for _, leaf in islice(leaves(container), 200))


def _members(sought: Sought, value: Value) -> list[Sought]:
    """Of a container that the program built: the item that differs from the rest, or else the first few."""
    items = dict(sought.data.items() if type(sought.data) is dict else enumerate(sought.data))
    odd = value.d.get("odd")
    keys = [odd["i"]] if type(odd) is dict and odd.get("i") in items else []
    if not keys and len(items) <= 3 * MAX_MEMBERS:
        keys = [key for key, item in items.items() if not is_common(item)][:MAX_MEMBERS]
    return [replace(sought, var=f"{sought.var}[{key!r}]", data=items[key]) for key in keys]


def _around(sighting: Sighting, data: Any) -> Any:
    if sighting.form != "text":
        return sighting.around if type(sighting.around) is dict and len(sighting.path) > 1 else None
    at = sighting.around.find(str(data).removesuffix(".0"))
    return "…" + sighting.around[at - 30 : at + 200] if at > 60 else None
