"""The step at which a run went wrong, where the record tells it apart. See docs/reference/verdicts.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from agentlog.analysis.agent_runs import is_a_limit, last_turn
from agentlog.analysis.checks import call_checks, rejections, stalls
from agentlog.analysis.checks.reply_checks import reply_faults
from agentlog.analysis.failures import Incident, core_error, errors_in
from agentlog.analysis.findings import Finding, first_of_each
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.sightings import is_number
from agentlog.analysis.origins.source_flow import last_name, names_in
from agentlog.analysis.rejected_value import rejected_value
from agentlog.analysis.retries import Retries
from agentlog.analysis.step_tree import lineage
from agentlog.analysis.symptoms import next_tool_that_worked
from agentlog.journal.recording import Step
from agentlog.short_text import clip

MAX_CALLS_CHECKED = 300
MAX_RIVALS = 5

_NO_ANSWER = ("call_missing", "call_as_text", "reply_empty", "refused", "call_failed")
_OF_CONTENT = ("odd_row", "odd_member")
_INVARIANT = re.compile(r'invariant violated by "(.*?)": ', re.DOTALL)


@dataclass(slots=True)
class Verdict:
    cause: Finding | None = None
    link: Literal["trail", "near", "alone"] | None = None
    """How the cause bears on the symptom."""
    package: str | None = None
    others: list[Finding] = field(default_factory=list)
    """What else went wrong and was not put right."""
    unchecked: int = 0
    """The older model calls that were checked only if they are on the trail."""


def verdict_on(case: Investigation) -> Verdict:
    return _Judgement(case).verdict()


class _Judgement:
    def __init__(self, case: Investigation) -> None:
        self._case, self._trail = case, case.trail
        self._error = core_error(case.incident.failure.error) if case.incident else None
        self._retries = Retries(case.steps)
        self._found: dict[Step, list[Finding]] = {}
        self._failed = [step for step in case.steps if step.status == "error" and step.tag in ("tool", "llm")]
        self._relaying = {
            outer for step in self._failed for outer in lineage(step.parent) if outer.failure is step.failure
        }

    def verdict(self) -> Verdict:
        case, calls = self._case, self._case.conversations.calls
        found = Verdict(unchecked=max(0, len(calls) - MAX_CALLS_CHECKED))
        notable = [*self._failed[-MAX_CALLS_CHECKED:], *islice(case.odd, MAX_CALLS_CHECKED)]
        standing = list(filter(self._stands, self._findings([*notable, *calls[found.unchecked :]])))
        if case.symptom is None:
            found.cause, found.link = next(filter(self._is_fault_alone, standing), None), "alone"
        elif case.symptom.kind == "ending":
            found.cause, found.link = self._never_returned(), "alone"
        elif case.symptom.kind == "outcome":
            found.cause = self._behind_outcome(standing)
            found.link = "trail" if found.cause and found.cause.step in self._trail.causes else "near"
        elif case.incident and (broken := _broken_invariant(case.incident)):
            (found.cause, found.package), found.link = broken, "trail"
        elif cause := self._on_trail(standing):
            found.cause = cause
            is_tied = not (self._trail.is_a_guess or cause.step in self._trail.unlike)
            found.link = "trail" if self._trail.causes and is_tied else "near"
        else:
            found.cause, found.link = self._swallowed(standing) or self._unanswered(standing), "near"
        found.link = found.link if found.cause else None
        crossed = case.incident.crossed + case.incident.wrapped if case.incident else []
        told = {one.text for one in standing if one.step in crossed} | {found.cause and found.cause.text}
        others = (one for one in standing if one.text not in told and not one.is_routine)
        found.others = sorted(first_of_each(others), key=lambda one: (not one.is_wrong, one.is_hint))
        return found

    def _behind_outcome(self, standing: list[Finding]) -> Finding | None:
        """What sets the task apart from those that passed. With none of those, the first plain fault."""
        peers = self._case.peers
        if self._case.own_group and (step := self._case.own_group[1]):
            group = self._case.own_group[0]
            own = [one for one in self._at(step) if one.is_wrong]
            return own[-1] if own else Finding(step, "shared_by_failures", group.evidence)
        if peers and any(task.passed for task in peers.tasks):
            return None
        return next(filter(self._is_fault_alone, standing), None)

    def _on_trail(self, standing: list[Finding]) -> Finding | None:
        trail = self._trail
        own = self._failure_at(trail.raised_in) if trail.raised_in else None
        if rejected := self._not_serialisable() or self._refused_part():
            return rejected
        if own and own.step.answer and own.step.answer.attempts[-1:] == [200]:
            return own  # The provider took the request, and then broke off or sent what cannot be read.
        if own and own.step.failure and self._is_outage(own.step):
            # An unknown model or an illegal header reads as an outage, but quotes the value.
            error = own.step.failure.error
            quoted = [step for step in trail.sources if rejections.quotes_result(error, step)]
            return rejections.finding(quoted[-1], error) if quoted else own
        if trail.is_a_guess and not (own or trail.run or self._gave_up()):
            return None
        linked = {origin.step for origin in trail.origins}
        # No value can be traced through a vector search, so what it found may be behind any later step.
        mismatches = [one.step for one in standing if one.kind == "other_embedding_model" and trail.causes]
        upstream = list(self._upstream())
        found = [
            one
            for one in self._findings([*upstream, *mismatches, *self._failed_within(upstream)])
            if one is not own and not (one.step.failure and one.step in trail.handlers)
        ]
        for finding in found:
            is_source = finding.step in linked and not (finding.is_hint or finding.is_routine)
            if is_source or (finding.is_wrong and self._stands(finding) and finding.step not in trail.unlike):
                finding = self._behind(finding) if finding.is_loop else finding
                return finding if self._is_clear(finding) else None
        if self._error and is_a_limit(self._error) and self._rounds:
            return stalls.fruitless_tool(self._rounds) or stalls.repeated_reply(self._rounds)
        if loop := self._loop_given_up(standing):
            return loop
        odd = [one for one in found if not (one.is_routine or one.is_loop) and self._stands(one)]
        odd = [one for one in odd if one.step.tag == "tool" and not self._was_worked_around(one)]
        held = {origin.step for origin in trail.origins if origin.is_central and origin.by == "equal"}
        if (
            len(odd) == 1
            and (odd[0].kind != "odd_member" or odd[0].step in held)
            and (not odd[0].is_hint or odd[0].step in trail.causes)
        ):
            # What only hints at a fault may be sound data that the code cannot handle.
            return replace(odd[0], party="undetermined") if odd[0].kind in _OF_CONTENT else odd[0]
        if own and self._had_no_other_input(own.step):
            return own
        if odd:
            return None
        raised_on = self._error and not own and rejections.raised_on(last_turn(trail.run), self._error)
        return rejected_value(self._case, self._error, standing) or raised_on or None

    def _failed_within(self, upstream: list[Step]) -> list[Step]:
        """A failure within a tool may have been caught, and something else passed on in its place."""
        tools = {step for step in self._trail.sources if step.tag == "tool" and step.status == "ok"}
        tools |= self._relaying.intersection(upstream) - set(lineage(self._trail.raised_in))
        failed = self._failed[-MAX_CALLS_CHECKED:]
        return [step for step in failed if not tools.isdisjoint(lineage(step.parent))]

    @cached_property
    def _rounds(self) -> list[Step]:
        """The calls of the agent that failed, the oldest first."""
        # A step that ran once, before the loop, may be what keeps it from ending.
        has_a_setting = any(self._case.jobs.by_name.get(step.name) == [step] for step in self._trail.sources)
        rounds = set() if has_a_setting else set(filter(self._is_in_conversation, self._upstream()))
        return self._trail.run or sorted(rounds, key=lambda step: step.started)

    def _not_serialisable(self) -> Finding | None:
        error, steps = self._error, dict.fromkeys([*self._trail.run, *self._upstream()])
        tools = [step for step in steps if error and rejections.cannot_be_serialised(step, error)]
        return rejections.finding(tools[0], error) if len({tool.name for tool in tools}) == 1 else None

    def _refused_part(self) -> Finding | None:
        """Providers also point at a call or a result that is sound, but has lost its other half."""
        call, refused = self._trail.raised_in, self._trail.refused
        if not (call and refused):
            return None
        kinds = {one.kind for one in self._at(call)}
        is_unpaired = "tool_call_missing" in kinds or (
            "result_missing" in kinds and refused.step.tag == "llm"
        )
        own = [one for one in self._findings([refused.step]) if one.is_wrong and one.fault != "harness"]
        if is_unpaired or "request_too_long" in kinds:
            return None
        return own[0] if own else rejections.of_refused_part(refused.var, refused.step, call)

    def _is_outage(self, call: Step) -> bool:
        """A tool's own deadline or address may have come from another step."""
        is_down = bool(call.failure and call_checks.OUTAGE.search(call.failure.error.type))
        is_denied = bool(call.answer and call.answer.attempts[-1:] in ([401], [403], [404]))
        return is_denied or (is_down and (call.tag == "llm" or not self._trail.sources))

    def _is_clear(self, finding: Finding) -> bool:
        """Not if a failed tool was given another step's value, or the model went on with another tool."""
        step = finding.step
        if finding.kind == "odd_error" and self._reports_the_failure(step):
            return False
        if finding.kind == "tool_failed" and self._may_stem_from_a_result(finding):
            return False
        if finding.kind == "tool_failed" and any(
            one.by != "asked" for one in self._trail.links.get(step, ())
        ):
            return self._case.origins.asker(step) is not None
        return step in self._trail.sources or not self._was_worked_around(finding)

    def _reports_the_failure(self, tool: Step) -> bool:
        """A library told the model of the same exception, as of a validator's, before it gave up with it."""
        incident = self._case.incident
        causes = list(errors_in(incident.failure.error))[1:] if incident else []
        said = str(tool.result.data) if tool.result else ""
        return any(rejections.repeats(said, cause) for cause in causes if any(f.own for f in cause.frames))

    def _may_stem_from_a_result(self, failed: Finding) -> bool:
        """A tool refused a number, which the model may have worked out rightly from what another gave it."""
        step, talks = failed.step, self._case.conversations
        numbers = [value.data for value in step.args.values() if is_number(value.data)]
        if not (
            failed.others and step.failure and any(str(n) in step.failure.error.message for n in numbers)
        ):
            return False
        earlier = islice(talks.history(failed.others[0]), MAX_CALLS_CHECKED)
        return any(tool.status == "ok" for call in earlier for tool in talks.tools_of(call))

    def _had_no_other_input(self, call: Step) -> bool:
        """All that the failed call was given came from the program, or from its own conversation."""
        asker = self._case.origins.asker
        if call.tag == "llm":
            return all(step.tag == "llm" or asker(step) for step in self._trail.sources)
        if asker(call) is None and _was_given_a_computed_value(call):
            return False
        return set(self._trail.sources) <= {call, asker(call)}

    def _loop_given_up(self, standing: list[Finding]) -> Finding | None:
        """The program raised on purpose, while the model or the only tool in hand went round."""
        case, sources = self._case, self._trail.sources or self._trail.handlers
        if case.incident is None or not self._gave_up():
            return None
        last = [step for step in self._ended_before(case.incident) if step.tag == "llm"][-1:]
        for loop in standing:
            is_in_hand = sources and all(step.name == loop.step.name for step in sources)
            rounds = [*sources, *(last if not sources else ())] if loop.kind == "loop" or is_in_hand else []
            if any(map(loop.covers, rounds)):
                return self._behind(loop)
        return None

    def _gave_up(self) -> bool:
        """The code raised on purpose, so its reason need not be on the line."""
        frames = self._error.frames if self._error else []
        return not frames or frames[0].code.startswith(("raise", "assert"))

    def _behind(self, loop: Finding) -> Finding:
        """A model goes round when a tool keeps failing, or its results never arrive."""
        before = list(self._upstream([loop.step, *loop.others]))
        wrong = (
            one for one in self._findings(before) if one.is_wrong and not one.is_loop and self._stands(one)
        )
        rounds = sorted(set(before), key=lambda step: step.started)
        return (
            next(wrong, None) or stalls.fruitless_tool(self._rounds) or stalls.fruitless_tool(rounds) or loop
        )

    def _swallowed(self, standing: list[Finding]) -> Finding | None:
        """A handler may have passed on a call's exception as a value, or turned the last one into None."""
        incident = self._case.incident
        if incident is None or self._trail.sources:
            return None
        said = core_error(incident.failure.error).message
        last = self._ended_before(incident)[-1:] if "'NoneType'" in said else []
        crossed = incident.crossed + incident.wrapped
        failed = [
            (one, one.step.failure.error) for one in standing if one.step.failure and one.step not in crossed
        ]
        found = [one for one, error in failed if one.step in last or rejections.repeats(said, error)]
        return found[0] if len(found) == 1 else None

    def _unanswered(self, standing: list[Finding]) -> Finding | None:
        """The line met None, which may be from any call of a model, and one of them left its answer out."""
        if self._error is None or "NoneType" not in self._error.message:
            return None
        models = {step.name for step in self._trail.sources if step.tag == "llm"}
        found = [
            one
            for one in standing
            if one.kind in _NO_ANSWER and (one.step.name in models or self._read_a_source(one.step))
        ]
        return found[0] if len(found) == 1 else None

    def _was_being_read(self, call: Step) -> bool:
        """A failure in the loop over a stream closes it, so its early end is no cause."""
        held = (one for one in self._trail.origins if one.step is call and one.is_central)
        return bool(call.answer and call.answer.is_left) and any(one.by in ("computed", "id") for one in held)

    def _read_a_source(self, call: Step) -> bool:
        return any(origin.step in self._trail.sources for origin in self._case.origins.of_step(call).origins)

    def _ended_before(self, incident: Incident) -> list[Step]:
        calls = (step for step in self._case.steps[-MAX_CALLS_CHECKED:] if step.tag in ("tool", "llm"))
        return [step for step in calls if step.end and step.end.ended <= incident.failure.at]

    def _never_returned(self) -> Finding | None:
        closed = self._case.recording.session.closed
        if not self._case.in_flight or (closed and not (closed.signal or closed.timeout)):
            return None
        step, around = self._case.in_flight[0], {one.parent for one in self._case.in_flight}
        if rivals := [one for one in self._case.in_flight[1:] if one not in around and one.name != step.name]:
            text = f"{step.name} was running when the run was stopped, and so was {rivals[0].name}"
            return Finding(step, "never_returned", text, tuple(rivals[:MAX_RIVALS]))
        if closed and closed.timeout and step.tag in ("tool", "llm"):
            text = f"{step.name} had not returned when the run timed out after {closed.timeout:g} s"
            return Finding(step, "never_returned", text, party="tool" if step.tag == "tool" else "model")
        ending = f"killed by {closed.signal}" if closed and closed.signal else "stopped"
        return Finding(step, "never_returned", f"{step.name} was running when the run was {ending}")

    def _upstream(self, steps: Iterable[Step] | None = None) -> Iterator[Step]:
        """The steps, by default the trail's, and all that their conversations had held."""
        talks, seen = self._case.conversations, set[Step]()
        for step in self._trail.causes if steps is None else steps:
            yield step
            for earlier in islice(talks.history(step), MAX_CALLS_CHECKED):
                if earlier in seen:
                    break
                seen.add(earlier)
                yield from (earlier, *talks.tools_of(earlier))

    def _is_in_conversation(self, step: Step) -> bool:
        return step.tag == "llm" or self._case.origins.asker(step) is not None

    def _is_fault_alone(self, finding: Finding) -> bool:
        """In a run that ended well. Tools answer a model with errors as a matter of course, so
        one counts only if the last answer was written straight after it."""
        asker, talks = self._case.origins.asker(finding.step), self._case.conversations
        if asker and asker in talks and finding.kind in ("odd_error", "odd_failure"):
            answer = talks.after(asker)
            return bool(answer and not talks.reply(answer).tool_calls and not talks.after(answer))
        is_for_the_model = finding.kind == "odd_error" and "asked_by" in finding.step.fields
        return finding.is_wrong and not is_for_the_model and not self._was_worked_around(finding)

    def _was_worked_around(self, finding: Finding) -> bool:
        is_stuck = finding.kind in ("loop", "no_progress")
        return not is_stuck and self._has_sound_successor(finding.step, self._case.steps)

    def _stands(self, finding: Finding) -> bool:
        """Whether nothing put it right. A wrong request stays in the history of those that follow."""
        step = finding.step
        if step.status == "error" and self._retries.was_retried(step):
            return False
        if step.status != "error" and (finding.fault == "harness" or not finding.is_wrong or finding.is_loop):
            return True
        if step.tag == "tool":
            return not self._was_corrected(step)
        return step in self._trail.sources or not self._was_answered_again(finding)

    def _was_answered_again(self, finding: Finding) -> bool:
        """Whether a later turn of the conversation is free of the fault."""
        talks, turn = self._case.conversations, finding.step
        if finding.kind == "action_failed":
            return False
        while later := talks.after(turn) if turn in talks else None:
            if later.status == "ok" and all(one.kind != finding.kind for one in self._at(later)):
                return True
            turn = later
        return False

    def _was_corrected(self, tool: Step) -> bool:
        """A model that is told of an error tries the tool again with other arguments."""
        calls = self._case.jobs.by_name.get(tool.name, [])[-MAX_CALLS_CHECKED:]
        return self._has_sound_successor(tool, calls)

    def _has_sound_successor(self, tool: Step, among: list[Step]) -> bool:
        """A call that returned an error did not work."""
        odd = self._case.odd
        return next_tool_that_worked(tool, among, lambda step: step in odd and odd[step].is_wrong) is not None

    def _findings(self, steps: Iterable[Step]) -> list[Finding]:
        """The earliest first."""
        found = sorted(
            (one for step in dict.fromkeys(steps) for one in self._at(step)), key=lambda f: f.order
        )
        kept = set(first_of_each(finding for finding in found if finding.fault == "harness"))
        return [finding for finding in found if finding.fault != "harness" or finding in kept]

    def _failure_at(self, step: Step) -> Finding | None:
        return self._at(step)[-1] if step.status == "error" and step not in self._relaying else None

    def _at(self, step: Step) -> list[Finding]:
        if step not in self._found:
            self._found[step] = list(self._check(step))
        return self._found[step]

    def _check(self, step: Step) -> Iterator[Finding]:
        case = self._case
        if step in case.conversations:
            yield from case.request_faults(step)
            yield from reply_faults(step, case.conversations)
        asker = case.origins.asker(step)
        if step.status == "error" and step.tag in ("tool", "llm") and step not in self._relaying:
            yield call_checks.failed_call(step, asker)
        elif step.status == "cancelled" and step in self._trail.sources and not self._was_being_read(step):
            yield Finding(step, "never_returned", f"{step.name} was cancelled before it had finished")
        elif (odd := case.odd.get(step)) and step.tag in ("tool", "llm"):
            is_shared = odd.kind == "odd_error" and asker and call_checks.may_be_the_requests_fault(step)
            yield replace(odd, others=(asker,), party="undetermined") if is_shared and asker else odd


def _broken_invariant(incident: Incident) -> tuple[Finding, str | None] | None:
    for each in errors_in(incident.failure.error):
        if (named := _INVARIANT.match(each.message)) or each.type == "InvariantError":
            finding = Finding(incident.innermost, "invariant", clip(each.message, 300))
            return finding, named[1] if named else None
    return None


def _was_given_a_computed_value(call: Step) -> bool:
    """The caller had an argument from a function whose steps could not be followed."""
    callers = [frame for frame in (call.failure.error.frames if call.failure else ()) if frame.own][1:2]
    flows = (frame.flows[name] for frame in callers for name in frame.values if name in frame.flows)
    return any(set(names_in(flow)) - {last_name(call)} for flow in flows)
