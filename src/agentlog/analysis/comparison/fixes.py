"""Which differences between two runs come with mending the failures that are gone."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any

from agentlog.analysis.actions import Actions, has_failed
from agentlog.analysis.comparison.alignment import Pair, subject_of
from agentlog.analysis.comparison.contents import Contents, is_volatile
from agentlog.analysis.comparison.later_calls import LaterCalls
from agentlog.analysis.comparison.volatile import masked
from agentlog.analysis.errors import OUTAGE, failure_identity, is_own_check, leading_frame
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.sightings import is_number, leaves
from agentlog.analysis.origins.source_flow import UNKNOWN, names_in
from agentlog.analysis.step_tree import enclosing
from agentlog.analysis.symptoms import got_over
from agentlog.analysis.typed_values import read_number
from agentlog.journal.recording import Recording, SessionLog
from agentlog.journal.records import Error
from agentlog.short_text import parsed

MOST_TRACED = 20
"""Of the failures that are gone. Each takes a search of the whole run."""

_MOST_REDONE = 100
_STARTS_AFRESH = re.compile(r"(?i)connect|log_?in|sign_?in|auth|refresh|token|open|reset|sleep|wait")
_OF_FORM = ("KeyError", "AttributeError", "TypeError", "NameError")
_LEADING_ZERO = re.compile(r"0\d{3,}")
_OF_A_CODE = re.compile(r"(?i)(?:zip|code|id|phone|sku|account|number)$")
_OF_MONEY = " \n$€£"
_FLAGS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_ISO_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ][\d:.]+(Z|[+-][\d:]+)?)?")
_OF_AN_ITEM = re.compile(r"\b(?!\d\d?[.)] )\w+")
_WORD = re.compile(r"[\w@. -]{1,40}")

Difference = tuple[str, Any, Any]


class Fix:
    def __init__(self, baseline: Investigation, gone: list[Incident], pairs: list[Pair]) -> None:
        self._errors, self._pairs = [incident.failure.error for incident in gone], pairs
        self._actions = Actions([pair.b.step for pair in pairs if pair.b])
        self._lasting = [one for one in gone if not _was_a_passing_outage(one, baseline.recording)]
        trails = [baseline.about(incident).trail for incident in gone[:MOST_TRACED]]
        self._trails = list(zip(gone, trails, strict=False))
        causes = {step for trail in trails for step in (*trail.causes, *trail.background)}
        # The fix may be in a prompt, unless the failing values are known to be from elsewhere.
        is_traced = all(trail.has_a_tied_source for trail in trails) or all(
            map(_is_of_constants, self._errors)
        )
        last = max((one.failure.at for one in gone), default=0)
        came_first = not any(step.started < last for step in baseline.jobs.model_calls)
        self._is_apart_from_models = came_first or (is_traced and all(step.tag != "llm" for step in causes))
        self.causes = causes | enclosing([*causes, *(incident.innermost for incident in gone)])
        """The baseline's steps that produced or passed the values of those failures, or ran them."""
        self.later = LaterCalls(gone, self.causes, pairs)

    @cached_property
    def _reordered(self) -> set[Pair]:
        """Two actions on one thing that worked in both runs, and no longer come in the same order."""
        both = ((pair, pair.a, pair.b) for pair in self._pairs if pair.a and pair.b)
        sound = ((pair, a, b) for pair, a, b in both if a.step not in self.causes)
        done = [(pair, b) for pair, a, b in sound if self.is_an_action(a) and self.is_an_action(b)]
        return {
            pair
            for (pair, first), (_, second) in pairwise(done)
            if pair.is_moved and second.step.started < first.step.started
            if subject_of(first) == subject_of(second) != []
        }

    def came_first(self, call: Contents) -> bool:
        """It worked before any step that led to an exception of its session, and is none of them."""
        step = call.step
        began = self._first_causes.get(step.session)
        return step.status == "ok" and began is not None and step.started < began

    @cached_property
    def _first_causes(self) -> dict[SessionLog, int]:
        """Of the sessions whose failure was no check. An assert may be about anything before it."""
        found: dict[SessionLog, int] = {}
        for incident, trail in self._trails:
            if trail.has_a_tied_source and not is_own_check(incident.root_error):
                log = incident.step.session
                found[log] = min(
                    found.get(log, incident.failure.at), *(step.started for step in trail.causes)
                )
        return found

    def is_an_action(self, new: Contents) -> bool:
        return new.step.tag == "tool" and self._actions.took_effect(new.step)

    def explains(self, pair: Pair) -> bool:
        """A mended run may go another way, but should not act otherwise before it comes to the fix."""
        a, b = pair.a, pair.b
        if not self._errors or b is None:
            return False
        if a and not self._lasting:
            return a.step.status == "error" or a.step.tag == "span"
        if a and b.step.tag == "llm" and a.step.status == "ok" and a.given["model"] != b.given["model"]:
            return False
        if not (self.is_an_action(b) or (b.step.tag == "llm" and self._is_apart_from_models)):
            return True
        if a is None:
            return pair not in self._repeats and (b.step.tag == "llm" or self.later.may_be_added(b))
        if a.step in self.causes:
            return True
        return a.step.started >= self._turn and self.later.may_follow(a, b) and pair not in self._reordered

    def needless(self, a: Contents, b: Contents, found: Iterable[Difference]) -> list[Difference]:
        """Of the differences in a step on a failure's trail, those that do not mend it."""
        old, new = (one.outcome.get("result") for one in (a, b))
        is_emptied = old and type(old) in (list, dict) and new in ([], {}, None)
        if a.step.tag == "tool" and (is_emptied or self._lost_sound_rows(old, new)):
            return [("result", old, new)]
        if self._dropped_the_failing_row(old, new):
            return []
        needless = [one for one in found if self._is_needless(*one, is_of_a_tool=a.step.tag == "tool")]
        return needless or (
            self._beside_the_fix(old, new) if a.step.tag == "tool" and not has_failed(a.step) else []
        )

    def _dropped_the_failing_row(self, old: Any, new: Any) -> bool:
        """Such as a header that the error quotes. The others have only moved up."""
        if not (type(old) is type(new) is list and len(new) == len(old) - 1):
            return False
        at = next((at for at, row in enumerate(new) if row != old[at]), len(new))
        texts = [repr(leaf) for _, leaf in leaves(old[at]) if type(leaf) is str]
        return old[at + 1 :] == new[at:] and any(
            text in one.message for text in texts for one in self._errors
        )

    def _beside_the_fix(self, old: Any, new: Any) -> list[Difference]:
        """The field that the program failed on has changed. So have others, or they are gone."""
        if type(old) is not dict or type(new) is not dict or not new.keys() <= old.keys():
            return []
        lines = " ".join(frame.code for one in self._errors if (frame := leading_frame(one))).replace(
            "'", '"'
        )
        read = [key for key in new if new[key] != old[key] and f'"{key}"' in lines]
        if not read or any(old[key] in (None, "", [], {}) for key in read):
            return []  # Where there was no answer, all of it may be new.
        # An empty count or total is filled in along with it.
        filled = (key for key in old if key not in read and old[key])
        others = (key for key in filled if _is_another_value(old[key], new.get(key)))
        return [(f"result.{key}", old[key], new.get(key)) for key in others]

    def _lost_sound_rows(self, old: Any, new: Any) -> bool:
        """Rows of one form all fail alike on a missing key or a wrong type, so none is the one to drop."""
        if type(old) is type(new) is dict:
            return any(self._lost_sound_rows(item, new.get(key)) for key, item in old.items())
        if not (type(old) is type(new) is list and len(new) < len(old)):
            return False
        forms = {frozenset((path, type(leaf)) for path, leaf in leaves(row)) for row in old}
        return len(forms) == 1 and all(self._are_of_form(leaf) for _, leaf in leaves(old))

    def _is_needless(self, field: str, old: Any, new: Any, *, is_of_a_tool: bool) -> bool:
        """Another value of the same type mends no missing key or wrong type."""
        if type(old) is str and is_number(new) and _LEADING_ZERO.fullmatch(old) and _OF_A_CODE.search(field):
            return self._are_of_form(old)
        number = read_number(new.strip()) if type(new) is str else new if is_number(new) else None
        spelt = read_number(old.strip(_OF_MONEY)) if type(old) is str else None
        if number is not None and spelt is not None:
            return not math.isclose(spelt, number)
        if is_of_a_tool and type(old) is str and _means_another_thing(old.strip(), new):
            return self._are_of_form(old)
        if type(old) is str and type(new) is dict and type(record := parsed(old)) is dict:
            kept = (key for key in record.keys() & new.keys() if record[key] != new[key])
            return any(self._is_needless(field, record[key], new[key], is_of_a_tool=False) for key in kept)
        if is_number(old) and is_number(new) and type(old) is not type(new):
            return abs(Decimal(old) - Decimal(new)) >= 1 and self._are_of_form(old)
        if field == "result.dt":
            return False  # A table's types.
        if field == "result.nan" and type(old) not in (dict, int):
            return True
        is_a_word = type(old) in (str, bool) and _WORD.fullmatch(str(old)) and masked(str(old)) == str(old)
        is_a_value = is_number(old) or (is_of_a_tool and is_a_word and "." in field)
        return bool(is_a_value and type(old) is type(new)) and self._are_of_form(old)

    def _are_of_form(self, value: object) -> bool:
        """The failures are about a key, a name or a type, and not about this value."""
        return all(
            one.type in _OF_FORM and "NoneType" not in one.message and not _bears_on(one, value)
            for one in self._errors
        )

    @cached_property
    def _turn(self) -> float:
        return min(self._moments_of_change(), default=math.inf)

    def _moments_of_change(self) -> Iterator[int]:
        """Of the baseline: the failures that are gone, and the calls on their trails that now differ."""
        gone = {failure_identity(one.failure.error) for one in self._lasting}
        for a, b in ((pair.a, pair.b) for pair in self._pairs if pair.a):
            step = a.step
            has_failed = step.failure is not None and failure_identity(step.failure.error) in gone
            is_same = b is not None and is_volatile(a, b)
            if step.tag != "span" and (has_failed or (step in self.causes and not is_same)):
                yield step.started
            elif step.failure and has_failed:
                yield step.failure.at

    @cached_property
    def _repeats(self) -> set[Pair]:
        """New calls that do again what was done once: at once, within a retry, or as a batch starts over."""
        done = [pair.a for pair in self._pairs if pair.a and pair.b and pair.a.step.status == "ok"]
        made = Counter(_call(one) for one in done if one.step.args or one.step.request)
        calls = [(pair, pair.b) for pair in self._pairs if pair.b and pair.b.step.tag in ("tool", "llm")]
        again = [(pair, one) for pair, one in calls if not pair.a and made[_call(one)] == 1]
        inputs = Counter(kind for kind, _ in {_call(one) for _, one in again})
        at_once = (
            pair
            for (_, first), (pair, second) in pairwise(calls)
            if not pair.a and _call(first) == _call(second) and not has_failed(first.step)
            if made[_call(second)] == 1 or (second.step.args and not made[_call(second)])
        )
        redone = _between_tries([one for _, one in calls if not _STARTS_AFRESH.search(one.step.name)])
        return {*at_once, *(pair for pair, one in again if inputs[one.kind] > 1 or one in redone)}


def _was_a_passing_outage(failure: Incident, run: Recording) -> bool:
    """The baseline got over it, so its absence changes nothing later."""
    return OUTAGE.search(failure.root_error.type) is not None and got_over(failure, run)


def spells(text: object, value: object) -> bool:
    """The text is that number or flag. A Decimal's value is text too."""
    if type(text) is not str or type(value) not in (bool, int, float, str):
        return False
    if type(value) is bool:
        return text.strip().lower() == str(value).lower()
    number = read_number(text.strip())
    return number is not None and number == read_number(str(value))


def _is_another_value(old: Any, new: Any) -> bool:
    """And not the same in another type or spelling, nor an id or a time of its run."""
    if masked(str(old)) != str(old):
        return False
    ours, theirs = (sorted(re.findall(r"[^\W_]+", str(one).casefold())) for one in (old, new))
    types = [[type(leaf) for _, leaf in leaves(one)][:1] for one in (old, new)]
    return new is None or (ours != theirs and types[0] == types[1])


def _means_another_thing(text: str, new: Any) -> bool:
    """The text became the opposite flag, another day, or a list of only some of its items."""
    if type(new) is bool:
        return _FLAGS.get(text.lower(), new) is not new
    if type(new) is str and (old_day := _ISO_DAY.fullmatch(text)) and (new_day := _ISO_DAY.fullmatch(new)):
        return old_day[1] != new_day[1] and not (old_day[2] or new_day[2])  # A zone may move the day.
    if type(new) is list and all(type(item) is str for item in new) and parsed(text) != new:
        had, has = (Counter(_OF_AN_ITEM.findall(one)) for one in (text, " ".join(new)))
        return bool(has) and has <= had and not {"and", "or"}.issuperset(had - has)
    return False


def _between_tries(calls: list[Contents]) -> set[Contents]:
    """Those that were made after a call failed, and before it was made again."""
    failed_at: dict[object, int] = {}
    found: set[Contents] = set()
    for place, one in enumerate(calls):
        found.update(calls[max(failed_at.pop(_call(one), place) + 1, place - _MOST_REDONE) : place])
        if has_failed(one.step):
            failed_at[_call(one)] = place
    return found


def _call(one: Contents) -> tuple[tuple[str, str], int]:
    return one.kind, one.input_key


def _is_of_constants(error: Error) -> bool:
    """The source shows that no call had a part in the values of the failing line."""
    frame = leading_frame(error)
    flows = [frame.flows.get(name, UNKNOWN) for name in frame.values] if frame else []
    return bool(flows) and not any(names_in(flow) or flow.unread for flow in flows)


def _bears_on(error: Error, value: object) -> bool:
    """The message has the value, a missing key is a part of it, or the failing line reads it as a key."""
    said, text = error.message.casefold().strip("'"), str(value).casefold().strip()
    code = frame.code.casefold().replace("'", '"') if (frame := leading_frame(error)) else ""
    is_a_key = type(value) is str and error.type == "KeyError"
    return text in said or (is_a_key and (text.startswith(said) or f'"{text}"' in code))
