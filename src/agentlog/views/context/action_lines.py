"""Lines for what a run did, and for the places where a value that the user named stands."""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.errors import is_own_check
from agentlog.analysis.investigation import Investigation
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact
from agentlog.views.brevity import brief_arguments, brief_data, brief_value, clip_name
from agentlog.views.context.line import Line
from agentlog.views.value_story import origin_and_uses

if TYPE_CHECKING:
    from agentlog.analysis.mentions import Mention

ROOM_OF_ARGUMENTS = 10
"""Times the room of one value. Any argument of an action may be the wrong one."""
LEAST_FOR_TYPES = 64


class ActionLines:
    def __init__(self, case: Investigation) -> None:
        self._case = case
        self._crash = case.incident if case.incident and case.incident.ended_run else None
        self._invented = cache(lambda step: case.mentions.invented(step))

    @cached_property
    def mentions(self) -> dict[Step, Mention]:
        trail = self._case.value_trail
        return {each.step: each for each in trail.ranked} if trail else {}

    @cached_property
    def actions(self) -> dict[Step, None]:
        """The most telling first."""
        return dict.fromkeys(self._case.actions.most_telling()) if self._tells_actions else {}

    @cached_property
    def _tells_actions(self) -> bool:
        """A crash or a named value is better evidence, and without a model the code alone chose the calls."""
        case = self._case
        has_better = case.value_trail or (self._crash and not self.are_in_question)
        return bool(case.steps and not has_better and case.jobs.model_calls)

    @cached_property
    def are_in_question(self) -> bool:
        """Nothing failed, or only a check that the program made once the agent had done its work."""
        case = self._case
        if self._crash is None:
            return case.symptom is None
        error = self._crash.root_error
        return is_own_check(error) and not (case.trail.raised_in or is_a_limit(error))

    def about(self) -> str | None:
        if (trail := self._case.value_trail) is None:
            return None
        step = trail.first.step
        session = "" if step.session is self._case.recording.session else f"{step.session.info.id}:"
        return f"about: step {session}{step.number} ({clip(step.name, 60)}): {origin_and_uses(trail)}"

    def completed(self, line: Line, step: Step, room: int) -> Line:
        mention = self.mentions.get(step)
        if step in self.actions or (mention and mention.passage.role == "args" and step.tag == "tool"):
            line = _with_all_arguments(line, step, room)
        if mention:
            line["found"] = _found_in(mention, room)
        if (
            step.tag == "tool"
            and self._tells_actions
            and not self._crash
            and (made_up := self._invented(step))
        ):
            line["from_nowhere"] = brief_data(made_up, 3 * room)
        return line


def _with_all_arguments(line: Line, step: Step, room: int) -> Line:
    """In little room the types and the result go, so that about twice as many actions fit."""
    from agentlog.analysis.actions import arguments  # A run with no steps should not pay for the import.

    given = brief_arguments(arguments(step), ROOM_OF_ARGUMENTS * room)
    if room < LEAST_FOR_TYPES and len(compact(given)) > 2 * room and "odd" not in line:
        return {key: item for key, item in line.items() if key not in ("args", "result")} | {"given": given}
    if len(compact(given)) > ROOM_OF_ARGUMENTS * room or not step.args:
        return line
    share = max(room, *(2 * len(compact(data)) for data in given.values()))
    return line | {
        "args": {clip_name(name, room): brief_value(each, share) for name, each in step.args.items()}
    }


def _found_in(mention: Mention, room: int) -> dict[str, Any]:
    """The value itself is never cut from what is around it."""
    is_told = room >= 24 and mention.passage.role != "args" and str(mention.near) != mention.text
    near = brief_data(mention.near, max(2 * room, 140)) if is_told else None
    return {"at": clip_name(mention.place, room), "v": clip(mention.text, max(room, 100))} | (
        {"in": near} if near else {}
    )
