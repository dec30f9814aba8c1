"""What two runs show about a change, as findings. docs/reference/verdicts.md states each rule."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any, Literal, NamedTuple

from agentlog.analysis.actions import has_failed
from agentlog.analysis.audit import Audit
from agentlog.analysis.comparison.alignment import align, own_steps
from agentlog.analysis.comparison.contents import CALLS, RANKED, Contents, lacks_requests
from agentlog.analysis.comparison.ended_retries import ended_retries, idle_repeats
from agentlog.analysis.comparison.failure_changes import FailureChanges
from agentlog.analysis.comparison.fixes import MOST_TRACED, Fix
from agentlog.analysis.comparison.unseen_effects import UNSEEN, unseen_effects
from agentlog.analysis.comparison.volatile import may_vary
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.retries import Retries
from agentlog.analysis.step_tree import enclosing
from agentlog.analysis.symptoms import was_worked_around
from agentlog.analysis.tasks.task_changes import Change, TaskChanges, deciding
from agentlog.analysis.typed_values import read_number
from agentlog.analysis.verdict import verdict_on
from agentlog.journal.recording import Recording
from agentlog.short_text import clip, compact, counted
from agentlog.views.comparison import changes
from agentlog.views.comparison.hidden_failures import how_hidden
from agentlog.views.comparison.metrics import metrics_delta
from agentlog.views.failure_groups import named
from agentlog.views.listing import session_status

Decision = Literal["SAFE", "CAUTION", "REVIEW", "UNSAFE"]

MAX_GROWTH_PERCENT = 25
SLOWER_TIMES = 2
SLOWER_MS = 1_000

_LEVELS: dict[object, Decision] = {"WARNING": "CAUTION", "ERROR": "REVIEW", "CRITICAL": "REVIEW"}
_TASK_RULES: dict[Change, tuple[Decision, str, str]] = {
    "broke": ("UNSAFE", "task_broke", "passed in the baseline and failed in the new run"),
    "only_in_a": ("REVIEW", "task_not_run", "of the baseline did not run again"),
    "unjudged": ("CAUTION", "task_unjudged", "had no result in one of the runs, or in both"),
    "still_failing": ("CAUTION", "task_still_fails", "failed in both runs"),
}


class Finding(NamedTuple):
    decision: Decision
    rule: str
    subject: str
    """Findings of one rule about one subject are told once, with a count."""
    text: str


class Evidence:
    def __init__(self, baseline: Recording, new: Recording) -> None:
        self.baseline, self.new = _apart(baseline, new), _apart(new, baseline)
        self.tasks = TaskChanges(self.baseline, self.new)
        pairs = align(self.baseline.steps, self.new.steps, self.tasks.key_of)
        # A task that was fixed is expected to go another way.
        self.pairs = [pair for pair in pairs if self._change_of(pair.a or pair.b) != "fixed"]
        self.metrics = metrics_delta(self.baseline.steps, self.new.steps)
        old_case, new_case = self._cases = Investigation(self.baseline), Investigation(self.new)
        self.failures = FailureChanges(old_case.all_failures, new_case.all_failures, self.pairs)
        self.both = [(pair.a, pair.b) for pair in self.pairs if pair.a and pair.b]
        every = ((pair.a, pair.b) for pair in pairs if pair.a and pair.b)
        self.comparable = [(a, b) for a, b in every if a.input_key == b.input_key and _is_telling(a)]
        self.retries = ended_retries(self.pairs)
        self._fix = Fix(old_case, self.failures.having("gone", "overcome", "caught"), self.pairs)
        suspect = [] if self._fix.changed_a_value else self.failures.having("gone")[:MOST_TRACED]
        self._hidden = {one: how for one in suspect if (how := how_hidden(one, self.new))}
        self.fixed = [one for one in self.failures.having("gone", "overcome") if one not in self._hidden]

    def findings(self) -> Iterator[Finding]:
        rules = (self._endings, self._failures, self._results, self._lost, self._other_changes, self._costs)
        for rule in (
            self._tasks,
            *rules,
            self._new_fault,
            self._more_than_the_fix,
            self._not_compared,
            self._gaps,
        ):
            yield from rule()

    def actions_since_the_fix(self) -> Iterator[str]:
        """A stand-in such as `.get(key, 0)` ends a crash too, and shows only in what the run does next."""
        for one in (pair.b for pair in self.pairs if pair.b and not pair.a and self._fix.explains(pair)):
            if self._fix.is_an_action(one):
                yield f"{clip(one.step.name, 60)} (step {one.step.number}){_with_input(one)}"

    def _change_of(self, one: Contents | None) -> Change | None:
        key = one and self.tasks.key_of.get(one.step)
        return self.tasks.changes[key] if key else None

    def _tasks(self) -> Iterator[Finding]:
        for change, (decision, rule, text) in _TASK_RULES.items():
            if names := list(map(self.tasks.name, self.tasks.keys(change))):
                yield Finding(decision, rule, "", f"{counted(len(names), 'task')} {text}: {named(names)}")
        added = [key for key in self.tasks.keys("only_in_b") if deciding(self.tasks.b[key]).passed is False]
        if names := list(map(self.tasks.name, added)):
            yield Finding(
                "REVIEW", "new_task_fails", "", f"{counted(len(names), 'new task')} failed: {named(names)}"
            )

    def _endings(self) -> Iterator[Finding]:
        before, after = _bad_ending(self.baseline), _bad_ending(self.new)
        if after and before == after:
            yield Finding("REVIEW", "bad_ending", "", f"the new run {after}, as the baseline did")
        elif after:
            yield Finding("UNSAFE", "bad_ending", "", f"the new run {after}")

    def _failures(self) -> Iterator[Finding]:
        for incident, earlier in self.failures.earlier.items():
            text, fate = describe_failure(incident), earlier and self.failures.fates[earlier]
            if fate in ("overcome", "tried_less"):
                continue
            if earlier:
                # A crash ended the count.
                is_more = incident.count > earlier.count and fate != "caught"
                often = f" ({incident.count} times, up from {earlier.count})" if is_more else ""
                still = "now caught, but still fails" if fate == "caught" else "still fails"
                level: Decision = "REVIEW" if is_more or incident.ended_run else "CAUTION"
                yield Finding(level, "persisting_failure", text, f"{still}: {text}{often}")
            elif incident.was_retried:
                yield Finding("CAUTION", "new_failure", text, f"new failure, overcome by a retry: {text}")
            elif was_worked_around(incident, self.new):
                yield Finding("CAUTION", "new_failure", text, f"new failure, which the run got over: {text}")
            else:
                yield Finding("UNSAFE", "new_failure", text, f"new failure: {text}")
        for incident, how in self._hidden.items():
            text = f"may only be hidden, as {how}: {describe_failure(incident)}"
            yield Finding("CAUTION", "hidden_failure", text, text)
        retries = Retries(self.new.steps)
        for pair in self.pairs:
            one = pair.b
            if (
                one
                and pair.a
                and (pair.a.step.status, one.step.status) == ("error", "ok")
                and has_failed(one.step)
            ):
                yield _about(one, "CAUTION", "persisting_failure", "still fails, and now returns its error")
            if one is None or one.step.failure or (pair.a and pair.a.step.status == one.step.status):
                continue
            if one.step.status == "error":
                level = "CAUTION" if retries.was_retried(one.step) else "UNSAFE"
                yield _about(one, level, "new_failure", "now fails")
            elif one.step.status == "cancelled" and pair.a:
                yield _about(one, "REVIEW", "cancelled", "is now cancelled")

    def _results(self) -> Iterator[Finding]:
        """Of calls that had equal input and succeeded in both runs."""
        outcomes: dict[object, set[int]] = defaultdict(set)
        for one in (pair.a for pair in self.pairs if pair.a and pair.a.step.status == "ok"):
            outcomes[one.kind, one.input_key].add(one.outcome_key)
        around_model = enclosing(
            [a.step for a, b in self.both if a.step.tag == "llm" and a.outcome != b.outcome]
        )
        for a, b in self.both:
            if a.input_key != b.input_key or {a.step.status, b.step.status} != {"ok"}:
                continue
            if a.step in self._fix.causes:
                continue
            is_retyped = _is_same_number(a.outcome.get("result"), b.outcome.get("result"))
            is_mended = (is_retyped and bool(self.fixed)) or (has_failed(a.step) and not has_failed(b.step))
            is_mended |= a.step.tag == "llm" and a.step in self.retries
            if is_mended or not (found := changes.outcome_differences(a, b)):
                continue
            has_unread_args = any(field.startswith("args.") for field in changes.not_compared(a, b))
            doubts: tuple[tuple[bool, Decision, str], ...] = (
                (a.outcome_key == b.outcome_key, "CAUTION", "only in ids or times"),
                (
                    a.outcome == b.outcome and _is_ranked(a) != _is_ranked(b),
                    "CAUTION",
                    "only in a dict's order",
                ),
                (is_retyped, "CAUTION", "the same number, no longer as text"),
                (found[0]["field"] == "stdout" and not found[1:], "CAUTION", "only in what it printed"),
                (a.step.tag == "llm", "CAUTION", "models vary"),
                (_may_be_a_sets_order(a, b), "REVIEW", "it may be the order of a set"),
                (a.step in around_model, "REVIEW", "a model's reply inside it changed"),
                (len(outcomes[a.kind, a.input_key]) > 1, "REVIEW", "it varied within the baseline too"),
                (a.given != b.given or has_unread_args, "REVIEW", "its arguments may not be equal"),
                (_may_vary(a, b), "REVIEW", "it may be an id, a time or a duration that varies"),
                (bool(self.fixed), "REVIEW", "it may be part of the fix"),
            )
            sure: tuple[Decision, str] = "UNSAFE", ""
            level, doubt = next(((to, f" ({why})") for holds, to, why in doubts if holds), sure)
            text = f"gave another result for equal input{doubt}: {changes.worded(found[0])}"
            yield _about(b, level, "changed_result", text)

    def _new_fault(self) -> Iterator[Finding]:
        """A fix may take a run past its crash to steps that the baseline never reached."""
        old_case, new_case = self._cases
        cause = verdict_on(new_case).cause if self.fixed and new_case.symptom is None else None
        known = {(one.kind, one.step.name) for one in Audit(old_case).standing} if cause else set()
        if cause and known.isdisjoint((kind, cause.step.name) for kind in (cause.kind, "tool_failed")):
            step = cause.step
            text = f"`why` finds a new fault in {step.tag} {clip(step.name, 60)} (step {step.number})"
            yield Finding("CAUTION", "new_fault", "", f"{text}: {cause.text}")

    def _more_than_the_fix(self) -> Iterator[Finding]:
        """In the results that led to a failure that is gone, and in the arguments of a call that it ended."""
        for a, b in (
            pair for pair in self.both if pair[0].step in self._fix.causes and pair[1].step.status == "ok"
        ):
            if a.step.status == "ok" and a.input_key == b.input_key and a.outcome_key != b.outcome_key:
                rule, found = "changed_result", changes.differences("", a.outcome, b.outcome)
                if _is_a_large_table(a):
                    yield _about(b, "CAUTION", "not_compared", "changed, and is too large to compare")
            elif a.step.status == "error" and a.step.tag == "tool":
                rule, found = "changed_input", changes.differences("args", a.given, b.given)
            else:
                continue
            for each in self._fix.needless(a, b, found):
                told = changes.worded(changes.difference(*each))
                yield _about(b, "CAUTION", rule, f"changed more than the failure needed: {told}")

    def _lost(self) -> Iterator[Finding]:
        """An idle repeat is no loss, and nor is the handling of a failure that is gone."""
        idle = idle_repeats(self.pairs)
        for one in (pair.a for pair in self.pairs if pair.a and not pair.b):
            if one.step.tag == "error" or one in idle or one.step in self.retries:
                continue
            text = f"of the baseline is no longer reached{_with_input(one)}"
            if one.step.tag in CALLS:
                yield _about(one, "REVIEW", "not_reached", text)
            elif one.step.args and not self.fixed:
                yield _about(one, "CAUTION", "not_reached", text)

    def _other_changes(self) -> Iterator[Finding]:
        for pair in self.pairs:
            a, b = pair.a, pair.b
            if b and not a and b.step.tag == "log" and (level := _LEVELS.get(b.step.fields.get("level"))):
                # A fix may well warn of the input that it now passes over.
                if level != "CAUTION" or not self.fixed:
                    yield _about(b, level, "new_warning", f"is a new {b.step.fields['level']}")
            elif b is None or self._fix.explains(pair):
                continue
            elif a is None:
                if b.step.tag in ("tool", "llm") and b.step.status == "ok":
                    yield _about(
                        b, "CAUTION", "new_call", f"is a call that the baseline did not make{_with_input(b)}"
                    )
            elif a.input_key != b.input_key and b.step.tag != "error" and _is_telling(b):
                # The failed attempts are gone from a model's history, and from an attempt's number.
                if a.step not in self.retries:
                    yield _about(b, "CAUTION", "changed_input", f"has other input: {_first_difference(a, b)}")
            elif pair.is_moved:
                yield _about(b, "CAUTION", "moved", "now runs in another order")

    def _costs(self) -> Iterator[Finding]:
        if _bad_ending(self.baseline):
            return  # A run that was cut short is no measure of cost.
        for name in ("cost_usd", "total_tokens"):
            delta = self.metrics[name]
            if (delta["pct_change"] or 0) > MAX_GROWTH_PERCENT:
                text = f"{name} grew by {delta['pct_change']:g}%, from {delta['a']:g} to {delta['b']:g}"
                yield Finding("CAUTION", "cost", name, text)
        before, after = (self.metrics["duration_ms"][side] or 0 for side in "ab")
        if after > max(SLOWER_TIMES * before, before + SLOWER_MS):
            yield Finding("CAUTION", "cost", "ms", f"the run took {after:.0f} ms, up from {before:.0f}")

    def _not_compared(self) -> Iterator[Finding]:
        has_values = not (self.baseline.session.info.shapes_only or self.new.session.info.shapes_only)
        for a, b in self.both if has_values else ():
            if b.step.tag != "error" and (fields := changes.not_compared(a, b)):
                text = f"was not compared in full: {', '.join(fields)} could not be kept whole or as a digest"
                yield _about(b, "REVIEW" if "result" in fields else "CAUTION", "not_compared", text)
        mended = {step.name for step in self._fix.causes}
        for step in unseen_effects(self.baseline, self.new) if has_values else ():
            if step.name not in mended and not self.tasks.keys("fixed"):
                text = f"tool {clip(step.name, 60)} (step {step.number}) {UNSEEN}"
                yield Finding("CAUTION", "not_compared", step.name, text)

    def _gaps(self) -> Iterator[Finding]:
        reasons = []
        for side, run in (("the baseline", self.baseline), ("the new run", self.new)):
            is_running = any(step.status == "running" for step in run.steps) or (
                run.session.alive and run.session.closed is None
            )
            gaps = {
                "is still running": is_running,
                "has lost steps from its journal": run.is_partial,
                "was recorded as shapes only, so results cannot be compared": run.session.info.shapes_only,
            }
            reasons += [f"{side} {text}" for text, holds in gaps.items() if holds]
        if lacks_requests(self.baseline.steps) != lacks_requests(self.new.steps):
            reasons.append("one run was exported without its messages, so they cannot be compared")
        if self.baseline.session.info.id == self.new.session.info.id:
            reasons.append("both are the same session")
        elif not (self.comparable or self.tasks.keys("fixed") or self._is_fixed_on_equal_input()):
            reasons.append(
                "no call or logged value with equal input is in both runs; run both on the same input"
            )
        for reason in reasons:
            yield Finding("REVIEW", "too_little_evidence", reason, f"too little evidence: {reason}")

    def _is_fixed_on_equal_input(self) -> bool:
        """With no value to compare, a failure that is gone counts if nothing else sets the runs apart."""
        is_same_command = self.baseline.session.info.command[1:] == self.new.session.info.command[1:]
        is_same_input = all(a.input_key == b.input_key for a, b in self.both if a.step.tag in CALLS)
        return bool(self.fixed) and is_same_input and (is_same_command or bool(self.both))


def describe_failure(incident: Incident) -> str:
    error = incident.failure.error
    message = clip(error.message.partition("\n")[0], 160)
    return f"{error.type}{': ' if message else ''}{message} at step {incident.innermost.number}"


def _apart(run: Recording, other: Recording) -> Recording:
    steps = own_steps(run, other)
    others = () if steps is run.steps else other.sessions
    sessions = {name: log for name, log in run.sessions.items() if name not in others}
    return replace(run, sessions=sessions, steps=steps)


def _bad_ending(run: Recording) -> str | None:
    closed = run.session.closed
    status = session_status(run.session, run.steps)
    if closed and closed.timeout:
        return "was stopped for passing its time limit"
    if closed and closed.signal:
        return f"was killed by {closed.signal}"
    if any(step.session is run.session and step.fields.get("how") == "uncaught" for step in run.steps):
        return "crashed"
    if closed and closed.exit_code:
        return f"exited with {closed.exit_code}"
    if status == "incomplete":
        return "was killed, or ended without closing its journal"
    return "left steps unfinished" if any(step.status == "incomplete" for step in run.steps) else None


def _is_telling(one: Contents) -> bool:
    """A line of text, or a stage that takes and gives nothing, says nothing about what was computed."""
    step = one.step
    has_values = bool(step.args) or one.outcome.get("result") is not None
    return step.end is not None and step.tag != "error" and (has_values or step.tag in ("tool", "llm"))


def _is_a_large_table(one: Contents) -> bool:
    """Or array: only its shape, a preview and a digest were kept."""
    described = one.step.result.d if one.step.result and "result" in one.digests else {}
    return "sh" in described and "v" not in described


def _is_ranked(one: Contents) -> bool:
    return RANKED in one.types.get("result", "")


def _may_vary(a: Contents, b: Contents) -> bool:
    each = (may_vary(*one) for one in changes.differences("", a.outcome, b.outcome))
    return next(each, False) and all(each)


def _may_be_a_sets_order(a: Contents, b: Contents) -> bool:
    """The preview of a value that was not kept whole shows a set as a list."""
    found = (
        list(changes.differences("", a.outcome, b.outcome)) if "result" in changes.not_compared(a, b) else []
    )
    return bool(found) and Counter(str(old) for _, old, _ in found) == Counter(
        str(new) for _, _, new in found
    )


def _is_same_number(a: Any, b: Any) -> bool:
    """Whether `b` is `a` with numbers in place of the texts that spelt them, at any depth."""

    def spells(text: Any, number: Any) -> bool:
        read = read_number(text.strip()) if type(text) is str and type(number) in (int, float) else None
        return read is not None and read == Decimal(str(number))

    found = list(changes.differences("", a, b))
    return bool(found) and all(spells(text, number) for _, text, number in found)


def _first_difference(a: Contents, b: Contents) -> str:
    in_messages = (changes.message_difference(*each) for each in changes.message_changes(a, b))
    found = next(chain(changes.input_differences(a, b), in_messages), None)
    return changes.worded(found) if found else "it was not kept in the same way, or differs further back"


def _with_input(one: Contents) -> str:
    return f", with {clip(compact(one.given), 120)}" if one.step.args and one.step.tag in CALLS else ""


def _about(one: Contents, decision: Decision, rule: str, text: str) -> Finding:
    step = one.step
    subject = f"{step.tag} {clip(step.name, 60)}"
    return Finding(decision, rule, " ".join(one.kind), f"{subject} (step {step.number}) {text}")
