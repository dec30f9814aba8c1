"""An answer that the program could not use: its maker's fault, or that of a tool which had none for it."""

from __future__ import annotations

from agentlog.analysis.actions import data_of, gave_nothing, has_failed, is_prose, said_by_name
from agentlog.analysis.audit import Audit
from agentlog.analysis.checks import call_checks, rejections, sound_values, stalls
from agentlog.analysis.checks.code_faults import keys_of
from agentlog.analysis.checks.obedience import asks_for_a_number, in_its_schema
from agentlog.analysis.checks.relays import has_no_answer
from agentlog.analysis.errors import is_of_parsing, leading_frame
from agentlog.analysis.exchanges import (
    answer_text,
    is_a_final_tool,
    is_an_answer,
    is_an_apology,
    may_be_an_apology,
    reply,
    reply_as_data,
    was_shown,
)
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.links import Origin
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact, parsed
from agentlog.wire.loose import mapping

_CALLS_BACK = 8


class PoorAnswers:
    def __init__(self, case: Investigation, audit: Audit, incident: Incident, before: list[Step]) -> None:
        """`before` has the calls that ended before the failure."""
        self._case, self._audit, self._trail = case, audit, case.trail
        self._error, self._before = incident.root_error, before

    def apologised_for(self) -> Finding | None:
        """A model's reply was refused for what it says, straight after a tool that had no answer for it."""
        is_refused = self._trail.has_a_tied_source and (is_of_parsing(self._error) or self._audit.gave_up)
        for call in self._trail.makers[:1] if is_refused else ():
            first = self._first_without_an_answer(call)
            tools = (
                self._tools_just_before(first) if has_no_answer(first) and not self._audit.at(call) else []
            )
            if len(tools) == 1 and self._led_to_no_answer(tools[0], first):
                return self._left_without_an_answer(tools[0], first)
        return None

    def _led_to_no_answer(self, tool: Step, call: Step) -> bool:
        """A reply with a "not" in it may be a sound one, so after any result it takes an apology."""
        is_empty = tool.result is not None and data_of(tool.result) in (None, "", [], {})
        if is_empty and said_by_name(tool.name) != "writes":
            return True
        return is_an_apology(call) and bool(self._audit.at(tool) or _is_a_no(tool))

    def _first_without_an_answer(self, call: Step) -> Step:
        """One agent says that it found nothing, and the next, which was told so, cannot go on either."""
        for earlier in reversed([one for one in self._before if one.started < call.started][-_CALLS_BACK:]):
            is_told = (
                earlier.tag == "llm" and has_no_answer(earlier) and was_shown(call, answer_text(earlier))
            )
            if is_told and has_no_answer(call) and not self._tools_just_before(call):
                call = earlier
        return call

    def behind(self, fault: Finding) -> Finding | None:
        """An answer has the wrong form, but a model cannot give the right one if its tool had none for it."""
        call = fault.step
        if fault.kind == "bad_arguments" and fault.fault == "undetermined":
            return None
        asked = [one.get("name") for one in call.answer.tool_calls] if call.answer else []
        is_typed = fault.kind == "bad_arguments" and (is_an_answer(call) or asked == ["submit"])
        gave_up = fault.kind in ("not_json", "call_missing") and is_an_apology(call)
        tools = self._tools_just_before(call) if is_typed or gave_up else []
        if not (lacking := [tool for tool in tools if self._had_no_answer(tool)]):
            return fault
        return self._left_without_an_answer(tools[0], call) if lacking == tools[:1] == tools else None

    def _had_no_answer(self, tool: Step) -> bool:
        is_its_own = not (is_a_final_tool(tool) or said_by_name(tool.name) == "writes")
        return is_its_own and (gave_nothing(tool) or any(one.is_wrong for one in self._audit.at(tool)))

    def _left_without_an_answer(self, tool: Step, call: Step) -> Finding:
        gave = clip(compact(data_of(tool.result)), 80) if tool.result else "no result"
        own = "".join(f" ({one.text})" for one in self._audit.at(tool)[-1:])
        text = f"{tool.name} gave {gave}{own}, and the model then had no answer"
        return Finding(tool, "value_rejected", text, (call,))

    def _tools_just_before(self, call: Step) -> list[Step]:
        """Those that the provider ran within it; else those that the turn before asked for."""
        within = [step for step in self._before if step.parent is call and step.tag == "tool"]
        return within or self._case.conversations.tools_before(call)

    def put_together_badly(self) -> Finding | None:
        """A stream held sound JSON, and the line parsed a text of it that the model never wrote."""
        call, central = self._sole_source()
        said = reply(call) if call and call.answer and call.answer.streamed else None
        if call is None or said is None or any(one.by in ("equal", "text") for one in central):
            return None
        written = [one.arguments for one in said.tool_calls] or [reply_as_data(call)]
        texts = (one.value.data for one in central if one.value and type(one.value.data) is str)
        is_other_text = self._error.type == "JSONDecodeError" or (
            self._error.type == "ValidationError" and any(text not in said.text for text in texts)
        )
        if not is_other_text or any(type(one) not in (dict, list) for one in written):
            return None
        text = "its stream held sound JSON, but the program parsed other text; see how it joins the chunks"
        return Finding(call, "value_rejected", text)

    def unusable_value(self) -> Finding | None:
        found = rejections.unusable_values(self._trail.origins, self._error)
        steps = {one.step for one in found} & set(self._trail.makers)
        if len(steps) != 1 or sound_values.seems_sound(step := steps.pop(), self._case):
            return None
        if self._may_have_been_misled(step):
            return None
        return rejections.finding(step, self._error, is_sure=not self._may_be_what_was_asked(step))

    def used_as_written(self) -> Finding | None:
        """A model's own words are the key that the line missed, or the code that a tool could not read."""
        tool = self._trail.raised_in
        call, central = self._sole_source()
        if call is None or call.tag != "llm" or any(one.by != "equal" for one in central):
            return None
        # A missing table may be the database's fault, but bad syntax is the text's.
        is_of_syntax = "syntax" in f"{self._error.type} {self._error.message}".lower()
        if tool and is_of_syntax and call_checks.rejected_code(tool) in [one.value for one in central]:
            what = f"the code that {tool.name} could not read at step {tool.number}"
            found = rejections.by_call(call, what, tool)
        elif not tool and any(map(self._was_a_wrong_choice, central)):
            found = rejections.finding(call, self._error)
        else:
            return None
        is_excused = sound_values.seems_sound(call, self._case) or self._may_have_been_misled(call)
        return None if is_excused else found

    def _sole_source(self) -> tuple[Step | None, list[Origin]]:
        """The step that all the failing values came from, if it is one, and their origins."""
        central = [one for one in self._trail.origins if one.is_central]
        return central[0].step if len({one.step for one in central}) == 1 else None, central

    def _was_a_wrong_choice(self, key: Origin) -> bool:
        """The request had every key of the dict, and the model wrote none of them, in any letter case."""
        frame = leading_frame(self._error)
        if frame is None or not rejections.is_a_chosen_key(key, self._error):
            return False
        held = operands(frame, FrameValues(self._error)).values()
        choices = [str(one) for value in held if value.d.get("t") == "dict" for one in keys_of(value)]
        is_another = str(key.value and key.value.data).strip().casefold() not in map(str.casefold, choices)
        return bool(choices) and is_another and all(was_shown(key.step, one) for one in choices)

    def _may_be_what_was_asked(self, step: Step) -> bool:
        """A None that its signature allows, other keys, a null, or words where words may do."""
        if step.result and step.result.d.get("t") == "NoneType":
            facts = map(mapping, self._case.recording.facts("tool"))
            return any(one.get("optional") and one.get("name") == step.name for one in facts)
        if step.tag != "llm":
            return (
                "asked_by" in step.fields
                and is_prose(step.result and step.result.data)
                and not stalls.says_no(step)
            )
        said = answer_text(step).strip()
        if sound_values.NO_NUMBER.match(self._error.message) and repr(said)[:100] in self._error.message:
            return not asks_for_a_number(step)
        if "NoneType" in self._error.message:
            # A null is how it says that its input lacks something, unless a schema rules that out.
            keys = (one.path.rpartition(".")[2] for one in self._trail.origins if one.step is step)
            return bool(said) and not any(in_its_schema(step, key) for key in keys)
        return parsed(said) != said and "Field required" in self._error.message

    def _may_have_been_misled(self, step: Step) -> bool:
        """A tool found nothing for what a model wrote, or the call before gave nothing or failed."""
        is_none = step.result is not None and step.result.d.get("t") == "NoneType"
        if is_none and any(one.step.tag == "llm" for one in self._trail.links.get(step, ())):
            return True
        if self._case.actions.last_to_write(step):
            return True
        before = [one for one in self._before if one.started < step.started][-1:]
        if step.tag == "llm":
            if call_checks.was_told_of_an_error(step) or self._first_without_an_answer(step) is not step:
                return True
            tools = self._tools_just_before(step)
            was_told = any(tool.result and type(data_of(tool.result)) is str for tool in tools)
            was_told |= any(has_failed(one.step) for one in self._audit.standing if one.step.tag == "tool")
            return (was_told and may_be_an_apology(step)) or any(map(gave_nothing, [*before, *tools]))
        return is_none and any(one.step in before and one.step.failure for one in self._audit.standing)


def _is_a_no(tool: Step) -> bool:
    """In words, since a sound record may have a key such as `error`."""
    return gave_nothing(tool) or bool(
        tool.result and type(data_of(tool.result)) is str and stalls.says_no(tool)
    )
