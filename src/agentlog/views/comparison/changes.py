"""What differs between two steps that stand for each other."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import Any

from agentlog.analysis.checks.fidelity import shared_start
from agentlog.short_text import clip, compact
from agentlog.views.brevity import brief_data
from agentlog.views.comparison.contents import Contents, Said, canonical, steady
from agentlog.views.listing import Row

MAX_DIFFERENCES = 8
ROOM = 300

_LEAD = 40
_ABSENT: Any = object()
_GIVEN = {"llm": "request", "log": "state", "vars": "state", "error": "state"}


def input_differences(a: Contents, b: Contents) -> list[Row]:
    return _listed(_differences(_GIVEN.get(a.step.tag, "args"), a.given, b.given))


def outcome_differences(a: Contents, b: Contents) -> list[Row]:
    found = _listed(_differences("", a.outcome, b.outcome))
    # The type is worth a line only where the data looks the same, as with a tuple and a list.
    return [each for each in found if each["field"] != "result_type"] or found


def message_changes(a: list[Said], b: list[Said]) -> Iterator[tuple[int, Said | None, Said | None]]:
    """Each with its index in B, or in A where it was removed."""
    if a == b:
        return
    for how, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b).get_opcodes():
        if how == "equal":
            continue
        old, new = list(enumerate(a[a_from:a_to], a_from)), list(enumerate(b[b_from:b_to], b_from))
        while old or new:
            if old and new and old[0][1].role == new[0][1].role:
                (_, before), (index, after) = old.pop(0), new.pop(0)
                if before != after:
                    yield index, before, after
            elif len(old) > len(new):
                yield *old.pop(0), None
            else:
                index, after = new.pop(0)
                yield index, None, after


def is_volatile(a: Contents, b: Contents) -> bool:
    """Whether all that differs is UUIDs, timestamps and addresses."""
    return (a.input_key, a.outcome_key) == (b.input_key, b.outcome_key)


def difference(field: str, a: Any, b: Any) -> Row:
    """A side that lacks the field has no key. Long texts are cut to start near where they part."""
    if type(a) is str and type(b) is str and max(len(a), len(b)) > 2 * _LEAD:
        same = shared_start(a, b)
        if same > _LEAD:
            a, b = "…" + a[same - _LEAD :], "…" + b[same - _LEAD :]
    sides = {side: brief_data(data, ROOM) for side, data in (("a", a), ("b", b)) if data is not _ABSENT}
    return {"field": field, **sides}


def message_difference(index: int, a: Said | None, b: Said | None) -> Row:
    role = next(said.role for said in (b, a) if said)
    return difference(f"messages[{index}] {role}", a.text if a else _ABSENT, b.text if b else _ABSENT)


def _listed(found: Iterator[tuple[str, Any, Any]]) -> list[Row]:
    """Volatile differences go last, so that they never crowd out a real one."""
    some = sorted(islice(found, 100 * MAX_DIFFERENCES), key=lambda each: _only_volatile(*each[1:]))
    return [difference(*each) for each in some[:MAX_DIFFERENCES]]


def _only_volatile(a: Any, b: Any) -> bool:
    return type(a) is str and type(b) is str and steady(a) == steady(b)


def _differences(path: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    if a is _ABSENT or b is _ABSENT:
        yield path, a, b
    elif canonical(a) == canonical(b):
        return
    elif type(a) is dict and type(b) is dict:
        for key in a | b:
            yield from _differences(
                f"{path}.{key}" if path else key, a.get(key, _ABSENT), b.get(key, _ABSENT)
            )
    elif type(a) is list and type(b) is list:
        for at, (ours, theirs) in enumerate(zip_longest(a, b, fillvalue=_ABSENT)):
            yield from _differences(f"{path}[{at}]", ours, theirs)
    else:
        yield path, a, b


def worded(found: Row) -> str:
    a, b = (clip(compact(found[side]), ROOM // 2) if side in found else "(absent)" for side in "ab")
    return f"{found['field']}: {a} → {b}"
