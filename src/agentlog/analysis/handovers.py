"""Which agent handed what to which, and the path of those that led to the run's symptom."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from agentlog.analysis import exchanges
from agentlog.analysis.agents import MAX_INPUT_STEPS, Agent, agents
from agentlog.analysis.errors import core_error, gist
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import comparable, leaves
from agentlog.analysis.origins.traced_values import is_hidden
from agentlog.analysis.passages import unescaped
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Failure
from agentlog.short_text import compact, parsed
from agentlog.values import Value, capture

MAX_AGENTS_BACK = 32
MAX_LEAVES = 100
LEAST_QUOTED = 4
_DECIMAL = re.compile(r"[1-9]\.[1-9]")
_TELLING_FIRST = ("handoff", "result", "next", "call")


class Passed(NamedTuple):
    name: str
    """Of the argument that it came in, or `prompt`."""
    value: Value
    is_one_of_many: bool
    """The argument holds other agents' results too."""


class Edge(NamedTuple):
    source: Agent
    """Always an earlier agent."""
    kind: Literal["handoff", "result", "call", "next"]
    passed: Passed | None


class Handovers:
    def __init__(self, case: Investigation) -> None:
        self.agents = agents(case.recording)
        self.incoming = _Edges(self.agents, _prompts(self.agents, case.recording.steps)).incoming
        self.failed = _ended_by(case.incident, self.agents) if case.incident else None
        """The agent in which the symptom was raised."""
        self._on_the_trail = {one for step in case.trail.sources for one in lineage(step)}
        self._failed_outside = case.incident is not None and self.failed is None

    def path(self) -> list[Agent]:
        """To the agent that failed, never finished, gave the failing value, or else came last."""
        unfinished = [agent for agent in self.agents if agent.status == "incomplete"]
        givers = [agent for agent in self.agents if agent.step in self._on_the_trail]
        path = [self.failed] if self.failed else (unfinished or givers or self.agents)[-1:]
        # An agent that was used as a tool answered its caller, and the program failed after that one.
        while self._failed_outside and path and (owner := path[0].owner) and owner.kind == "agent":
            path = [owner]
        while path and (edges := self.incoming[path[-1]]):
            path.append(min(edges, key=self._rank).source)
        return path[::-1]

    def _rank(self, edge: Edge) -> tuple[int, bool, int]:
        """Of several that gave it a result, the one that the failing value came from, or else the last."""
        is_aside = edge.source.step not in self._on_the_trail
        return _TELLING_FIRST.index(edge.kind), is_aside, -edge.source.started


def _ended_by(incident: Incident, found: list[Agent]) -> Agent | None:
    failed = [agent for agent in reversed(found) if agent.raised]
    own = (agent for agent in failed if agent.failure and _is_told_by(incident, agent.failure))
    # An exception that crosses a process arrives as another of the same type.
    is_passed_up = not incident.was_handled or any(agent.failure is incident.failure for agent in found)
    kind = incident.failure.error.type if is_passed_up else None
    alike = (agent for agent in failed if agent.failure and agent.failure.error.type == kind)
    inside = set(lineage(incident.step)) if incident.was_handled else set()
    around = (agent for agent in reversed(found) if agent.step in inside)
    homes = (
        agent for agent in found if inside and agent.step is None and agent.session is incident.step.session
    )
    # A step that a CancelledError ends has no failure of its own.
    cancelled = (
        agent for agent in reversed(found) if kind == "CancelledError" and agent.status == "cancelled"
    )
    return next(chain(own, alike, around, homes, cancelled), None)


def _is_told_by(incident: Incident, failure: Failure) -> bool:
    """It is that failure, holds it as a task group does, or starts with its type and words."""
    error, own = core_error(incident.failure.error), failure.error
    is_held = gist(error) == gist(own) and error is not incident.failure.error
    return failure is incident.failure or is_held or error.message.startswith(f"{own.type}: {own.message}")


class _Edges:
    def __init__(self, found: list[Agent], prompts: dict[Agent, list[str]]) -> None:
        self._prompts = prompts
        self.incoming: dict[Agent, list[Edge]] = {}
        self._marks: dict[int, tuple[Value, _Marks]] = {}
        for place, agent in enumerate(found):
            before = found[max(0, place - MAX_AGENTS_BACK) : place]
            ended = (other for other in before if other.ended is not None and other.ended <= agent.started)
            done = [other for other in ended if not agent.test or other.test in (None, agent.test)]
            self.incoming[agent] = list(
                self._into(agent, sorted(done, key=lambda other: -(other.ended or 0)))
            )

    def _into(self, agent: Agent, done: list[Agent]) -> Iterator[Edge]:
        """`done` has the agents that had ended, the last to do so first."""
        owner = agent.owner
        sources: dict[Agent, Passed] = {}
        previous = next((other for other in done if other.owner is owner), None)
        inherited = {edge.source for edge in self.incoming.get(owner, ())} if owner else set()
        prompts = [("prompt", Value({"t": "str", "v": text}, text)) for text in self._prompts.get(agent, ())]
        for name, value in (*agent.inputs, *prompts):
            found = self._sources(value, [other for other in done if other.result], previous)
            for source in sorted(set(found) - inherited, key=lambda other: other.started):
                shown = self._as_held(source.result, value) if len(found) > 1 and source.result else value
                sources.setdefault(source, Passed(name, shown, shown is not value))
        if owner is not None:
            has_ended = owner in done
            yield Edge(owner, "handoff" if has_ended else "call", sources.pop(owner, None))
        if giver := next((other for other in done if other.name == agent.handed_by), None):
            yield Edge(giver, "handoff", sources.pop(giver, None))
        yield from (Edge(source, "result", passed) for source, passed in sources.items())
        if previous is None or giver or sources or _home(previous) != _home(agent):
            return
        # One that has not answered yet goes on. Other namesakes are each a task of their own.
        goes_on = previous.result is None and previous.status == "ok" and self.incoming[previous]
        if (previous.name != agent.name or goes_on) and (owner is None or agent.kind == "node"):
            yield Edge(previous, "next", None)

    def _sources(self, value: Value, done: list[Agent], previous: Agent | None) -> list[Agent]:
        """The agent whose result the value is, or is a part of; else all whose results it holds."""
        given = self._marks_of(value)
        results = [(agent, self._marks_of(agent.result)) for agent in done if agent.result]
        for agent, made in results:
            # None or 0 is evidence only between neighbours.
            is_telling = given.whole and (agent is previous or not is_common(given.whole[0]))
            if given.whole == made.whole and is_telling and not is_hidden(given.whole[0]):
                return [agent]
        items, found = list(given.items), []
        for agent, made in results:
            if made.whole and made.whole[0] in items:
                items.remove(made.whole[0])
                found.append(agent)
        # Such values count only where results make up the whole collection, as votes do.
        found = [agent for agent in found if not items or dict(results)[agent].leaves]
        text = given.words.casefold()
        for agent, made in results:
            if agent not in found and made.spelling and made.spelling in text:
                text = text.replace(made.spelling, " | ", 1)
                found.append(agent)
        explained = {leaf for agent, made in results if agent in found for leaf in made.leaves}
        for agent, made in (result for result in results if result[0] not in found):
            alike = sum(other in found and its.whole == made.whole for other, its in results)
            if self._is_held(agent, made, given, explained) or 0 < alike < given.times_quoted(made):
                found.append(agent)
                explained |= made.leaves
        found += [node for node in self._last_to_set(given, results, previous) if node not in found]
        for agent, made in results if not found and given.leaves else ():
            is_an_echo = any(given.leaves <= own for own in self._leaves_given_to(agent))
            if given.leaves <= made.leaves and not is_an_echo:
                return [agent]
        return found

    def _last_to_set(
        self, state: _Marks, results: list[tuple[Agent, _Marks]], previous: Agent | None
    ) -> Iterator[Agent]:
        """The nodes of the same graph whose fields its state still has, which tells even of a None."""
        written = set[str]()
        for node, made in results:
            if (
                previous
                and node.kind == "node"
                and node.owner is previous.owner
                and made.fields.keys() - written
            ):
                before = (self._marks_of(value).fields for _, value in node.inputs)
                is_a_change = not any(_has_fields(one, made.fields) for one in before)
                if is_a_change and _has_fields(state.fields, made.fields):
                    yield node
                written |= made.fields.keys()

    def _is_held(self, agent: Agent, made: _Marks, given: _Marks, explained: set[Any]) -> bool:
        """Whole, or a sentence of it. Not what a later agent passed on, or what it was given itself."""
        own = list(self._leaves_given_to(agent))
        if made.leaves in own or all(_is_quoted(leaf, explained) for leaf in made.leaves):
            return False
        sentences = given.sentences_of(made)
        return given.holds(made) or not all(_is_quoted(text, explained.union(*own)) for text in sentences)

    def _as_held(self, result: Value, holder: Value) -> Value:
        """The result, or the one sentence of it that was passed on."""
        given, made = self._marks_of(holder), self._marks_of(result)
        sentences, is_whole = given.sentences_of(made), made.spelling in given.words.casefold()
        is_a_part = len(sentences) == 1 and not (is_whole if made.spelling else given.holds(made))
        return capture(sentences[0]) if is_a_part and type(holder.data) is str else result

    def _leaves_given_to(self, agent: Agent) -> Iterator[set[Any]]:
        return (self._marks_of(value).leaves for _, value in agent.inputs)

    def _marks_of(self, value: Value) -> _Marks:
        if id(value) not in self._marks:
            self._marks[id(value)] = value, _Marks(value)
        return self._marks[id(value)][1]


class _Marks:
    """What a value can be known by."""

    def __init__(self, value: Value) -> None:
        self.whole = comparable(value)[:1]
        found = (leaf for form in self.whole for _, leaf in islice(leaves(form), MAX_LEAVES))
        self.leaves = {
            leaf
            for leaf in found
            if type(leaf) in (str, int, float) and not is_common(leaf) and not is_hidden(leaf)
        }
        data = self.whole[0] if self.whole else None
        members = list(data.values()) if type(data) is dict else data if type(data) is list else []
        self.items = members[:MAX_LEAVES]
        self.fields = data if type(data) is dict else {}

    @functools.cached_property
    def words(self) -> str:
        return "|".join(_words(leaf) for leaf in self.leaves if type(leaf) is str)

    @functools.cached_property
    def spelling(self) -> str:
        """Of a record as a prompt would quote it. Its keys make it telling though each value is common."""
        record = self.whole[0] if self.whole else None
        if type(record) is not dict or not 1 < len(record) <= MAX_LEAVES:
            return ""
        return _words(compact(record)).casefold()

    @functools.cached_property
    def _sentences(self) -> list[str]:
        """Of a record, which may be JSON text."""
        record = parsed(self.whole[0]) if self.whole else None
        found = (leaf for _, leaf in islice(leaves(record), MAX_LEAVES)) if type(record) is dict else ()
        return [leaf for leaf in found if type(leaf) is str and len(leaf.split()) >= LEAST_QUOTED]

    def sentences_of(self, other: _Marks) -> list[str]:
        return [text for text in other._sentences if _words(text) in self.words]

    def times_quoted(self, other: _Marks) -> int:
        """Of a text, such as a vote that several agents cast."""
        is_text = other.words and type(other.whole[0]) is str
        return self.words.replace(" ", "  ").count(other.words.replace(" ", "  ")[1:-1]) if is_text else 0

    def holds(self, other: _Marks) -> bool:
        """As fields, items or quotations."""
        quoted = [_words(leaf) for leaf in other.leaves - self.leaves]
        is_a_decimal = any(_DECIMAL.fullmatch(str(leaf)) for leaf in other.leaves)
        is_enough = not quoted or is_a_decimal or sum(len(text.strip()) for text in quoted) >= LEAST_QUOTED
        return is_enough and all(text in self.words for text in quoted)


def _has_fields(state: dict[str, Any], fields: dict[str, Any]) -> bool:
    return all(key in state and state[key] == item for key, item in fields.items())


def _home(agent: Agent) -> str | None:
    return agent.session.info.id if agent.step else agent.session.info.parent


def _prompts(found: list[Agent], steps: list[Step]) -> dict[Agent, list[str]]:
    """What a function's first model calls were given, since it may read results from shared state."""
    of_step = {agent.step: agent for agent in found if agent.step}
    calls: dict[Agent, list[Step]] = {}
    for step in steps:
        if step.tag == "llm" and (agent := next(filter(None, map(of_step.get, lineage(step))), None)):
            calls.setdefault(agent, []).append(step)
    return {
        agent: [text for step in its[:MAX_INPUT_STEPS] for text in exchanges.new_input(step)]
        for agent, its in calls.items()
    }


def _words(leaf: Any) -> str:
    """Alike for a text and for its form inside JSON or a repr."""
    return " " + " ".join(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", unescaped(str(leaf))))) + " "


def _is_quoted(leaf: Any, among: set[Any]) -> bool:
    return leaf in among or any(type(text) is str and str(leaf) in text for text in among)
