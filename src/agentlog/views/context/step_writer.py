"""A step's line, with what the investigation and the rest of the page add to it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

from agentlog.analysis.checks.call_checks import got_what_was_asked
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, plain_message, quoted_words, texts_asserted
from agentlog.analysis.exchanges import new_input, new_result_ids, reply_text
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import NOT_RUN
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.pointers import SEARCHED_CHARS
from agentlog.journal.recording import Step
from agentlog.short_text import clip, clip_around, compact
from agentlog.views.brevity import brief_data
from agentlog.views.context.action_lines import ActionLines
from agentlog.views.context.definitions import Definitions
from agentlog.views.context.line import CELL_ROOM, Line
from agentlog.views.context.model_lines import start_of
from agentlog.views.context.step_lines import origin_items, step_line, step_row
from agentlog.views.context.terse import terse, without_usage
from agentlog.views.tool_records import brief_contents

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

ROOM_OF_A_ROW = 8


class StepWriter:
    def __init__(
        self,
        case: Investigation,
        actions: ActionLines,
        text_of: Callable[[Step], str],
        error_text_of: Callable[[Step], str],
        *,
        is_tight: bool,
    ) -> None:
        """`text_of` gives a step's line as it stands on the page, and `error_text_of` its failure's."""
        self._error_text_of = error_text_of
        self._case, self._actions, self._text_of, self._is_tight = case, actions, text_of, is_tight
        self._definitions = Definitions(case)
        self._printed_by: dict[str, Step] = {}
        self._row = cache(partial(step_row, home=case.recording.session))
        self.traced: dict[Incident, Investigation] = {}
        """The failures whose origins the lines give."""

    @cached_property
    def in_full(self) -> set[Step]:
        """The steps that the symptom leads to first keep their types in any budget."""
        trail = self._case.trail
        refused = [step for step in (trail.raised_in,) if step and step.tag == "llm"]
        return {*trail.sources[:1], *refused, *self._case.in_flight[:1], *islice(self._actions.actions, 1)}

    def line(self, step: Step, room: int) -> Line:
        case, home = self._case, self._case.recording.session
        line = step_line(step, home, room, asked_by=case.origins.asker(step), first_with=self._first_with)
        if "result" in line and (contents := brief_contents(step, line["result"], case.envelopes, room)):
            line["result"] = contents
        if message := self._untold_message(step):
            line["err_msg"] = clip(message, room)
        if step.tag == "llm" and (defined := self._definitions.of(step, room)):
            first = self._first_with(" ".join(defined), step, '"definitions":')
            line |= {"definitions": defined} if first is step else {}
        findings = [one for one in case.request_findings if one.step is step][:2]
        odd = case.odd.get(step)
        if odd is None or odd.is_loop:
            odd = self.loop_of(step) or (odd if odd in self.untold() else None)
        findings += [odd] if odd else []
        if news := [one for one in findings if not self._is_told_above(one, step)]:
            line["odd"] = clip("; ".join(one.text for one in news), 3 * room)
        elif case.jobs.did_not_run(step):
            line["odd"] = NOT_RUN
        trails = [case.trail, *(other.trail for other in self.traced.values())]
        origins = next((trail.links[step] for trail in trails if trail.links.get(step)), [])
        if items := origin_items([origin for origin in origins if origin.by != "asked"], home, room):
            line["origin"] = items
        links = [one for trail in trails for each in (trail.origins, *trail.links.values()) for one in each]
        part = _part_of(step, links, findings)
        part = self._around_the_quoted(step, line, room) if part is None else part
        if part is not None and compact(part).strip('"…') not in compact(line):
            line["part"] = brief_data(part, room)
            if "out_end" in line and str(line["part"]).endswith(line["out_end"].lstrip("…")):
                del line["out_end"]
        return self._fitted(self._actions.completed(line, step, room), step)

    def line_with_rows(self, steps: list[Step], room: int) -> Line:
        first, *others = sorted(steps[: max(2, room // ROOM_OF_A_ROW)], key=lambda step: step.started)
        line = step_line(first, self._case.recording.session, CELL_ROOM, first_with=self._first_with)
        return self._fitted(line, first) | {"more_calls": list(map(self._row, others))}

    def loop_of(self, step: Step) -> Finding | None:
        """A loop is found at its first round. Where a later one is a cause, its line does for both."""
        loops = self._case.striking if step in self._case.trail.causes else ()
        return next((loop for loop in loops if loop.covers(step) and loop.step.args == step.args), None)

    def only_asks(self, step: Step) -> bool:
        """A model's turn between two tools, whose own lines say all that it was given and gave."""
        case = self._case
        if not (step.answer and step.answer.tool_calls and step.status == "ok") or step.answer.out:
            return False
        if step in case.trail.sources or step in case.odd or step not in case.conversations:
            return False
        if any(step in (one.step, *one.witnesses) for one in case.request_findings) or self.loop_of(step):
            return False
        tools = case.conversations.tools_of(step)
        is_as_asked = len(tools) == len(step.answer.tool_calls) and all(
            got_what_was_asked(one, step) for one in tools
        )
        return is_as_asked and bool(new_result_ids(step) and case.conversations.after(step))

    def untold(self) -> list[Finding]:
        told = set(map(self.loop_of, self._case.trail.causes))
        return [finding for finding in self._case.striking if finding not in told]

    def _untold_message(self, step: Step) -> str | None:
        if step.failure is None or step in self._led_by_an_error:
            return None
        message = step.failure.error.message
        is_told = self._is_tight and compact(plain_message(step.failure.error)) in self._error_text_of(step)
        return None if is_told else message

    def _around_the_quoted(self, step: Step, line: Line, room: int) -> str | None:
        """An origin's text may be cut before the word that the error quotes from it, or an assert seeks."""
        incident = self._case.incident
        if incident is None or all(one.step is not step for one in self._case.trail.origins):
            return None
        error = incident.root_error
        text = reply_text(step) if step.tag == "llm" else step.result and step.result.data
        if type(text) is not str or error.type in OF_THE_WRONG_TYPE:
            return None
        sought = [*quoted_words(error), *texts_asserted(error)]
        unseen = (one for one in sought if compact(one)[1:-1] not in compact(line))
        return next((clip_around(text, text.find(word), room) for word in unseen if word in text), None)

    def _is_told_above(self, finding: Finding, step: Step) -> bool:
        """On a tight page, a loop is told once for each of its tools."""
        is_a_loop = self._is_tight and finding.is_loop
        return is_a_loop and self._first_with(finding.text, step, start_of(finding.text)) is not step

    def _fitted(self, line: Line, step: Step) -> Line:
        if not self._is_tight:
            return line
        line = line if self._is_about_tokens else without_usage(line)
        return line if step in self.in_full else terse(line)

    @cached_property
    def _is_about_tokens(self) -> bool:
        incident = self._case.incident
        return incident is not None and "tokens" in incident.root_error.message[:SEARCHED_CHARS]

    @cached_property
    def _led_by_an_error(self) -> set[Step]:
        """The others that failed were retried, folded into a `count` or crowded out, with no error line."""
        case = self._case
        told = filter(None, [case.incident]) if self._is_tight else case.standing_failures
        return {step for incident in told for step in incident.all_steps}

    def _first_with(self, text: str, step: Step, start: str) -> Step:
        """The step whose line prints this text. It is this one, unless another on the page has it."""
        other = self._printed_by.get(text)
        # The other's line may have had the text only in a longer form, which did not fit.
        if other is None or start not in self._text_of(other):
            self._printed_by[text] = step
        return self._printed_by[text]


def are_alike(one: Step, other: Step) -> bool:
    return one.name == other.name and _gist(one) == _gist(other) and new_input(one) == new_input(other)


def _gist(step: Step) -> object:
    answer = step.answer
    said = answer and (answer.out, [(call.get("name"), call.get("args")) for call in answer.tool_calls])
    return step.status, step.args, step.result, said


def _part_of(step: Step, links: list[Origin], findings: list[Finding]) -> object:
    """The piece of what the step produced in which a traced value stands, or else its odd item."""
    parts = [*(origin.around for origin in links if origin.step is step), *(one.part for one in findings)]
    return next((part for part in parts if part is not None), None)
