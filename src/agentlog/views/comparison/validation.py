"""Whether a change is safe, decided from two recorded runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from agentlog.analysis.comparison.contents import Contents, is_volatile
from agentlog.journal.recording import Recording
from agentlog.views.comparison.changes import input_differences, not_compared
from agentlog.views.comparison.fix_notes import fix_notes
from agentlog.views.comparison.objections import Decision, Objection, describe_failure
from agentlog.views.comparison.result_rules import actions_since_the_fix
from agentlog.views.comparison.run_pair import RunPair
from agentlog.views.comparison.task_report import task_report
from agentlog.views.comparison.validation_rules import objections
from agentlog.views.listing import Row

# From the best to the worst, each with its lowest and highest score.
BANDS: dict[Decision, tuple[int, int]] = {
    "SAFE": (80, 100),
    "CAUTION": (55, 79),
    "REVIEW": (25, 54),
    "UNSAFE": (0, 24),
}
MOST_UNCHECKED = 5
_BLOCKING = ("REVIEW", "UNSAFE")


def validate(baseline: Recording, new: Recording) -> Row:
    pair = RunPair(baseline, new)
    runs = {"the baseline": pair.baseline, "the new run": pair.new}
    empty = [f"{side} ({run.session.info.id})" for side, run in runs.items() if not run.steps]
    if empty and not pair.tasks.keys("broke"):
        text = f"too little evidence: no steps were recorded in {' or '.join(empty)}"
        findings = [Objection("REVIEW", "too_little_evidence", "", text)]
    else:
        findings = _folded(objections(pair))
    decision = findings[0].decision if findings else "SAFE"
    compared = [(a, b) for a, b in pair.comparable if not not_compared(a, b)]
    confirmed = sum(a.outcome_key == b.outcome_key for a, b in compared)
    fixed = [] if empty else [describe_failure(incident) for incident in pair.fixed]
    low, high = BANDS[decision]
    share = min(1, (confirmed + len(fixed)) / (len(pair.baseline.steps) or 1))
    after = [
        (earlier is not None, describe_failure(one))
        for one, earlier in pair.failures.earlier.items()
        if earlier not in pair.fixed
    ]
    return {
        "decision": decision,
        "safe_to_merge": decision == "SAFE",
        **({"tasks": task_report(pair.tasks)} if pair.tasks.changes else {}),
        "confidence_score": None if empty else low + round((high - low) * share),
        "blocking_issues": [each.text for each in findings if each.decision in _BLOCKING],
        "recommendations": _recommendations(findings, baseline.session.info.id, new.session.info.id),
        "baseline": baseline.session.info.id,
        "new": new.session.info.id,
        "findings": [{"decision": each.decision, "rule": each.rule, "text": each.text} for each in findings],
        "failures": {
            "new": [text for is_old, text in after if not is_old],
            "fixed": fixed,
            "persisting": [text for is_old, text in after if is_old],
        },
        "unchecked": list(islice(actions_since_the_fix(pair), MOST_UNCHECKED)),
        "notes": [] if empty else fix_notes(pair),
        "evidence": {
            "baseline_steps": len(pair.baseline.steps),
            "new_steps": len(pair.new.steps),
            "compared": len(compared),
            "unchanged": confirmed,
            "volatile": sum(_differ_in_ids_or_times(a, b) for a, b in compared),
            "inferred": sum(bool(b.step.fields.get("inferred")) for _, b in compared),
        },
        "metrics_delta": pair.metrics,
    }


def _differ_in_ids_or_times(a: Contents, b: Contents) -> bool:
    return is_volatile(a, b) and (a.sent.exact_key != b.sent.exact_key or bool(input_differences(a, b)))


def _folded(findings: Iterable[Objection]) -> list[Objection]:
    """The worst first."""
    first: dict[tuple[str, ...], Objection] = {}
    counts: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        first.setdefault(finding[:3], finding)
        counts[finding[:3]] += 1
    folded = [
        one._replace(text=f"{one.text}; {counts[key] - 1} more like it") if counts[key] > 1 else one
        for key, one in first.items()
    ]
    return sorted(folded, key=lambda one: BANDS[one.decision])


def _recommendations(findings: list[Objection], baseline: str, new: str) -> list[str]:
    advice = [f"check: {each.text}" for each in findings if each.decision not in _BLOCKING]
    rules = {each.rule for each in findings}
    if rules & {"new_failure", "persisting_failure", "bad_ending"}:
        advice.append(f"see why it failed: agentlog context {new}")
    if rules & {"task_broke", "task_still_fails"}:
        advice.append(f"see what the failures share: agentlog failures {new}")
    if rules - {"too_little_evidence"}:
        advice.append(f"see where the runs differ: agentlog diff {baseline} {new}")
    if "too_little_evidence" in rules:
        advice.append("record both versions to their end, on the same input, with the changed code wrapped")
    return advice
