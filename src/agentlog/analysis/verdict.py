"""The step at which a run went wrong, where the record tells it apart. See docs/reference/verdicts.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, islice
from typing import Literal

from agentlog.analysis.actions import has_failed
from agentlog.analysis.audit import MAX_CALLS_CHECKED, Audit
from agentlog.analysis.checks import call_checks, loops, rejections
from agentlog.analysis.checks.intentions import may_be_meant
from agentlog.analysis.checks.self_reports import FAILURES
from agentlog.analysis.doubts import with_doubt
from agentlog.analysis.errors import errors_in, gist
from agentlog.analysis.exchanges import is_an_apology
from agentlog.analysis.failures import Incident, is_an_error_log
from agentlog.analysis.findings import Finding, first_of_each
from agentlog.analysis.interruptions import busy_elsewhere, is_of_a_pool
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.leads.scene import Scene
from agentlog.analysis.leads.weighing import MOST_LEADS, Lead, clear_cause, distinct, leads_in
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.shared_state import left_by_another
from agentlog.analysis.origins.source_flow import last_name
from agentlog.analysis.plain_causes import PlainCauses
from agentlog.analysis.recovery import is_expected, only_said_no
from agentlog.analysis.statuses import dead_thread, failure_behind
from agentlog.analysis.survived import may_be_harmless
from agentlog.analysis.wrapping import is_from_a_guardrail, validator_behind
from agentlog.journal import results
from agentlog.journal.recording import Step
from agentlog.journal.records import Frame
from agentlog.short_text import clip

MAX_RIVALS = 5
MAX_OTHERS = 5
"""A view lists only so many of the other findings."""

_INVARIANT = re.compile(r'invariant violated by "(.*?)": ', re.DOTALL)


@dataclass(slots=True)
class Verdict:
    cause: Finding | None = None
    link: Literal["trail", "near", "alone"] | None = None
    """How the cause bears on the symptom."""
    package: str | None = None
    leads: list[Lead] = field(default_factory=list)
    """Where no cause is named: the steps to look at, the likeliest first."""
    others: list[Finding] = field(default_factory=list)
    """What else went wrong and was not put right."""
    behind: Investigation | None = None
    """Of the other failure that was judged, if the symptom only reports its status or came after it."""
    is_only_earlier: bool = False
    unproven: list[Finding] = field(default_factory=list)
    """Those of the leads, where a failure was explained, but the run went on and it may have done no harm."""
    left: Origin | None = None
    """Of the variable that the tool failed on, if another tool was the last to change it."""
    logged: list[Step] = field(default_factory=list)
    """With no exception and no cause: the last errors that were logged without their exceptions."""
    unchecked: int = 0
    """The older model calls that were checked only if they are on the trail."""

    @property
    def suspect(self) -> Finding | None:
        """The cause, or what would be if the failure were known to matter."""
        return self.cause or next(iter(self.unproven), None)


def verdict_on(case: Investigation) -> Verdict:
    audit = Audit(case)
    if case.incident and case.trail.cut_off:
        found = Verdict(_died_with_its_process(case.incident, *case.trail.cut_off), "near")
    elif case.incident:
        found = _broken_invariant(case.incident) or _behind_exception(case, audit, case.incident)
        found = _with_another_failure(found, case, case.incident)
        if found.cause and may_be_harmless(found.cause, case, audit):
            found = _unproven(chain([found.cause], _faults_alone(case, audit)))
    elif case.symptom is None:
        harmful = (one for one in _faults_alone(case, audit) if not may_be_harmless(one, case, audit))
        cause = next(harmful, None)
        found = Verdict(cause, "alone") if cause else _unproven(_faults_alone(case, audit))
    elif case.symptom.kind == "ending":
        quoted = _quoted_at_the_exit(case.symptom.text, audit)
        found = Verdict(quoted, "trail") if quoted else Verdict(_never_returned(case), "alone")
        found.leads = [] if found.cause else _last_before_the_exit(case, audit)
        found = found if found.cause or found.leads else _before_the_exit(case, audit)
        given = (Lead(step, 0, ["source"]) for step in case.trail.makers if not case.trail.is_a_guess)
        found.leads = [] if found.cause else distinct(*found.leads, *given)
    else:
        cause = _behind_outcome(case, audit)
        found = Verdict(cause, "trail" if cause and cause.step in case.trail.causes else "near")
    found.link = found.link if found.cause else None
    if not (case.incident or found.cause):
        found.logged = list(filter(is_an_error_log, case.steps))[-MOST_LEADS:]
    found.unchecked = max(0, len(case.conversations.calls) - MAX_CALLS_CHECKED)
    crossed = case.incident.all_steps if case.incident else []
    told = {one.gist for step in crossed for one in audit.at(step)[-1:]} | {found.cause and found.cause.gist}
    told |= {one.gist for one in found.unproven}
    others = (one for one in audit.standing if one.gist not in told and not one.is_routine)
    found.others = sorted(
        first_of_each(others, key=lambda one: one.gist), key=lambda one: (not one.is_wrong, one.is_hint)
    )
    found.cause = found.cause and with_doubt(found.cause, case)
    found.unproven = [with_doubt(one, case) for one in found.unproven]
    found.others[:MAX_OTHERS] = (with_doubt(one, case) for one in found.others[:MAX_OTHERS])
    return found


def _broken_invariant(incident: Incident) -> Verdict | None:
    for each in errors_in(incident.failure.error):
        if (named := _INVARIANT.match(each.message)) or each.type == "InvariantError":
            finding = Finding(incident.innermost, "invariant", clip(each.message, 300))
            return Verdict(finding, "trail", named[1] if named else None)
    return None


def _behind_exception(case: Investigation, audit: Audit, incident: Incident) -> Verdict:
    scene, trail = Scene(case, audit, incident), case.trail
    leads = cache(partial(leads_in, scene))
    plain, validator = PlainCauses(case, audit, incident), validator_behind(incident.failure.error)
    # No weight tells a wrong reply from a wrong validator.
    is_a_check = validator or is_from_a_guardrail(incident.root_error)
    cause = plain.cause()
    if not (cause or is_a_check) and (likeliest := clear_cause(leads(), scene)):
        cause = None if plain.is_about_another_call(likeliest.step) else likeliest
    cause = cause and plain.answers.behind(cause)
    handled = _call_being_handled(incident, audit)
    if cause and handled and cause.fault == "undetermined" and cause.step.started < handled.started:
        # A clean-up fails for want of what that call would have given.
        return Verdict(leads=distinct(Lead(handled, 0, ["caught", "on_trail"]), *leads()))
    tool = trail.raised_in
    if tool and (left := left_by_another(case)) and (cause is None or cause.step is tool):
        first = [Lead(left.step, 0, ["on_trail"]), Lead(tool, 0, ["raised", "on_trail"])]
        return Verdict(leads=distinct(*first, *leads()), left=left)
    if cause and cause.kind == "value_rejected":
        written = (one for one in trail.origins if one.step is cause.step)
        writers = {one.step.name for one in trail.origins if one.by == "changed"}
        given = (step for one in written for step in case.origins.given_otherwise(one))
        if altered := [step for step in given if step.name in writers]:
            return Verdict(leads=distinct(Lead(altered[0], 0, ["on_trail"]), *leads()))
    if cause is None or (validator and _only_tells_of_a_refusal(cause)):
        return Verdict(leads=leads())
    if validator and cause.step.tag == "llm" and cause.kind in ("call_failed", "value_rejected"):
        cause = Finding(cause.step, "value_rejected", rejections.refusal_by(validator))
    elif cause.kind == "request_refused":
        cause = next((one for one in audit.at(cause.step) if one.kind == "request_too_long"), cause)
    elif validator := _check_within(cause.step):
        cause = Finding(cause.step, "value_rejected", rejections.refusal_by(validator), cause.others)
    is_tied = cause.step in audit.upstream and not (trail.is_a_guess or cause.step in trail.unlike)
    return Verdict(cause, "trail" if is_tied or cause.step is trail.raised_in else "near")


def _with_another_failure(own: Verdict, case: Investigation, incident: Incident) -> Verdict:
    """One behind a status decides. Nothing ties a dead thread to the symptom, so it only adds leads."""
    behind = failure_behind(incident, case.all_failures)
    other = behind or (None if own.cause else dead_thread(incident, case.all_failures))
    if other is None:
        return own
    there = case.about(other)
    found = _behind_exception(there, Audit(there), other)
    if behind and found.cause:
        return Verdict(found.cause, "near", behind=there)
    if own.cause:
        return replace(own, behind=there)
    theirs, tied = _tied(found), _tied(own)
    leads = [*theirs, *tied] if behind else [*tied[: MOST_LEADS - 1], *theirs[:1], *own.leads]
    return Verdict(leads=distinct(*leads), behind=there, is_only_earlier=not behind)


def _unproven(faults: Iterable[Finding]) -> Verdict:
    """Of equal faults, and of those of one step, the first."""
    kinds = first_of_each(islice(faults, MAX_CALLS_CHECKED), key=lambda one: f"{one.step.name} {one.kind}")
    first = first_of_each(kinds, key=lambda one: one.step.first.span)[:MOST_LEADS]
    return Verdict(leads=[Lead(one.step, 0, ["wrong"]) for one in first], unproven=first)


def _tied(found: Verdict) -> list[Lead]:
    return [Lead(found.cause.step, 0, [])] if found.cause else [one for one in found.leads if one.is_tied]


def _call_being_handled(incident: Incident, audit: Audit) -> Step | None:
    """The call whose exception was on its way when this one was raised."""
    error = incident.root_error
    if not (error.cause and error.implicit_cause) or audit.gave_up:
        return None
    failures = ((one.step, one.step.failure.error) for one in reversed(audit.standing) if one.step.failure)
    return next((step for step, own in failures if gist(own) == gist(error.cause)), None)


def _only_tells_of_a_refusal(cause: Finding) -> bool:
    return bool(cause.step.fields.get("inferred")) and cause.kind in ("odd_error", "no_progress")


def _check_within(call: Step) -> Frame | None:
    """A tool that asks to be tried again is no validator."""
    validator = call.failure and validator_behind(call.failure.error)
    return validator if validator and validator.function.rpartition(".")[2] != last_name(call) else None


def _behind_outcome(case: Investigation, audit: Audit) -> Finding | None:
    """What sets the task apart from those that passed. With none of those, the first plain fault."""
    if case.own_group and (step := case.own_group[1]):
        own = [one for one in audit.at(step) if one.is_wrong]
        return own[-1] if own else Finding(step, "shared_by_failures", case.own_group[0].evidence)
    if case.peers and any(task.passed for task in case.peers.tasks):
        return None
    return next(_faults_alone(case, audit), None)


def _faults_alone(case: Investigation, audit: Audit) -> Iterator[Finding]:
    """In a run that ended well. Tools answer a model with errors as a matter of course, so
    one counts only if the last answer was written straight after it, and it is not a script's output."""
    talks = case.conversations

    def counts(one: Finding) -> bool:
        asker = case.origins.asker(one.step)
        if is_expected(one.step) or only_said_no(one.step, case.jobs) or may_be_meant(one, asker, talks):
            return False
        if asker and asker in talks and one.kind in FAILURES:
            answer = talks.after(asker)
            is_in_words = answer and (not talks.reply(answer).tool_calls or is_an_apology(answer))
            is_last = answer and is_in_words and not talks.after(answer)
            return bool(is_last) and not call_checks.was_given_code(one.step)
        if loops.got_somewhere(one, talks):
            return False
        is_for_the_model = one.kind == "odd_error" and "asked_by" in one.step.fields
        return one.is_wrong and not is_for_the_model and not audit.was_worked_around(one)

    return filter(counts, audit.standing)


def _last_before_the_exit(case: Investigation, audit: Audit) -> list[Lead]:
    """The program caught a call's failure and got no further, but may have exited for another reason."""
    last = None if case.recording.session.was_stopped else results.last_call(case.steps)
    is_unresolved = last and last.status == "error" and any(one.step is last for one in audit.standing)
    return [Lead(last, 0, ["caught"])] if last and is_unresolved else []


def _before_the_exit(case: Investigation, audit: Audit) -> Verdict:
    """A program meets an error, goes on, and exits with 1. Only its last deed is taken for the reason."""
    faults = list(islice(_faults_alone(case, audit), MOST_LEADS)) if case.exited_without_a_reason else []
    if not case.logged_before_the_exit:
        return Verdict(leads=distinct(*(Lead(one.step, 0, ["wrong"]) for one in faults)))
    first, *others = case.logged_before_the_exit
    there = case.about(first)
    found = _behind_exception(there, Audit(there), first)
    later = [step for step in case.steps if step.started > first.failure.at]
    own_lines = not first.step.args  # It was logged in words, and that line is a step of its own.
    went_on = (
        any(step.tag in ("tool", "llm") for step in later) or sum(map(is_an_error_log, later)) > own_lines
    )
    has_a_rival = others or any(one.step not in there.trail.causes for one in faults)
    if found.cause and not (went_on or has_a_rival):
        return Verdict(with_doubt(found.cause, there), "near", behind=there, is_only_earlier=True)
    return Verdict(leads=_tied(found), behind=there, is_only_earlier=True)


def _quoted_at_the_exit(ending: str, audit: Audit) -> Finding | None:
    """The one failed call whose error the program repeats as its reason to exit."""
    failed = (one for one in audit.standing if one.is_wrong and has_failed(one.step))
    found = [one for one in failed if rejections.quotes_failure(ending, one.step)]
    return found[-1] if len({one.step.name for one in found}) == 1 else None


def _died_with_its_process(incident: Incident, step: Step, *rivals: Step) -> Finding | None:
    text = f"{step.name} was running when its process was stopped"
    return None if rivals or is_of_a_pool(incident) else Finding(step, "never_returned", text)


def _never_returned(case: Investigation) -> Finding | None:
    closed = case.recording.session.closed
    if not case.in_flight or (closed and not closed.was_stopped):
        return None
    step, around = case.in_flight[0], {one.parent for one in case.in_flight}
    if rivals := [one for one in case.in_flight[1:] if one not in around and one.name != step.name]:
        text = f"{step.name} was running when the run was stopped, and so was {rivals[0].name}"
        return Finding(step, "never_returned", text, tuple(rivals[:MAX_RIVALS]))
    if closed and closed.timeout and step.tag in ("tool", "llm"):
        text = f"{step.name} had not returned when the run timed out after {closed.timeout:g} s"
        found = Finding(step, "never_returned", text, party="tool" if step.tag == "tool" else "model")
        busy = busy_elsewhere(step, case.recording)
        return found.doubted(busy and f"the program was not waiting for it, but busy at {busy}")
    ending = f"killed by {closed.signal}" if closed and closed.signal else "stopped"
    return Finding(step, "never_returned", f"{step.name} was running when the run was {ending}")
