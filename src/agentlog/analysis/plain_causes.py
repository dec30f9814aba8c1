"""The rules that single out the step behind an exception. Where none applies, the leads are weighed."""

from __future__ import annotations

import re
from functools import cached_property, partial
from itertools import islice, pairwise, takewhile

from agentlog.analysis.actions import data_of, has_failed, said_by_name
from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.audit import MAX_CALLS_CHECKED, Audit
from agentlog.analysis.checks import call_checks, code_faults, inventions, pairing, rejections, stalls
from agentlog.analysis.errors import OUTAGE, errors_in, gist, leading_frame, unread_text
from agentlog.analysis.exchanges import answer_text, is_an_answer, is_an_apology
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.judge import words
from agentlog.analysis.origins.sightings import is_number, numbers_in
from agentlog.analysis.origins.source_flow import UNKNOWN, is_named_in, last_name, names_in
from agentlog.analysis.origins.traced_values import flows_of
from agentlog.analysis.poor_answers import PoorAnswers
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.values import Value

_OF_TURNS = re.compile(r"(?i)\b(?:assistant|user|system) (?:message|turn|role)|alternate")
"""The order and the roles of a request's messages are the program's, whoever gave their words."""


class PlainCauses:
    def __init__(self, case: Investigation, audit: Audit, incident: Incident) -> None:
        self._case, self._audit, self._incident, self._trail = case, audit, incident, case.trail
        self._error = incident.root_error
        self._own = audit.failure_at(case.trail.raised_in) if case.trail.raised_in else None
        calls = (step for step in case.steps[-MAX_CALLS_CHECKED:] if step.tag in ("tool", "llm"))
        self._before = [step for step in calls if step.end and step.end.ended <= incident.failure.at]
        self.answers = PoorAnswers(case, audit, incident, self._before)

    def cause(self) -> Finding | None:
        if certain := self._outage() or self._trail.outlasted or self._trail.broke:
            return certain
        described = self._described_by_the_error()
        if described and described.fault == "harness":
            return described  # No earlier fault excuses a request that was put together wrongly.
        if fault := self._first_fault():
            return (
                (inventions.sought_in_vain(fault, self._case.conversations) or fault)
                if self._is_clear(fault)
                else None
            )
        if is_a_limit(self._error) and self._rounds:
            stalled = stalls.fruitless_tool(self._rounds)
            return self._failure_in(stalled) if stalled else stalls.repeated_reply(self._rounds)
        found = described or self._loop_given_up()
        found = found or inventions.invented_id(self._trail, self._error, self._case.conversations)
        found = found or self._failed_within() or self._failed_alone() or self.answers.apologised_for()
        found = found or self.answers.put_together_badly() or self.answers.unusable_value()
        return found or self.answers.used_as_written() or self._swallowed()

    def _outage(self) -> Finding | None:
        """The failed call was denied, met an outage, or got an answer that broke off."""
        if self._own is None or self._own.step.failure is None:
            return None
        call, error = self._own.step, self._own.step.failure.error
        status = call.answer.attempts[-1:] if call.answer else []
        # A tool's own deadline or address may have come from another step.
        is_down = OUTAGE.search(error.type) and (call.tag == "llm" or not self._trail.has_a_tied_source)
        if not (is_down or status in ([200], [401], [403], [404])):
            return None
        # An unknown model or an illegal header reads as an outage, but quotes the value.
        quoted = [step for step in self._trail.sources if rejections.quotes_result(error, step)]
        return rejections.finding(quoted[-1], error) if quoted else self._own

    def _described_by_the_error(self) -> Finding | None:
        """The error speaks of a fault of the last model call. Of tries that all had it, the first."""
        audit = self._audit
        calls = [step for step in reversed(self._before) if step.tag == "llm"]
        calls = [self._own.step] if self._own and self._own.step.tag == "llm" else calls
        each = (next(filter(audit.is_in_the_error, audit.at(call)), None) for call in calls)
        return next(reversed(list(takewhile(bool, each))), None)

    def _first_fault(self) -> Finding | None:
        """Upstream: a step that plainly went wrong, or an odd one that a failing value came from."""
        trail, audit = self._trail, self._audit
        linked = {origin.step for origin in trail.origins}
        found = [] if audit.is_untraced else audit.findings(audit.upstream)
        for one in filter(audit.bears_on_the_failure, found):
            is_own = one is self._own or (one.kind == "request_too_long" and one.step is trail.raised_in)
            if is_own or (one.step.failure and one.step in trail.handlers):
                continue
            is_tied = one.step in linked or (one.step in trail.causes and self._is_the_only_misfit(one))
            is_source = is_tied and not (one.is_hint or one.is_routine)
            if is_source or (one.is_wrong and audit.stands(one) and one.step not in trail.unlike):
                return self._behind(one) if one.is_loop else one
        return None

    def _is_the_only_misfit(self, finding: Finding) -> bool:
        """Its tool fed the failing value, and no value that was traced elsewhere has the type too."""
        is_fed = any(step.name == finding.step.name for step in self._trail.sources)
        is_explained = rejections.pointed_at(self._trail.origins, self._error) not in (None, finding.step)
        is_in_the_error = finding.kind == "reply_unlike" or self._audit.is_in_the_error(finding)
        return is_fed and finding.count == 1 and is_in_the_error and not is_explained

    def _is_clear(self, finding: Finding) -> bool:
        """Not if the fault may have been handed to the step, or the run went on another way."""
        step = finding.step
        if finding.kind == "odd_error" and self._reports_the_failure(step):
            return False
        if step.failure and self._own and self._own.step.tag == "llm":
            # A later request may have failed for a reason of its own.
            is_tied = step in self._before[-1:] or any(one.step is step for one in self._trail.origins)
            return is_tied and step in self._trail.sources
        if finding.kind == "tool_failed" and self._was_handed_the_fault(step):
            return False
        if self._audit.was_answered_by_another(step) or self.is_about_another_call(step):
            return False
        if step.tag == "tool" and code_faults.misuses_a_reply(self._error, self._trail):
            return False
        if step in self._trail.sources:
            return True
        if code_faults.is_misspelt(self._error) and not _has_an_argument(self._error.message, step):
            return False
        is_over = self._audit.was_worked_around(finding) or self._was_answered_without(step)
        return self._was_apologised_for(step) or not (is_over or self._was_for_an_earlier_question(step))

    def is_about_another_call(self, tool: Step) -> bool:
        """The program got past this tool's failure, and failed on what another call gave or raised."""
        if tool.tag != "tool" or not has_failed(tool) or tool in self._incident.all_steps:
            return False
        trail, is_quoted = self._trail, partial(rejections.quotes_failure, self._error.message)
        given = (one for one in trail.origins if one.is_central and one.step.tag == "tool")
        sound = [one for one in given if not has_failed(one.step) and one.step not in lineage(tool)]
        if any(rejections.is_about(self._error, one.step) for one in sound):
            return True
        later = [one for one in self._before if one.started > tool.started and has_failed(one)]
        later += [one for one in (trail.raised_in,) if one and one.name == tool.name]
        is_anothers = tool not in trail.sources and any(one.is_as_given for one in sound)
        return (is_anothers or any(map(is_quoted, later))) and not is_quoted(tool)

    def _was_for_an_earlier_question(self, tool: Step) -> bool:
        """The model has answered since, and the program failed on its answer to another message."""
        talks, asker = self._case.conversations, self._case.origins.asker(tool)
        if asker is None or asker not in talks or (call := next(iter(self._trail.makers), None)) is None:
            return False
        turns = list(islice(talks.later_turns(asker), MAX_CALLS_CHECKED))
        between = turns[: turns.index(call)] if call in turns else []
        said = answer_text(call)
        is_about_it = "NoneType" in self._error.message or _has_an_argument(said, tool)
        has_a_doubt = is_about_it or is_an_apology(call) or stalls.NO_ANSWER.search(said[:2_000])
        return not has_a_doubt and any(is_an_answer(one) and answer_text(one) != said for one in between)

    def _was_answered_without(self, tool: Step) -> bool:
        """The text that the program failed on is an answer, with a figure that another tool gave."""
        for call in self._trail.makers[:1] if tool.tag == "tool" and has_failed(tool) else ():
            others = (one for one in self._audit.upstream if one.tag == "tool" and not has_failed(one))
            figures = {figure for one in others if one.name != tool.name for figure in _new_figures(one)}
            said = answer_text(call)[:2_000]
            has_a_doubt = is_an_apology(call) or stalls.NO_ANSWER.search(said)
            return not (has_a_doubt or figures.isdisjoint(numbers_in(said)))
        return False

    def _was_apologised_for(self, tool: Step) -> bool:
        """The model ended with an apology that has a word of the tool's name, such as "rate" of `fx_rate`."""
        said = [answer_text(call) for call in self._trail.makers[:1] if is_an_apology(call)]
        subject = {word for word in words(tool.name) if not said_by_name(word)}
        return not subject.isdisjoint(words(" ".join(said)))

    def _was_handed_the_fault(self, tool: Step) -> bool:
        """It got a value of another step, changed arguments, or a number that may stem from a result."""
        asker, talks = self._case.origins.asker(tool), self._case.conversations
        if asker is None:
            return bool(self._trail.links.get(tool))
        said = tool.failure.error.message if tool.failure else ""
        if any(str(value.data) in said for value in tool.args.values() if is_number(value.data)):
            earlier = islice(talks.history(asker), MAX_CALLS_CHECKED)
            return any(one.status == "ok" for call in earlier for one in talks.tools_of(call))
        return not call_checks.got_what_was_asked(tool, asker)

    def _reports_the_failure(self, tool: Step) -> bool:
        """A library told the model of the same exception, as of a validator's, before it gave up with it."""
        causes = errors_in(self._incident.failure.error)[1:]
        said = str(tool.result.data) if tool.result else ""
        of_a_check = (
            one for one in causes if one.type == "ValidationError" or any(f.own for f in one.frames)
        )
        return any(rejections.repeats(said, cause) for cause in of_a_check)

    @cached_property
    def _rounds(self) -> list[Step]:
        """The calls of the agent that failed, the oldest first."""
        case = self._case
        # A step that ran once, before the loop, may be what keeps it from ending.
        has_a_setting = any(case.jobs.by_name.get(step.name) == [step] for step in self._trail.sources)
        steps = () if has_a_setting else self._audit.upstream
        rounds = (step for step in steps if step.tag == "llm" or case.origins.asker(step))
        return self._trail.run or sorted(rounds, key=lambda step: step.started)

    def _failure_in(self, stalled: Finding) -> Finding:
        """A tool that gives nothing of use may have caught the failure of a call of its own."""
        calls = (stalled.step, *stalled.others)
        within = [[one for one in self._before if call in lineage(one.parent)][-1:] for call in calls]
        is_each_time = all(last and last[0].status == "error" for last in within)
        return (self._audit.failure_at(within[0][0]) if is_each_time else None) or stalled

    def _loop_given_up(self) -> Finding | None:
        """The program raised on purpose, while the model or the only tool in hand went round."""
        sources = self._trail.sources or self._trail.handlers
        last = [step for step in self._before if step.tag == "llm"][-1:]
        for loop in self._audit.standing if self._audit.gave_up else ():
            is_in_hand = sources and all(step.name == loop.step.name for step in sources)
            if (loop.kind == "loop" or is_in_hand) and any(map(loop.covers, sources or last)):
                return self._behind(loop)
        return None

    def _behind(self, loop: Finding) -> Finding:
        """A model goes round when a tool keeps failing, or its results never arrive."""
        audit = self._audit
        before = sorted(set(audit.with_histories([loop.step, *loop.others])), key=lambda step: step.started)
        wrong = (one for one in audit.findings(before) if one.is_wrong and not one.is_loop)
        found = next(filter(audit.stands, wrong), None) or self._refused_each_round(loop)
        return found or stalls.fruitless_tool(self._rounds) or stalls.fruitless_tool(before) or loop

    def _refused_each_round(self, loop: Finding) -> Finding | None:
        """A tool that goes round is the program's remedy, if a model call failed between all its rounds."""
        rounds = [step.started for step in self._before if loop.covers(step) and step.tag == "tool"]
        failed = [step for step in self._before if step.tag == "llm" and step.status == "error"]
        between = [[one for one in failed if start < one.started < end] for start, end in pairwise(rounds)]
        if not (between and all(between)):
            return None
        of_that_model = {step for step in failed if step.name == between[0][0].name}
        return next((one for one in self._audit.standing if one.step in of_that_model), None)

    def _failed_within(self) -> Finding | None:
        """A tool gave up on purpose, straight after a call of its own failed: the innermost such call."""
        raiser = self._trail.raised_in
        within = [step for step in self._before if raiser and raiser in lineage(step.parent)]
        last = self._audit.failure_at(within[-1]) if within and self._audit.gave_up else None
        return last if last and last.step.tag == "tool" and last.fault == "tool" else None

    def _failed_alone(self) -> Finding | None:
        """All that the failed call was given came from the program, or was not what it failed on."""
        own, trail, asker = self._own, self._trail, self._case.origins.asker
        if own is None or trail.refused or trail.unlike:
            return None
        if own.step.tag == "llm":
            is_alone = all(step.tag == "llm" or asker(step) for step in trail.sources)
            is_of_turns = pairing.complaint(own.step) or _OF_TURNS.search(self._error.message)
            is_alone |= own.kind == "request_refused" and bool(is_of_turns)
            is_alone |= call_checks.is_too_long(own.step)  # A result that filled it has a finding.
            is_alone &= not any(rejections.cannot_be_serialised(step, self._error) for step in trail.causes)
        elif asker(own.step):
            may_be_the_models = own.fault != "tool" and bool(own.others)
            is_alone = set(trail.sources) <= {own.step, asker(own.step)} or self._broke_on_nothing_given
            is_alone = is_alone and not may_be_the_models and not self._failed_on_state(own.step)
        else:
            is_alone = set(trail.sources) <= {own.step} and not _was_given_a_computed_value(own.step)
            is_alone = is_alone and not self._refused_shared_state(own.step)
        return own if is_alone else None

    @property
    def _broke_on_nothing_given(self) -> bool:
        """Not on purpose, nor on another step's value, nor after a tool that changed something."""
        earlier = (step for step in self._audit.upstream if step.tag == "tool")
        is_untouched = not any(map(self._case.actions.took_effect, earlier))
        return self._trail.is_a_guess and not self._audit.gave_up and is_untouched

    def _refused_shared_state(self, tool: Step) -> bool:
        """It refused an argument that earlier calls of its agent or graph may have had a part in."""
        return call_checks.may_be_the_requests_fault(tool) and bool(self._earlier_in_its_agent(tool))

    def _failed_on_state(self, tool: Step) -> bool:
        """It takes no argument, so it works on what other tools of its agent left."""
        earlier = (*self._earlier_in_its_agent(tool), *self._audit.upstream)
        return not tool.args and any(one.tag == "tool" and one.name != tool.name for one in earlier)

    def _earlier_in_its_agent(self, call: Step) -> list[Step]:
        root = [*lineage(call)][-1]
        return [one for one in self._before if one.started < call.started and root in lineage(one)]

    def _swallowed(self) -> Finding | None:
        """A handler may have passed on a call's exception as a value, or turned the last one into None."""
        said, crossed = self._error.message, self._incident.all_steps
        last = [*filter(self._may_feed_the_line, self._before[-1:])] if "'NoneType'" in said else []
        caught = [one for one in self._audit.standing if one.step.failure and one.step not in crossed]
        if self._error.type == "AttributeError" and self._error.implicit_cause and self._error.cause:
            # A handler knows that it holds an exception, so what it asks of that is its own mistake.
            handled = gist(self._error.cause)
            caught = [one for one in caught if one.step.failure and gist(one.step.failure.error) != handled]
        held = (
            one for one in caught if one.step.tag == "llm" and rejections.holds_failure(self._error, one.step)
        )
        found = (
            [one for one in caught if self._left_the_key_out(one.step)]
            or [*held]
            or [
                one
                for one in caught
                if one.step.failure and unread_text(said) == one.step.failure.error.message
            ]
            or [
                one
                for one in caught
                if one.step.failure and not self._trail.has_a_tied_source
                if one.step in last
                or (not self._trail.sources and rejections.repeats(said, one.step.failure.error))
            ]
        )
        return found[0] if len(found) == 1 else None

    def _left_the_key_out(self, tool: Step) -> bool:
        """The line missed what it was called for, among the results of its tool's other calls."""
        fed = [step for step in self._trail.sources if step.name == tool.name]
        worked = [step for step in fed if step.status == "ok"]
        keys = [
            repr(one.data) for one in tool.args.values() if all(one not in s.args.values() for s in worked)
        ]
        return bool(fed) and self._error.type == "KeyError" and self._error.message in keys

    def _may_feed_the_line(self, call: Step) -> bool:
        """The source leads from the call to a None on the failing line, or could not be followed."""
        frame = leading_frame(self._error)
        if frame is None:
            return True
        flow_of, held = flows_of(self._error), frame.values.items()
        flows = [flow_of(name, value) for name, value in held if value.d.get("t") == "NoneType"]
        flows = flows or [frame.flows.get("", UNKNOWN)]
        return any(flow.unread or is_named_in(flow, call) for flow in flows)


def _has_an_argument(text: str, tool: Step) -> bool:
    given = (re.escape(str(value.data)[:100]) for value in tool.args.values())
    return any(one and re.search(rf"(?<![^\W_]){one}(?![^\W_])", text[:2_000]) for one in given)


def _new_figures(tool: Step) -> set[float]:
    given = numbers_in(str([value.data for value in tool.args.values()]))
    return numbers_in(str(tool.result and data_of(tool.result))) - given


def _is_data(value: Value) -> bool:
    """A future stands for the call, and was not given to it."""
    return value.d.get("t") not in ("Future", "Task")


def _was_given_a_computed_value(call: Step) -> bool:
    """The caller had an argument from a function whose steps could not be followed."""
    callers = [frame for frame in (call.failure.error.frames if call.failure else ()) if frame.own][1:2]
    held = ((frame, name) for frame in callers for name, value in frame.values.items() if _is_data(value))
    flows = (frame.flows[name] for frame, name in held if name in frame.flows)
    return any(set(names_in(flow)) - {last_name(call)} for flow in flows)
