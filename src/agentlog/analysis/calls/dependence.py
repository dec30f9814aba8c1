"""Follows a line backwards: through the assignments that it read, the calls that it made and its conditions.

This is a dynamic slice. Each link that is followed lowers the weight, so near lines count for more.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from agentlog.analysis.calls.call_graph import CallGraph, names_in
from agentlog.journal.calls import Call

Place = tuple[int, int]
"""The id of a call, and the index of one of its lines, or -1 for the call as a whole."""
Link = tuple[Call, int, float]

MOST_PLACES = 6000
ASSIGNMENT, RESULT, ARGUMENT, ATTRIBUTE, CONDITION, EFFECT = 0.98, 0.9, 0.95, 0.85, 0.8, 0.75
_LEAST_WEIGHT = 0.05
_MOST_CALLS_OF_A_LINE = 60
_BRANCHES = ("if ", "elif ", "while ", "for ", "except", "case ", "match ", "async for ", "if(")


def weights_from(graph: CallGraph, starts: list[tuple[Call, int]]) -> dict[Place, float]:
    links, order = _Links(graph), count()
    queue = [(-1.0, next(order), call, index) for call, index in starts]
    weights: dict[Place, float] = {}
    while queue and len(weights) < MOST_PLACES:
        weight, _, call, index = heapq.heappop(queue)
        if (call.id, index) in weights:
            continue
        weights[call.id, index] = -weight
        for other, at, share in links.of(call, index):
            if -weight * share > _LEAST_WEIGHT and (other.id, at) not in weights:
                heapq.heappush(queue, (weight * share, next(order), other, at))
    return weights


class _Links:
    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph
        self._setters: dict[str, list[tuple[int, Call, int]]] = defaultdict(list)
        """By the last part of an attribute's name or by a global's, the lines that changed it, in order."""
        for call in graph.calls:
            is_module = graph.function(call).name == "<module>"
            for index, line in enumerate(call.lines):
                for name in line.changed:
                    if "." in name or is_module or name.isupper():
                        self._setters[name.rpartition(".")[2]].append((line.after, call, index))
        for setters in self._setters.values():
            setters.sort(key=lambda setter: setter[0])
        self._earlier = {
            name: graph.of_function[index]
            for index, function in enumerate(graph.functions)
            if function.is_earlier
            for name in (function.name.rpartition(".")[2], *function.cached_in)
        }

    def of(self, call: Call, index: int) -> Iterator[Link]:
        graph = self._graph
        made = graph.made_by(call, index) if index >= 0 else graph.children.get(call.id, [])
        for child in made[-_MOST_CALLS_OF_A_LINE:]:
            yield from self._into(child)
        if index < 0:
            yield from self._to_caller(call, ARGUMENT)
            return
        statement = graph.statement(call, index)
        for name in names_in(statement.code):
            yield from self._sources(call, index, name)
        earlier = (
            at for at in reversed(range(index)) if graph.statement(call, at).code.startswith(_BRANCHES)
        )
        if (condition := next(earlier, None)) is not None:
            yield call, condition, CONDITION
        else:
            yield from self._to_caller(call, CONDITION)
        if index:  # What ran just before may have changed something that we do not see.
            yield call, index - 1, EFFECT * CONDITION

    def _into(self, call: Call) -> Iterator[Link]:
        yield call, self._graph.last_line(call), RESULT
        is_for_effect = call.result == {"t": "NoneType"}
        for index in range(len(call.lines)) if is_for_effect or call.yields else ():
            statement = self._graph.statement(call, index)
            if "yield" in statement.code:
                yield call, index, RESULT
            elif any("." in name or name in call.args for name in call.lines[index].changed):
                yield call, index, RESULT * ATTRIBUTE

    def _sources(self, call: Call, index: int, name: str) -> Iterator[Link]:
        graph, (base, *attributes) = self._graph, name.split(".")
        for at in reversed(range(index)):
            writes = [*graph.statement(call, at).writes, *call.lines[at].changed]
            if any(f"{name}.".startswith(f"{each}.") or each.startswith(f"{name}.") for each in writes):
                yield call, at, ASSIGNMENT
                break
        else:
            if base in call.args:
                yield from self._to_caller(call, ARGUMENT)
            else:
                attributes.append(base)
        for attribute in attributes:
            before = (
                each
                for each in reversed(self._setters.get(attribute, ()))
                if each[0] <= call.lines[index].after
            )
            if setter := next((each for each in before if (each[1].id, each[2]) != (call.id, index)), None):
                yield setter[1], setter[2], ATTRIBUTE
            for cached in self._earlier.get(attribute, ()):
                yield cached, graph.last_line(cached), RESULT

    def _to_caller(self, call: Call, share: float) -> Iterator[Link]:
        if call.parent:
            yield self._graph.by_id[call.parent], self._graph.calling_line(call), share
