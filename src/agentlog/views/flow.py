"""Which agent handed what to which, down to the error."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.agents import MAX_INPUT_STEPS, Agent, agents
from agentlog.analysis.failures import incidents, leading_frame
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import comparable, leaves
from agentlog.analysis.origins.traced_values import is_hidden
from agentlog.analysis.passages import unescaped
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip
from agentlog.values import Value
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import short_value
from agentlog.views.listing import Row

MAX_AGENTS_BACK = 32
MAX_LEAVES = 100
LEAST_QUOTED = 4
_ROOM = 80
_TELLING_FIRST = ("handoff", "result", "call", "next")


def flow(recording: Recording) -> Row:
    """`agents` in the order they started, the `edges` between them, and the `path` that led to the error."""
    found = agents(recording)
    ids = {agent: f"a{number}" for number, agent in enumerate(found, 1)}
    edges = _Edges(found, _prompts(found, recording.steps)).incoming
    failed = [agent for agent in found if agent.raised]
    fatal = next((one for one in incidents(recording)[:1] if one.ended_run), None)
    if fatal:
        # An exception that crosses a process arrives as another of the same type.
        failed = [agent for agent in failed if agent.failure is fatal.failure] or [
            agent
            for agent in failed
            if agent.failure and agent.failure.error.type == fatal.failure.error.type
        ]
    else:
        failed = [agent for agent in failed if not _was_retried(agent, found)]
    error = None
    if step := failed[-1].failed_at if failed else fatal.step if fatal else None:
        error = {"agent": ids[failed[-1]] if failed else None, **_error(step, recording)}
    path = failed[-1:] or [agent for agent in found if agent.status == "incomplete"][-1:] or found[-1:]
    while path and edges[path[-1]]:
        path.append(
            min(edges[path[-1]], key=lambda edge: (_TELLING_FIRST.index(edge[1]), -edge[0].started))[0]
        )
    return {
        "session": recording.session.info.id,
        "agents": [_row(agent, ids, recording) for agent in found],
        "edges": [
            {"from": ids[source], "to": ids[agent], "kind": kind, "value": value}
            for agent in found
            for source, kind, value in edges[agent]
        ],
        "path": [ids[agent] for agent in reversed(path)],
        "error": error,
    }


Edge = tuple[Agent, str, str | None]
"""Where it comes from, its kind, and the value that went along it. It always comes from an earlier agent."""


class _Edges:
    def __init__(self, found: list[Agent], prompts: dict[Agent, list[str]]) -> None:
        self._prompts = prompts
        self.incoming: dict[Agent, list[Edge]] = {}
        self._marks: dict[int, tuple[Value, _Marks]] = {}
        for place, agent in enumerate(found):
            before = found[max(0, place - MAX_AGENTS_BACK) : place]
            done = [other for other in before if other.ended is not None and other.ended <= agent.started]
            self.incoming[agent] = list(
                self._into(agent, sorted(done, key=lambda other: -(other.ended or 0)))
            )

    def _into(self, agent: Agent, done: list[Agent]) -> Iterator[Edge]:
        """`done` has the agents that had ended, the last to do so first."""
        owner = agent.owner
        sources: dict[Agent, str] = {}
        previous = next((other for other in done if other.owner is owner), None)
        inherited = {edge[0] for edge in self.incoming.get(owner, ())} if owner else set()
        prompts = [("prompt", Value({"t": "str", "v": text}, text)) for text in self._prompts.get(agent, ())]
        for name, value in (*agent.inputs, *prompts):
            found = self._sources(value, [other for other in done if other.result], previous)
            for source in sorted(set(found) - inherited, key=lambda other: other.started):
                shown = source.result if len(found) > 1 and source.result else value
                sources.setdefault(
                    source, f"{name}{'=' if shown is value else ' holds '}{short_value(shown, _ROOM)}"
                )
        if owner is not None:
            has_ended = owner in done
            yield owner, "handoff" if has_ended else "call", sources.pop(owner, None) or _given(agent)
        if giver := next((other for other in done if other.name == agent.handed_by), None):
            yield giver, "handoff", sources.pop(giver, None) or _given(agent)
        yield from ((source, "result", value) for source, value in sources.items())
        is_beside = previous is not None and previous.name != agent.name and _home(previous) == _home(agent)
        if previous and is_beside and not (owner or giver or sources):
            yield previous, "next", None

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
        explained = {leaf for agent, made in results if agent in found for leaf in made.leaves}
        for agent, made in results:
            # What a later agent passed on came from that one.
            is_new = agent not in found and not all(_is_quoted(leaf, explained) for leaf in made.leaves)
            if is_new and given.holds(made):
                found.append(agent)
                explained |= made.leaves
        for agent, made in results if not found and given.leaves else ():
            is_fresh = not any(given.leaves <= self._marks_of(own).leaves for _, own in agent.inputs)
            if given.leaves <= made.leaves and (is_fresh or agent is previous):
                return [agent]
        return found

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

    @functools.cached_property
    def words(self) -> str:
        return "|".join(_words(leaf) for leaf in self.leaves if type(leaf) is str)

    def holds(self, other: _Marks) -> bool:
        """As fields, items or quotations."""
        quoted = [_words(leaf) for leaf in other.leaves - self.leaves]
        is_enough = not quoted or sum(len(text.strip()) for text in quoted) >= LEAST_QUOTED
        return is_enough and all(text in self.words for text in quoted)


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


def _was_retried(agent: Agent, found: list[Agent]) -> bool:
    later = (other for other in reversed(found) if other.started > agent.started and other.status == "ok")
    return any((other.name, other.args) == (agent.name, agent.args) for other in later)


def _given(agent: Agent) -> str | None:
    given = ", ".join(f"{name}={short_value(value, _ROOM)}" for name, value in agent.args.items())
    return clip(given, 2 * _ROOM) or None


def _row(agent: Agent, ids: dict[Agent, str], recording: Recording) -> Row:
    row: Row = {"id": ids[agent], "name": agent.name, "session": agent.session.info.id}
    row |= {"step": agent.step and agent.step.number, "parent": agent.owner and ids[agent.owner]}
    row |= {"status": agent.status, "task": agent.task, "given": _given(agent)}
    row["result"] = agent.result and short_value(agent.result, _ROOM)
    row["error"] = _error(agent.failed_at, recording) if agent.raised and agent.failed_at else None
    return row


def _error(step: Step, recording: Recording) -> Row:
    assert step.failure is not None
    error = step.failure.error
    frame = leading_frame(error)
    at = f"{frame.file}:{frame.line}" if frame else None
    return {**reference(step, recording.session), "err": error.type, "err_msg": error.message, "at": at}
