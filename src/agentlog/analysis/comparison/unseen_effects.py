"""Tools whose code changed between two runs, though no result of theirs could show what that did."""

from __future__ import annotations

import re
from collections import defaultdict

from agentlog.analysis.actions import said_by_name
from agentlog.journal.recording import Recording, Step
from agentlog.wire.loose import mapping, string

UNSEEN = "has other code now, and its result does not show what it did"

_RECEIPT = re.compile(r"(?i)true|ok|done|sent|success|[a-z]+ed")


def unseen_effects(a: Recording, b: Recording) -> list[Step]:
    """B's first call of each such tool."""
    before, after = _fingerprints(a), _fingerprints(b)
    calls: dict[str, list[Step]] = defaultdict(list)
    for step in b.steps:
        if step.tag == "tool" and step.status == "ok" and _differ(before[step.name], after[step.name]):
            calls[step.name].append(step)
    around = {step.parent for step in b.steps if step.tag in ("tool", "llm")}
    return [same[0] for same in calls.values() if around.isdisjoint(same) and all(map(_is_mute, same))]


def _fingerprints(run: Recording) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for fact in map(mapping, run.facts("tool")):
        found[string(fact.get("name"))].add(string(fact.get("code")))
    return found


def _differ(before: set[str], after: set[str]) -> bool:
    """A fingerprint is empty where there was no source, and 0.1.0 wrote only its first half."""
    return bool(before and after) and not any(
        new.startswith(old) or not new for old in before for new in after
    )


def _is_mute(call: Step) -> bool:
    """It gave and printed nothing, or it writes and gave only a receipt, such as True or "sent"."""
    if call.result is None or call.result.d.get("t") == "NoneType":
        return said_by_name(call.name) != "reads" and not (call.end and call.end.stdout)
    data = call.result.data
    words = [*data.values()] if type(data) is dict and data else [data]
    return said_by_name(call.name) == "writes" and all(_RECEIPT.fullmatch(str(word)) for word in words)
