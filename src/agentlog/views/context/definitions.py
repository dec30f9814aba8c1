"""The tools whose description or schema, as the model was given it, may explain the failure."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from agentlog.analysis import exchanges
from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.pointers import SEARCHED_CHARS
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact
from agentlog.views.brevity import brief_data, clip_name, shares
from agentlog.views.context.line import CELL_ROOM, USUAL_ROOM, Line

if TYPE_CHECKING:
    from agentlog.wire.conversation import Tool

_OF_A_SCHEMA = re.compile(r"(?i)schema|validat|required|argument|parameter")
_ROOMS_OF_A_SCHEMA = 3


class Definitions:
    def __init__(self, case: Investigation) -> None:
        self._case = case

    def of(self, step: Step, room: int) -> Line:
        """By the tools' names."""
        named = self._in_question if room >= CELL_ROOM and step is self._last_turn else set()
        is_passed_over = room >= USUAL_ROOM and step.status == "ok" and self._no_tool_was_asked_for
        offered = exchanges.tool_definitions(step) if named or is_passed_over else []
        tools = (tool for tool in offered if is_passed_over or tool.name in named)
        described = {
            clip_name(tool.name, room): _described(tool, share, has_schema=tool.name in named)
            for tool, share in zip(tools, shares(room), strict=False)
        }
        return {name: said for name, said in described.items() if said}

    @cached_property
    def _last_turn(self) -> Step | None:
        trail = self._case.trail
        if (failed := trail.raised_in) is not None:
            return failed if failed.tag == "llm" else self._case.origins.asker(failed)
        return next((call for call in reversed(trail.run) if call.tag == "llm"), None)

    @cached_property
    def _in_question(self) -> set[str]:
        """The error speaks of their arguments, or the turns ran out before the model gave one its answer."""
        if self._case.incident is None or self._last_turn is None:
            return set()
        error, offered = self._case.incident.root_error, exchanges.offered_tools(self._last_turn)
        if is_a_limit(error):
            return set(filter(exchanges.is_final, offered))
        said = f"{error.type}: {error.message[:SEARCHED_CHARS]}"
        return offered.intersection(re.findall(r"[\w-]+", said)) if _OF_A_SCHEMA.search(said) else set()

    @cached_property
    def _no_tool_was_asked_for(self) -> bool:
        return not any(call.answer and call.answer.tool_calls for call in self._case.jobs.model_calls)


def _described(tool: Tool, room: int, *, has_schema: bool) -> Line:
    line: Line = {"description": clip(tool.description, room)} if tool.description else {}
    if has_schema and (schema := _without_titles(tool.parameters)):
        fits = len(compact(schema)) <= _ROOMS_OF_A_SCHEMA * room
        line["parameters"] = schema if fits else brief_data(schema, 2 * room)
    return line


def _without_titles(schema: Any) -> Any:
    """pydantic gives each field its own name as a title. A property that is named so is no text."""
    if type(schema) is not dict:
        return list(map(_without_titles, schema)) if type(schema) is list else schema
    kept = ((key, item) for key, item in schema.items() if key != "title" or type(item) is not str)
    return {key: _without_titles(item) for key, item in kept}
