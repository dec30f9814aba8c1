"""The recorded calls that were running when the program failed or was stopped."""

from __future__ import annotations

from typing import NamedTuple

from agentlog.analysis.calls.call_graph import CallGraph
from agentlog.analysis.errors import errors_in, leading_frame
from agentlog.journal.calls import Call
from agentlog.journal.records import Error


class OnStack(NamedTuple):
    function: int
    call: Call | None
    line: int
    how: str


def failing_calls(graph: CallGraph, error: Error) -> list[OnStack]:
    """The functions that the exception or its cause passed through, innermost first."""
    found: dict[int, OnStack] = {}
    for frame, owner in ((frame, each) for each in errors_in(error) for frame in each.frames if frame.own):
        named = [
            at
            for at, each in enumerate(graph.functions)
            if (each.file, each.name) == (frame.file, frame.function) and each.line <= frame.line
        ]
        if (at := max(named, key=lambda at: graph.functions[at].line, default=None)) is not None:
            call = next((call for call in reversed(graph.of_function[at]) if call.result is None), None)
            how = "raised it" if frame is leading_frame(owner) else "the exception passed through it"
            found.setdefault(at, OnStack(at, call, frame.line, how))
    return list(found.values())


def unfinished_calls(graph: CallGraph) -> list[OnStack]:
    unfinished = (call for call in reversed(graph.calls) if call.result is None and call.error is None)
    return [OnStack(call.function, call, 0, "had not returned") for call in unfinished if not call.yields]
