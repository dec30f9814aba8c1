"""Objections to results that changed, or that could not be compared."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from agentlog.analysis.actions import has_failed
from agentlog.analysis.comparison.contents import RANKED, Contents, is_hidden_whole
from agentlog.analysis.comparison.fixes import spells
from agentlog.analysis.comparison.unseen_effects import (
    UNSEEN,
    makes_a_record,
    unchanged_tools,
    unseen_effects,
)
from agentlog.analysis.comparison.volatile import may_vary
from agentlog.analysis.step_tree import enclosing
from agentlog.journal.recording import Recording
from agentlog.short_text import clip
from agentlog.views.comparison import changes
from agentlog.views.comparison.objections import Decision, Objection, about, with_input
from agentlog.views.comparison.run_pair import RunPair
from agentlog.views.listing import Row
from agentlog.wire.loose import mapping

_SHOWN_AS_TEXT = {"Decimal", "date", "datetime"}
_OF_AN_ARTIFACT = re.compile(r"returned\[1\]\[\d+\]\.id")


class _MadeAnew:
    """The ids and times that an unchanged tool gave to what it wrote. Later calls may repeat them."""

    def __init__(self, runs: RunPair) -> None:
        unchanged = unchanged_tools(runs.baseline, runs.new)
        self._pairs = {
            pair
            for a, b in runs.both
            if a.step.name in unchanged and makes_a_record(a.step.name) and a.outcome_key == b.outcome_key
            for pair in self._differing(a, b, _own_marks(a.step.name))
        }

    def explains(self, a: Contents, b: Contents) -> bool:
        return self._pairs.issuperset(self._differing(a, b))

    @staticmethod
    def _differing(a: Contents, b: Contents, fields: str = "") -> Iterator[tuple[str, str]]:
        found = changes.differences("", a.outcome, b.outcome)
        return ((str(old), str(new)) for field, old, new in found if re.match(fields, field))


def _own_marks(tool: str) -> str:
    """The fields for the record's own id and time. Another id may be that of what it acted on."""
    noun = re.escape(tool.rpartition("_")[2])
    return rf"result(?:\.(?:id|uuid|{noun}_id|created|timestamp|\w+ed_at))?$"


def changed_results(runs: RunPair) -> Iterator[Objection]:
    """Of calls that had equal input and succeeded in both runs."""
    outcomes: dict[object, set[int]] = defaultdict(set)
    for one in (pair.a for pair in runs.pairs if pair.a and pair.a.step.status == "ok"):
        outcomes[one.kind, one.input_key].add(one.outcome_key)
    around_model = enclosing([a.step for a, b in runs.both if a.step.tag == "llm" and a.outcome != b.outcome])
    with_a_model = enclosing([a.step for a, _ in runs.both if a.step.tag == "llm"])
    made_anew = _MadeAnew(runs)
    has_other_rules = _redaction_rules(runs.baseline) != _redaction_rules(runs.new)
    for a, b in runs.both:
        if a.input_key != b.input_key or {a.step.status, b.step.status} != {"ok"}:
            continue
        if a.step in runs.fix.causes:
            continue
        is_retyped = _was_only_read(a, b)
        is_mended = (is_retyped and bool(runs.fixed or runs.retries)) or (
            has_failed(a.step) and not has_failed(b.step)
        )
        is_mended |= a.step.tag == "llm" and a.step in runs.retries
        if is_mended or not (found := changes.outcome_differences(a, b)):
            continue
        if a.outcome_key == b.outcome_key and (_has_documents(a, found) or made_anew.explains(a, b)):
            continue
        unread = changes.not_compared(a, b)
        has_unread_args = any(field.startswith("args.") for field in unread)
        is_redacted = any(one.step.result and one.step.result.kept == "redacted" for one in (a, b))
        doubts: tuple[tuple[bool, Decision, str], ...] = (
            (a.outcome_key == b.outcome_key, "CAUTION", "only in ids or times"),
            (
                a.outcome == b.outcome and _is_ranked(a) != _is_ranked(b),
                "CAUTION",
                "only in a dict's order",
            ),
            (is_retyped, "CAUTION", "the same value, no longer as text"),
            (found[0]["field"] == "stdout" and not found[1:], "CAUTION", "only in what it printed"),
            (a.step.tag == "llm", "CAUTION", "models vary"),
            (_may_be_a_sets_order(a, b), "REVIEW", "it may be the order of a set"),
            (a.step in around_model, "REVIEW", "a model's reply inside it changed"),
            (a.step in with_a_model and "result" in unread, "REVIEW", "it may be a framework's own state"),
            (len(outcomes[a.kind, a.input_key]) > 1, "REVIEW", "it varied within the baseline too"),
            (a.given != b.given or has_unread_args, "REVIEW", "its arguments may not be equal"),
            (_may_vary(a, b), "REVIEW", "it may be an id, a time or a duration that varies"),
            (is_redacted and has_other_rules, "REVIEW", "the runs were redacted by other rules"),
            (bool(runs.fixed), "REVIEW", "it may be part of the fix"),
        )
        sure: tuple[Decision, str] = "UNSAFE", ""
        level, doubt = next(((to, f" ({why})") for holds, to, why in doubts if holds), sure)
        text = f"gave another result for equal input{doubt}: {changes.worded(found[0])}"
        yield about(b, level, "changed_result", text)


def _redaction_rules(run: Recording) -> list[object]:
    return [mapping(one).get("redaction") for one in run.facts("conditions")[:1]]


def _has_documents(one: Contents, found: list[Row]) -> bool:
    """An index in memory gives its documents new ids in each run."""
    is_in_an_artifact = all(_OF_AN_ARTIFACT.fullmatch(each["field"]) for each in found)
    are_documents = is_in_an_artifact and "'page_content'" in str(one.outcome.get("returned"))
    return are_documents or one.step.fields.get("kind") == "retriever"


def more_than_the_fix(runs: RunPair) -> Iterator[Objection]:
    """In the results that led to a failure that is gone, and in the arguments of a call that it ended."""
    for a, b in (
        pair for pair in runs.both if pair[0].step in runs.fix.causes and pair[1].step.status == "ok"
    ):
        if a.step.status == "ok" and a.input_key == b.input_key and a.outcome_key != b.outcome_key:
            rule, found = "changed_result", changes.differences("", a.outcome, b.outcome)
            if _is_a_large_table(a):
                yield about(b, "CAUTION", "not_compared", "changed, and is too large to compare")
        elif a.step.status == "error" and a.step.tag == "tool":
            rule, found = "changed_input", changes.differences("args", a.given, b.given)
        else:
            continue
        for each in runs.fix.needless(a, b, found):
            told = changes.worded(changes.difference(*each))
            yield about(b, "CAUTION", rule, f"changed more than the failure needed: {told}")


def not_compared(runs: RunPair) -> Iterator[Objection]:
    has_values = not (runs.baseline.session.info.shapes_only or runs.new.session.info.shapes_only)
    for a, b in runs.both if has_values else ():
        if b.step.tag != "error" and (fields := changes.not_compared(a, b)):
            is_redacted = all(_is_redacted(field, a) or _is_redacted(field, b) for field in fields)
            why = "had a part redacted" if is_redacted else "could not be kept whole or as a digest"
            is_excused = is_redacted or a.step in runs.fix.causes
            level: Decision = "REVIEW" if "result" in fields and not is_excused else "CAUTION"
            yield about(b, level, "not_compared", f"was not compared in full: {', '.join(fields)} {why}")
    mended = {step.name for step in runs.fix.causes}
    for step in unseen_effects(runs.baseline, runs.new) if has_values else ():
        if step.name not in mended and not runs.tasks.keys("fixed"):
            text = f"tool {clip(step.name, 60)} (step {step.number}) {UNSEEN}"
            yield Objection("CAUTION", "not_compared", step.name, text)


def actions_since_the_fix(runs: RunPair) -> Iterator[str]:
    """A stand-in such as `.get(key, 0)` ends a crash too, and shows only in what the run does next."""
    changed = (
        pair for pair in runs.pairs if not (pair.a and pair.b and pair.a.input_key == pair.b.input_key)
    )
    for old, one in ((pair.a, pair.b) for pair in changed if pair.b and runs.fix.explains(pair)):
        if runs.fix.is_an_action(one):
            other = (
                [f"; {changes.worded(each)}" for each in changes.input_differences(old, one)] if old else []
            )
            yield f"{clip(one.step.name, 60)} (step {one.step.number}){with_input(one)}{''.join(other[:1])}"


def _is_redacted(field: str, one: Contents) -> bool:
    value = one.step.result if field == "result" else one.step.args.get(field.removeprefix("args."))
    return (
        value is not None and value.kept == "redacted" and not (field == "result" and is_hidden_whole(value))
    )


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


def _was_only_read(a: Contents, b: Contents) -> bool:
    """The result has numbers, flags or dates in place of the texts that spelt them, at any depth."""
    old, new = (set(one.types.get("result", "").split(", ")) - {""} for one in (a, b))
    has_typed_text = old < new <= old | _SHOWN_AS_TEXT
    found = list(changes.differences("", a.outcome.get("result"), b.outcome.get("result")))
    is_spelt = (
        spells(text, value) and (has_typed_text or type(value) is not str) for _, text, value in found
    )
    return (bool(found) or (has_typed_text and a.digests == b.digests)) and all(is_spelt)
