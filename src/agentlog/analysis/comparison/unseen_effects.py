"""Tools whose code changed between two runs, though no result of theirs could show what that did."""

from __future__ import annotations

import re
from collections import defaultdict

from agentlog.analysis.actions import data_of, said_by_name
from agentlog.journal.recording import Recording, Step
from agentlog.wire.loose import Object, mapping, string

UNSEEN = "has other code now, and its result does not show what it did"

_RAN = re.compile(r"(?i)ok|done|sent|success|succeeded")
_RECEIPT = re.compile(r"(?i)true|1|ok|done|sent|success|[a-z]+ed|[\w./-]+\.[a-z]{2,7}")
_HAS_AN_EFFECT = re.compile(
    r"(?:^|\.|_and_)(?:delete|deploy|export|insert|notify|publish|save|send|submit|update|upload|write"
    r"|erase|purge|revoke|wipe"
    r"|(?:book|cancel|charge|pay|refund|transfer)(?!_(?:policy|details|info|history|rules|fee|rate|price)$))"
    r"(?![a-z])"
)
_CREATES = re.compile(r"(?:^|\.)create_")
_PRODUCES = re.compile(
    r"(?:^|\.)(?:make|build|render|generate|plot|draw|download|convert|dump)_(?!\w*(?:path|dir))"
)
_OF_A_RECEIPT = ("ok", "success", "status")


def unseen_effects(a: Recording, b: Recording) -> list[Step]:
    """B's first call of each such tool."""
    before, after = _fingerprints(a), _fingerprints(b)
    calls: dict[str, list[Step]] = defaultdict(list)
    for step in b.steps:
        if step.tag == "tool" and step.status == "ok" and _differ(before[step.name], after[step.name]):
            calls[step.name].append(step)
    around = {step.parent for step in b.steps if step.tag in ("tool", "llm")}
    facts = map(mapping, (*a.facts("tool"), *b.facts("tool")))
    acting = {
        name for one in facts if (name := string(one.get("name"))) in calls and _acts(one, calls[name][0])
    }
    alone = (same for same in calls.values() if around.isdisjoint(same))
    return [same[0] for same in alone if same[0].name in acting or all(map(_is_mute, same))]


def unchanged_tools(a: Recording, b: Recording) -> set[str]:
    after = _fingerprints(b)
    return {name for name, code in _fingerprints(a).items() if all(code) and code == after[name]}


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


def _acts(source: Object, call: Step) -> bool:
    """A lookup may fill a cache, or post its query and return the answer."""
    has_an_answer = call.result is not None and call.result.d.get("t") in ("str", "list")
    writes = source.get("writes") or (source.get("posts") and not has_an_answer)
    return bool(source.get("changes_args") or (writes and said_by_name(call.name) != "reads"))


def _is_mute(call: Step) -> bool:
    """A tool that only prints is compared by that. No answer of one that writes shows all that it wrote."""
    if gives_no_answer(call):
        return does_more_than_it_returns(call) and not (call.end and call.end.stdout)
    return does_more_than_it_returns(call) or has_an_effect(call.name)


def has_an_effect(tool: str) -> bool:
    """By a verb that leaves no doubt. One such as `run` or `add` may only compute."""
    return _HAS_AN_EFFECT.search(tool) is not None


def makes_a_record(tool: str) -> bool:
    return has_an_effect(tool) or _CREATES.search(tool) is not None


def does_more_than_it_returns(call: Step) -> bool:
    """It is no lookup and gave no answer, or it writes and gave only a receipt."""
    said = said_by_name(call.name)
    gave_a_path = call.result is not None and str(call.result.d.get("t")).endswith("Path")
    gave_a_path &= _PRODUCES.search(call.name) is not None
    return ((gives_no_answer(call) or gave_a_path) and said != "reads") or (
        said == "writes" and _is_a_receipt(call)
    )


def gives_no_answer(call: Step) -> bool:
    """None, or a word that only says that it ran."""
    if call.result is None or call.result.d.get("t") == "NoneType":
        return True
    data = call.result.data
    if type(data) is dict and len(data) == 1:
        data = "ok" if True in (data.get("ok"), data.get("success")) else data.get("status")
    return type(data) is str and _RAN.fullmatch(data) is not None


def _is_a_receipt(call: Step) -> bool:
    """Such as True, "sent", a record with `ok`, the file that it wrote, or the one row that it changed."""
    data, kind = (data_of(call.result), str(call.result.d.get("t"))) if call.result else (None, "")
    if type(data) is dict and kind == "dict":
        told = [data[key] for key in data if key in _OF_A_RECEIPT] or [*data.values()]
        return bool(told) and all(_RECEIPT.fullmatch(str(word)) for word in told)
    return kind.endswith("Path") or _RECEIPT.fullmatch(str(data)) is not None
