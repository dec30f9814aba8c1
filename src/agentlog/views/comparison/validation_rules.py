"""What two runs show against a change. docs/reference/verdicts.md states each rule."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from agentlog.analysis.actions import has_failed
from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.audit import Audit
from agentlog.analysis.comparison.contents import CALLS, Contents, lacks_requests
from agentlog.analysis.comparison.ended_retries import idle_repeats, idle_rounds, repeats_that_may_act
from agentlog.analysis.comparison.error_path import error_path
from agentlog.analysis.comparison.later_calls import moved_amounts
from agentlog.analysis.comparison.ties import no_longer_waiting, with_ids_shared_otherwise
from agentlog.analysis.retries import Retries
from agentlog.analysis.symptoms import was_worked_around
from agentlog.analysis.tasks.task_changes import Change, deciding
from agentlog.analysis.verdict import verdict_on
from agentlog.journal.recording import Recording
from agentlog.journal.results import is_a_crash
from agentlog.short_text import clip, counted
from agentlog.views.comparison import changes
from agentlog.views.comparison.metrics import metrics_delta
from agentlog.views.comparison.objections import Decision, Objection, about, describe_failure, with_input
from agentlog.views.comparison.result_rules import changed_results, more_than_the_fix, not_compared
from agentlog.views.comparison.run_pair import RunPair, is_telling
from agentlog.views.cost import tokens
from agentlog.views.failure_groups import named
from agentlog.views.listing import run_status

MAX_GROWTH_PERCENT = 25
SLOWER_TIMES = 2
SLOWER_MS = 1_000

_MOST_MESSAGES = 20_000
"""In all the requests that were reworded, each of which repeats its history."""
_MOST_ADDED = 60
_PIECE = re.compile(r"\w+|[^\w\s]")
_OF_A_FORM = re.compile(r"(?i)\b(?:json|format|digits|schema|markdown|prose|nothing else)\b")
_LEVELS: dict[object, Decision] = {"WARNING": "CAUTION", "ERROR": "REVIEW", "CRITICAL": "REVIEW"}
_TASK_RULES: dict[Change, tuple[Decision, str, str]] = {
    "broke": ("UNSAFE", "task_broke", "passed in the baseline and failed in the new run"),
    "only_in_a": ("REVIEW", "task_not_run", "of the baseline did not run again"),
    "unjudged": ("CAUTION", "task_unjudged", "had no result in one of the runs, or in both"),
    "still_failing": ("CAUTION", "task_still_fails", "failed in both runs"),
}


def objections(runs: RunPair) -> Iterator[Objection]:
    rules = (
        _tasks, _statuses, _before_a_mended_failure, _endings, _failures, changed_results, _lost,
        _other_changes, _ties, _costs, _new_fault, more_than_the_fix, not_compared, _gaps,
    )  # fmt: skip
    return chain.from_iterable(rule(runs) for rule in rules)


def _tasks(runs: RunPair) -> Iterator[Objection]:
    for change, (decision, rule, text) in _TASK_RULES.items():
        keys = (key for key in runs.tasks.keys(change) if not runs.tasks.is_skipped_in_both(key))
        if names := list(map(runs.tasks.name, keys)):
            yield Objection(decision, rule, "", f"{counted(len(names), 'task')} {text}: {named(names)}")
    added = [key for key in runs.tasks.keys("only_in_b") if deciding(runs.tasks.b[key]).passed is False]
    if names := list(map(runs.tasks.name, added)):
        yield Objection(
            "REVIEW", "new_task_fails", "", f"{counted(len(names), 'new task')} failed: {named(names)}"
        )


def _statuses(runs: RunPair) -> Iterator[Objection]:
    """A fix may end an error's status, but is no reason to let someone in."""
    for key, old, new in runs.tasks.other_statuses():
        if old < 400 or old in (401, 403) or not runs.fixed:
            text = f"{clip(runs.tasks.name(key), 100)} now answers {new}, and not {old}"
            yield Objection("CAUTION", "changed_status", "", text)


def _before_a_mended_failure(runs: RunPair) -> Iterator[Objection]:
    """A task that crashed goes on once it is fixed. An earlier action is the fix only if a result changed."""
    both, fix = runs.of_fixed_tasks, runs.fix
    led = (a for a, b in both if a.step in fix.causes and a.outcome_key != b.outcome_key)
    mended = {one.step.session for one in led if one.step.tag != "error"}
    for a, b in both:
        if a.step.session not in mended and fix.came_first(a) and fix.is_an_action(b) and moved_amounts(a, b):
            yield about(b, "CAUTION", "changed_input", f"has other input: {_first_difference(a, b)}")


def _endings(runs: RunPair) -> Iterator[Objection]:
    before, after = _bad_ending(runs.baseline), _bad_ending(runs.new)
    if after and before == after:
        yield Objection("REVIEW", "bad_ending", "", f"the new run {after}, as the baseline did")
    elif after:
        yield Objection("UNSAFE", "bad_ending", "", f"the new run {after}")


def _failures(runs: RunPair) -> Iterator[Objection]:
    for incident, earlier in runs.failures.earlier.items():
        text, fate = describe_failure(incident), earlier and runs.failures.fates[earlier]
        if fate in ("overcome", "tried_less", "got_over"):
            continue
        if earlier and earlier.was_retried and not incident.was_retried:
            yield Objection("REVIEW", "persisting_failure", text, f"is no longer overcome by a retry: {text}")
        elif earlier:
            # A crash ended the count.
            is_more = incident.count > earlier.count and fate != "caught"
            often = f" ({incident.count} times, up from {earlier.count})" if is_more else ""
            still = "now caught, but still fails" if fate == "caught" else "still fails"
            level: Decision = "REVIEW" if is_more or incident.ended_run else "CAUTION"
            yield Objection(level, "persisting_failure", text, f"{still}: {text}{often}")
        elif incident.was_retried:
            yield Objection("CAUTION", "new_failure", text, f"new failure, overcome by a retry: {text}")
        elif was_worked_around(incident, runs.new):
            yield Objection("CAUTION", "new_failure", text, f"new failure, which the run got over: {text}")
        else:
            yield Objection("UNSAFE", "new_failure", text, f"new failure: {text}")
    for incident, how in runs.hidden.items():
        text = f"may only be hidden, as {how}: {describe_failure(incident)}"
        yield Objection("CAUTION", "hidden_failure", text, text)
    retries = Retries(runs.new.steps)
    for pair in runs.pairs:
        one = pair.b
        if (
            one
            and pair.a
            and (pair.a.step.status, one.step.status) == ("error", "ok")
            and has_failed(one.step)
        ):
            yield about(one, "CAUTION", "persisting_failure", "still fails, and now returns its error")
        if one is None or one.step.failure or (pair.a and pair.a.step.status == one.step.status):
            continue
        if one.step.status == "error":
            level = "CAUTION" if retries.was_retried(one.step) else "UNSAFE"
            yield about(one, level, "new_failure", "now fails")
        elif one.step.status == "cancelled" and pair.a:
            yield about(one, "REVIEW", "cancelled", "is now cancelled")


def _new_fault(runs: RunPair) -> Iterator[Objection]:
    """A fix may take a run past its crash to steps that the baseline never reached."""
    old_case, new_case = runs.cases
    cause = verdict_on(new_case).suspect if runs.fixed and new_case.symptom is None else None
    known = {(one.kind, one.step.name) for one in Audit(old_case).standing} if cause else set()
    if cause and known.isdisjoint((kind, cause.step.name) for kind in (cause.kind, "tool_failed")):
        step = cause.step
        text = f"`why` finds a new fault in {step.tag} {clip(step.name, 60)} (step {step.number})"
        yield Objection("CAUTION", "new_fault", "", f"{text}: {cause.text}")


def _lost(runs: RunPair) -> Iterator[Objection]:
    """An idle repeat is no loss, and nor is the handling of a failure that is gone."""
    idle = idle_repeats(runs.pairs).union(error_path(runs.fixed, runs.pairs))
    if any(is_a_limit(one.root_error) for one in runs.fixed):
        idle |= idle_rounds(runs.pairs, idle)
    gone = [pair.a for pair in runs.pairs if pair.a and not pair.b]
    doubtful = set() if runs.fixed else idle.intersection(gone)
    if doubtful:
        doubtful &= repeats_that_may_act(runs.pairs, runs.cases[0].actions)
    for one in gone:
        if one in doubtful and one.step not in runs.retries:
            yield about(one, "CAUTION", "not_reached", f"is now called fewer times{with_input(one)}")
        if one.step.tag == "error" or one in idle or one.step in runs.retries:
            continue
        text = f"of the baseline is no longer reached{with_input(one)}"
        if one.step.tag in CALLS:
            yield about(one, "REVIEW", "not_reached", text)
        elif one.step.args and not runs.fixed:
            yield about(one, "CAUTION", "not_reached", text)


def _other_changes(runs: RunPair) -> Iterator[Objection]:
    for pair in runs.pairs:
        a, b = pair.a, pair.b
        if b and not a and b.step.tag == "log" and (level := _LEVELS.get(b.step.fields.get("level"))):
            # A fix may well warn of the input that it now passes over.
            if level != "CAUTION" or not runs.fixed:
                yield about(b, level, "new_warning", f"is a new {b.step.fields['level']}")
        elif b is None or runs.fix.explains(pair):
            continue
        elif a is None:
            if b.step.tag in ("tool", "llm") and b.step.status == "ok":
                yield about(
                    b, "CAUTION", "new_call", f"is a call that the baseline did not make{with_input(b)}"
                )
        elif a.input_key != b.input_key and b.step.tag != "error" and is_telling(b):
            # The failed attempts are gone from a model's history, and from an attempt's number.
            if a.step not in runs.retries:
                yield about(b, "CAUTION", "changed_input", f"has other input: {_first_difference(a, b)}")
        elif pair.is_moved:
            yield about(b, "CAUTION", "moved", "now runs in another order")


def _ties(runs: RunPair) -> Iterator[Objection]:
    if runs.fixed:
        return
    if one := with_ids_shared_otherwise(runs.pairs):
        text = "has a new UUID where the baseline used one again, or the reverse"
        yield about(one, "CAUTION", "changed_input", text + with_input(one))
    for first, second in no_longer_waiting(runs.both):
        text = f"no longer waits for {clip(first.step.name, 60)} (step {first.step.number})"
        yield about(second, "CAUTION", "moved", text)


def _costs(runs: RunPair) -> Iterator[Objection]:
    if _bad_ending(runs.baseline):
        return  # A run that was cut short is no measure of cost.
    # An item that used to fail now gets a model call like those of the others.
    usual = {step.name: tokens(step) or 0 for step in runs.cases[0].jobs.model_calls}
    added = (pair.b.step for pair in runs.pairs if pair.b and not pair.a and pair.b.step.name in usual)
    alike = (step for step in added if (tokens(step) or 0) <= 2 * usual[step.name])
    mended = set(islice(alike, sum(one.count for one in runs.fixed)))
    others = [step for step in runs.new.steps if step not in mended]
    spent = metrics_delta(runs.baseline.steps, others) if mended else runs.metrics
    for name in ("cost_usd", "total_tokens"):
        delta = runs.metrics[name]
        if (spent[name]["pct_change"] or 0) > MAX_GROWTH_PERCENT:
            text = f"{name} grew by {delta['pct_change']:g}%, from {delta['a']:g} to {delta['b']:g}"
            yield Objection("CAUTION", "cost", name, text)
    before, after = (runs.metrics["duration_ms"][side] or 0 for side in "ab")
    if after > max(SLOWER_TIMES * before, before + SLOWER_MS):
        yield Objection("CAUTION", "cost", "ms", f"the run took {after:.0f} ms, up from {before:.0f}")


def _gaps(runs: RunPair) -> Iterator[Objection]:
    reasons = []
    for side, run in (("the baseline", runs.baseline), ("the new run", runs.new)):
        is_running = any(step.status == "running" for step in run.steps) or (
            run.session.alive and run.session.closed is None
        )
        gaps = {
            "is still running": is_running,
            "has lost steps from its journal": run.is_partial,
            "was recorded as shapes only, so results cannot be compared": run.session.info.shapes_only,
        }
        reasons += [f"{side} {text}" for text, holds in gaps.items() if holds]
    if lacks_requests(runs.baseline.steps) != lacks_requests(runs.new.steps):
        reasons.append("one run was exported without its messages, so they cannot be compared")
    if runs.baseline.session.info.id == runs.new.session.info.id:
        reasons.append("both are the same session")
    elif not (runs.comparable or runs.tasks.keys("fixed") or _is_fixed_on_equal_input(runs)):
        reasons.append("no call or logged value with equal input is in both runs; run both on the same input")
    for reason in reasons:
        yield Objection("REVIEW", "too_little_evidence", reason, f"too little evidence: {reason}")


def _is_fixed_on_equal_input(runs: RunPair) -> bool:
    """With no value to compare, a failure that is gone counts if nothing else sets the runs apart."""
    is_same_command = runs.baseline.session.info.command[1:] == runs.new.session.info.command[1:]
    changed = [(a, b) for a, b in runs.both if a.step.tag in CALLS and a.input_key != b.input_key]
    if sum(a.sent.length for a, b in changed if a.sent.steady_key != b.sent.steady_key) > _MOST_MESSAGES:
        return False
    is_same = (_was_only_added_to(a, b) if a.sent.length else _were_swapped(a, b) for a, b in changed)
    return bool(runs.fixed) and all(is_same) and (is_same_command or bool(runs.both))


def _was_only_added_to(a: Contents, b: Contents) -> bool:
    """The fix may be in a model's settings, or be an instruction about the form of its reply."""
    if a.sent.steady_key == b.sent.steady_key:
        return True
    old, new = (_PIECE.findall(" ".join(said.text for _, said in one.reader.messages(one))) for one in (a, b))
    kept, added = 0, list[str]()
    for piece in new:
        if old[kept : kept + 1] == [piece]:
            kept += 1
        else:
            added.append(piece)
    sentences = re.findall(r"\w[^.!?]*", " ".join(added))
    return kept == len(old) and 0 < len(added) <= _MOST_ADDED and all(map(_OF_A_FORM.search, sentences))


def _were_swapped(a: Contents, b: Contents) -> bool:
    """The failed call had the same arguments, in another order."""
    old, new = (sorted(map(repr, one.given.values())) for one in (a, b))
    return a.step.tag == "tool" and a.step.status == "error" and old == new


def _bad_ending(run: Recording) -> str | None:
    closed = run.session.closed
    status = run_status(run)
    if closed and closed.timeout:
        return "was stopped for passing its time limit"
    if closed and closed.signal:
        return f"was killed by {closed.signal}"
    if any(step.session is run.session and is_a_crash(step) for step in run.steps):
        return "crashed"
    if closed and closed.exit_code:
        return f"exited with {closed.exit_code}"
    if status == "incomplete":
        return "was killed, or ended without closing its journal"
    return "left steps unfinished" if any(step.status == "incomplete" for step in run.steps) else None


def _first_difference(a: Contents, b: Contents) -> str:
    in_messages = (changes.message_difference(*each) for each in changes.message_changes(a, b))
    found = next(chain(changes.input_differences(a, b), in_messages), None)
    return changes.worded(found) if found else "it was not kept in the same way, or differs further back"
