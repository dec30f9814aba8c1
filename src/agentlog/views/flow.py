"""Which agent handed what to which, down to the error."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from agentlog.analysis.agents import Agent, agents
from agentlog.analysis.failures import incidents, is_the_end, leading_frame
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import comparable, leaves
from agentlog.analysis.origins.traced_values import is_hidden
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip
from agentlog.values import Value
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import short_value
from agentlog.views.listing import Row

MAX_AGENTS_BACK = 32
MAX_LEAVES = 100
LEAST_QUOTED = 8
_ROOM = 80
_TELLING_FIRST = ("handoff", "result", "call", "next")


def flow(recording: Recording) -> Row:
    """`agents` in the order they started, the `edges` between them, and the `path` that led to the error."""
    found = agents(recording)
    ids = {agent: f"a{number}" for number, agent in enumerate(found, 1)}
    edges = _Edges(found).incoming
    failed = [agent for agent in found if agent.raised]
    fatal = next((one for one in incidents(recording)[:1] if is_the_end(one, recording)), None)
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
    def __init__(self, found: list[Agent]) -> None:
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
        for name, value in agent.inputs:
            source = next((other for other in done if self._gave(other, value, other is previous)), None)
            if source is not None and source not in inherited:
                sources.setdefault(source, f"{name}={short_value(value, _ROOM)}")
        if owner is not None:
            has_ended = owner in done
            yield owner, "handoff" if has_ended else "call", sources.pop(owner, None) or _given(agent)
        if giver := next((other for other in done if other.name == agent.handed_by), None):
            yield giver, "handoff", sources.pop(giver, None) or _given(agent)
        yield from ((source, "result", value) for source, value in sources.items())
        is_beside = previous is not None and previous.name != agent.name and _home(previous) == _home(agent)
        if previous and is_beside and not (owner or giver or sources):
            yield previous, "next", None

    def _gave(self, source: Agent, value: Value, is_just_before: bool) -> bool:
        if source.result is None:
            return False
        given, made = self._marks_of(value), self._marks_of(source.result)
        if given.whole and given.whole == made.whole:
            # None or 0 is evidence only between neighbours.
            return not is_hidden(given.whole[0]) and (is_just_before or not is_common(given.whole[0]))
        # One holds the other, as a field, an item or a quotation.
        if made.leaves and all(leaf in given.leaves or _is_quoted(leaf, given) for leaf in made.leaves):
            return True
        is_fresh = not any(given.leaves <= self._marks_of(own).leaves for _, own in source.inputs)
        return bool(given.leaves) and given.leaves <= made.leaves and (is_fresh or is_just_before)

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


def _home(agent: Agent) -> str | None:
    return agent.session.info.id if agent.step else agent.session.info.parent


def _is_quoted(leaf: Any, marks: _Marks) -> bool:
    is_long = type(leaf) is str and len(leaf) >= LEAST_QUOTED
    return is_long and any(type(text) is str and leaf in text for text in marks.leaves)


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
