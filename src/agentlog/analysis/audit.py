"""All that is wrong or odd at a step, and whether the run put it right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice

from agentlog.analysis.actions import has_failed
from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.checks import call_checks
from agentlog.analysis.checks.code_faults import any_reply_would_fail
from agentlog.analysis.checks.loops import got_somewhere
from agentlog.analysis.checks.relevance import can_account_for, is_named_by
from agentlog.analysis.checks.reply_checks import reply_faults
from agentlog.analysis.errors import is_on_purpose
from agentlog.analysis.exchanges import is_an_answer, is_an_apology
from agentlog.analysis.findings import Finding, first_of_each
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.recovery import next_call_that_worked
from agentlog.analysis.retries import Retries
from agentlog.analysis.step_tree import lineage
from agentlog.journal import results, suites
from agentlog.journal.recording import Step
from agentlog.values import Value

MAX_CALLS_CHECKED = 300


class Audit:
    def __init__(self, case: Investigation) -> None:
        self._case, self._trail = case, case.trail
        self._retries, self._mended = Retries(case.steps), case.recording.facts(results.MENDED)
        self.at = cache(lambda step: list(self._check(step)))
        failed = [step for step in case.steps if step.status == "error" and step.tag in ("tool", "llm")]
        self._failed = failed[-MAX_CALLS_CHECKED:]
        self._relaying = {
            outer for step in failed for outer in lineage(step.parent) if outer.failure is step.failure
        }

    @cached_property
    def standing(self) -> list[Finding]:
        """Of the whole run, the earliest first."""
        odd, calls = islice(self._case.odd, MAX_CALLS_CHECKED), self._case.conversations.calls
        return list(filter(self.stands, self.findings([*self._failed, *odd, *calls[-MAX_CALLS_CHECKED:]])))

    def findings(self, steps: Iterable[Step]) -> list[Finding]:
        """The earliest first."""
        found = sorted((one for step in dict.fromkeys(steps) for one in self.at(step)), key=lambda f: f.order)
        kept = set(first_of_each(finding for finding in found if finding.fault == "harness"))
        return [finding for finding in found if finding.fault != "harness" or finding in kept]

    def failure_at(self, step: Step) -> Finding | None:
        return self.at(step)[-1] if step.status == "error" and step not in self._relaying else None

    def with_histories(self, steps: Iterable[Step]) -> Iterator[Step]:
        """The steps, and all that their conversations had held."""
        talks, seen = self._case.conversations, set[Step]()
        for step in steps:
            yield step
            for earlier in islice(talks.history(step), MAX_CALLS_CHECKED):
                if earlier in seen:
                    break
                seen.add(earlier)
                yield from (earlier, *talks.tools_of(earlier))

    @cached_property
    def upstream(self) -> list[Step]:
        """The steps that can have led to the symptom."""
        trail = self._trail
        steps = list(self.with_histories(trail.causes))
        # No value can be traced through a vector search, so what it found may be behind any later step.
        newest = max((step.started for step in steps), default=0)
        searches = [one.step for one in self.standing if one.kind == "other_embedding_model"]
        searches = [step for step in searches if step.started <= newest]
        # A failure within a tool may have been caught, and something else passed on in its place.
        tools = {step for step in trail.sources if step.tag == "tool" and step.status == "ok"}
        tools |= {step for step in trail.sources if step.result and step.result.d.get("t") == "NoneType"}
        tools |= self._relaying.intersection(steps) - {*lineage(trail.raised_in), *trail.unlike}
        within = [step for step in self._failed if not tools.isdisjoint(lineage(step.parent))]
        # A client may report a server's failure as a result like any other.
        answered = (step for step in steps if step.tag == "tool" and step.status == "ok")
        called = [step for step in answered if step not in trail.unlike][:MAX_CALLS_CHECKED]
        within += [one for one in self._failed if any(_is_served_by(step, one) for step in called)]
        return list(dict.fromkeys([*steps, *searches, *self._nans, *within]))

    @property
    def is_untraced(self) -> bool:
        """A line failed on values of its own, and the trail has at most what other locals held."""
        trail = self._trail
        is_tied = trail.raised_in or trail.run or self.gave_up or self._nans
        return not (trail.has_a_tied_source or is_tied)

    @cached_property
    def _nans(self) -> list[Step]:
        """Those that gave a NaN, if the error is about one. It equals nothing, so it cannot be traced."""
        return [one.step for one in self.standing if one.kind == "odd_nan" and self.is_in_the_error(one)]

    def is_in_the_error(self, finding: Finding) -> bool:
        incident = self._case.incident
        return incident is not None and is_named_by(incident.root_error, finding)

    def bears_on_the_failure(self, finding: Finding) -> bool:
        incident = self._case.incident
        if incident is None:
            return True
        if got_somewhere(finding, self._case.conversations) and not is_a_limit(incident.root_error):
            return False
        call = self._trail.raised_in
        is_an_overflow = finding.kind == "request_too_long" or call_checks.is_too_long(finding.step)
        if is_an_overflow and call and call.tag == "llm":
            return call_checks.is_too_long(call)  # A later request may be refused for a reason of its own.
        can_account = can_account_for(finding, incident.root_error, self._trail.origins)
        return can_account and not self._any_reply_would_fail

    @cached_property
    def _any_reply_would_fail(self) -> bool:
        incident = self._case.incident
        return incident is not None and any_reply_would_fail(incident.root_error, self._trail)

    @property
    def gave_up(self) -> bool:
        """The code raised on purpose, so its reason need not be on the line."""
        return self._case.incident is None or is_on_purpose(self._case.incident.root_error)

    def was_retried(self, step: Step) -> bool:
        return step.status == "error" and self._retries.was_retried(step)

    def stands(self, finding: Finding) -> bool:
        """Whether nothing put it right. A wrong request stays in the history of those that follow."""
        step = finding.step
        if self.was_retried(step) or (finding.was_retried and step not in self._trail.sources):
            return False
        run, failure = self._case.recording, step.failure
        if failure and (suites.was_expected(run, step) or failure.id in self._mended):
            return False
        if step.status != "error" and (finding.fault == "harness" or not finding.is_wrong or finding.is_loop):
            return True
        if step.tag == "tool":
            # A model that is told of an error tries the tool again with other arguments.
            return not (self._has_sound_successor(step, same_tool=True) or self._was_a_draft(step))
        if step in self._trail.sources:
            return True
        is_over = step is not self._trail.raised_in and self.was_answered_by_another(step)
        return not (is_over or self._was_answered_again(finding))

    def was_worked_around(self, finding: Finding) -> bool:
        is_stuck = finding.kind in ("loop", "no_progress", "request_too_long") and not finding.step.failure
        if finding.step.failure and self._retries.may_have_been_retried(finding.step):
            return True
        return not is_stuck and self._has_sound_successor(finding.step)

    def was_answered_by_another(self, call: Step) -> bool:
        return call.tag == "llm" and call.status == "error" and self._has_sound_successor(call)

    def _was_a_draft(self, tool: Step) -> bool:
        """It stands for a typed answer that was refused. One that is accepted leaves no such step."""
        talks, turn = self._case.conversations, self._case.origins.asker(tool)
        turns = list(islice(talks.later_turns(turn), MAX_CALLS_CHECKED)) if turn and turn in talks else []
        if not turns or not is_an_answer(turns[-1]) or any(map(has_failed, talks.tools_of(turns[-1]))):
            return False
        is_given_again = any(call.name == tool.name for call in talks.reply(turns[-1]).tool_calls)
        # The last may have been refused too, with no further request to tell of it.
        return is_given_again and turns[-1] in self._trail.sources and self._failed_in_own_code

    @property
    def _failed_in_own_code(self) -> bool:
        frames = self._case.incident.root_error.frames if self._case.incident else []
        return bool(frames) and frames[0].own

    def _was_answered_again(self, finding: Finding) -> bool:
        """Whether a later turn is free of the fault. An apology does not replace a call that never ran."""
        talks, turn = self._case.conversations, finding.step
        if finding.kind == "action_failed":
            return False
        turns = talks.later_turns(turn) if turn in talks else ()
        sound = (later for later in turns if later.status == "ok")
        if finding.kind in ("bad_arguments", "unknown_tool") and not any(map(_ran, talks.tools_of(turn))):
            sound = (later for later in sound if not (is_an_answer(later) and is_an_apology(later)))
        return any(all(one.kind != finding.kind for one in self.at(later)) for later in sound)

    def _has_sound_successor(self, call: Step, *, same_tool: bool = False) -> bool:
        """A call that returned an error did not work."""
        odd = self._case.odd

        def is_wrong(step: Step) -> bool:
            return step in odd and odd[step].is_wrong

        return next_call_that_worked(call, self._case.jobs, is_wrong, same_tool=same_tool) is not None

    def _check(self, step: Step) -> Iterator[Finding]:
        case = self._case
        if step in case.conversations:
            yield from case.request_faults(step)
            yield from reply_faults(step, case.conversations)
        asker = case.origins.asker(step)
        if step.status == "error" and step.tag in ("tool", "llm") and step not in self._relaying:
            yield call_checks.failed_call(step, asker)
        elif step.status == "cancelled" and step in self._trail.sources and not self._was_being_read(step):
            had_begun = step.answer and (step.answer.out or step.answer.tool_calls)
            broke_off = had_begun and step.answer and step.answer.streamed and not step.answer.is_left
            how = "its stream ended" if broke_off else f"{step.name} was cancelled"
            yield Finding(step, "never_returned", f"{how} before it had finished")
        elif (odd := case.odd.get(step)) and step.tag in ("tool", "llm"):
            is_shared = odd.kind == "odd_error" and asker and call_checks.may_be_the_requests_fault(step)
            yield replace(odd, others=(asker,), party="undetermined") if is_shared and asker else odd

    def _was_being_read(self, call: Step) -> bool:
        """A failure in the loop over a stream closes it, so its early end is no cause."""
        held = (one for one in self._trail.origins if one.step is call and one.is_central)
        is_no_cut_text = (one.by in ("computed", "id") or _is_a_record(one.value) for one in held)
        return bool(call.answer and call.answer.is_left) and any(is_no_cut_text)


def _is_a_record(value: Value | None) -> bool:
    return value is not None and type(value.data) is dict


def _ran(tool: Step) -> bool:
    """A framework also makes a step of a call that it turns down."""
    if tool.failure:
        error = tool.failure.error
        return error.parameters is None and any(frame.own for frame in error.frames[:1])
    return not (tool.fields.get("inferred") or has_failed(tool))


def _is_served_by(call: Step, other: Step) -> bool:
    """The other is the same call, as another process recorded it meanwhile."""
    is_elsewhere = call.name == other.name and call.session.info.process != other.session.info.process
    return is_elsewhere and call.end is not None and call.started <= other.started <= call.end.ended
