"""Where a value stands in a run, from its first appearance on: in prompts, results, replies and arguments."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any

from agentlog.analysis.actions import arguments
from agentlog.analysis.histories import Histories
from agentlog.analysis.origins.sightings import Path, leaves, path_text
from agentlog.analysis.passages import Passage, passages, texts_in
from agentlog.analysis.typed_values import NUMBER, TypedValue, fold, read_number
from agentlog.journal.recording import Step
from agentlog.short_text import parsed

_MOST_NEAR = 5
_MAX_CANDIDATES = 20_000
_MAX_CHECKED = 40
_LEAST_NUMBER = 10
_MOST_WORDS = 4
_LEAD = 60
_WORD = re.compile(r"\w(?:[\w@./:+-]{0,80}\w)?")


@dataclass(slots=True, eq=False)
class Mention:
    passage: Passage
    place: str
    """Such as `result.rows[2].price`, or `user message`."""
    text: str
    """The value as it is written there."""
    near: Any
    """The record that holds the value, or the words around it."""
    is_exact: bool = False
    """The value is a whole field, and not part of a text."""

    @property
    def step(self) -> Step:
        return self.passage.step


class Mentions:
    def __init__(self, steps: Sequence[Step], *, is_whole: bool) -> None:
        """`is_whole` says that the steps are all that the run had."""
        self._is_whole = is_whole
        histories = Histories()
        self.passages = sorted(
            (each for step in steps for each in passages(step, histories)), key=lambda each: each.at
        )
        self._first_unread = min(
            (step.started for step in steps if step.tag == "llm" and not _is_known(step, histories)),
            default=None,
        )

    def of(self, value: TypedValue) -> list[Mention]:
        """In the order of time. A copy is left out where its original is there."""
        found = [each for each in self.passages if value.find(each.folded)]
        asking = {each.step.fields.get("asked_by") for each in found if each.role == "args"}
        writing = {each.step.first.span for each in found if each.is_written and each.is_copy}
        kept: list[Passage] = []
        for each in found:
            is_repeat = bool(kept) if each.role == "prompt" else each.step.first.span in asking
            if not (each.is_copy and is_repeat):
                is_asked = each.role == "args" and each.step.fields.get("asked_by") in writing
                kept.append(replace(each, is_written=True) if is_asked else each)
        return [_mention(each, value) for each in kept]

    def invented(self, call: Step) -> dict[str, Any]:
        """The values among a tool's arguments that a model wrote before any prompt or result held them."""
        if not self._is_whole or (self._first_unread is not None and self._first_unread <= call.started):
            return {}
        found = {}
        checked = ((path, leaf) for path, leaf in leaves(arguments(call)) if _is_a_fact(leaf))
        for path, leaf in islice(checked, _MAX_CHECKED):
            value = TypedValue(str(leaf))
            first = next((each for each in self.passages if value.find(each.folded)), None)
            if first is not None and first.is_written and first.at <= call.started:
                found[path_text(path).removeprefix(".")] = leaf
        return found

    def nearest(self, value: TypedValue) -> list[str]:
        """The run's values that are most like one that it lacks."""
        if value.number is not None:
            numbers = self._candidates(NUMBER)
            wanted = value.number
            known = {number for number in map(read_number, numbers) if number is not None}
            ranked = sorted(known, key=lambda number: (not _is_scaled(number, wanted), abs(number - wanted)))
            return [f"{number.normalize():f}" for number in ranked[:_MOST_NEAR]]
        words = len(value.text.split()) - 1
        phrase = re.compile(rf"(?<!\w)(?=({_WORD.pattern}(?: {_WORD.pattern}){{{min(words, 10)}}}))")
        near = difflib.get_close_matches(value.text[:200], self._candidates(phrase), _MOST_NEAR)
        return [self._as_written(text) for text in near]

    def _candidates(self, pattern: re.Pattern[str]) -> list[str]:
        found: dict[str, None] = {}
        for each in reversed(self.passages):
            found |= dict.fromkeys(pattern.findall(each.folded))
            if len(found) > _MAX_CANDIDATES:
                break
        return list(found)

    def _as_written(self, folded: str) -> str:
        holder = next(each for each in self.passages if folded in each.folded)
        found = re.search(re.escape(folded), " ".join(texts_in(holder.data)), re.IGNORECASE)
        return found[0] if found else folded


def _is_known(step: Step, histories: Histories) -> bool:
    return histories.head(step) is not None and not step.session.info.shapes_only


def _mention(passage: Passage, value: TypedValue) -> Mention:
    data, found = parsed(passage.data), None
    for path, leaf in leaves(data):
        text = " ".join(" ".join(texts_in(leaf)).split())
        if span := value.find(folded := fold(text)):
            place = passage.label + path_text(path)
            if span == (0, len(folded)):
                return Mention(passage, place, text, _record(data, path), is_exact=True)
            text = text if len(text) == len(folded) else folded  # The span is one of the folded text.
            start, stop = max(0, span[0] - _LEAD), span[1] + _LEAD
            near = "…" * bool(start) + text[start:stop] + "…" * (stop < len(text))
            found = found or Mention(passage, place, text[span[0] : span[1]], near)
        elif not found and (
            keys := [at for at, key in enumerate(path) if type(key) is str and value.find(fold(key))]
        ):
            path = path[: keys[0] + 1]
            found = Mention(passage, passage.label + path_text(path), str(path[-1]), _record(data, path))
    return found or Mention(passage, passage.label, value.typed, data)


def _record(data: Any, path: Path) -> Any:
    """The field at that path, followed by its neighbours."""
    for key in path[:-1]:
        data = data[key]
    if not path:
        return data
    return {path[-1]: data[path[-1]]} | data if type(data) is dict else data[path[-1]]


def _is_a_fact(leaf: Any) -> bool:
    """Such as an amount, an id or a name. A model chooses small counts, options and sentences by itself."""
    if type(leaf) in (int, float):
        return bool(abs(leaf) >= _LEAST_NUMBER or leaf % 1)
    if type(leaf) is not str or "<redacted" in leaf or len(leaf) < 3 or len(leaf.split()) > _MOST_WORDS:
        return False
    if " " in leaf:
        return leaf.istitle()
    return not (leaf.islower() and leaf.replace("_", "").replace("-", "").isalpha())


def _is_scaled(number: Decimal, wanted: Decimal) -> bool:
    """The same digits, as with cents and euros, or a lost sign."""
    return number.normalize().as_tuple().digits == wanted.normalize().as_tuple().digits
