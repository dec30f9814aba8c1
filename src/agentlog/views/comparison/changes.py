"""What differs between two steps that stand for each other."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import Any

from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.contents import Contents, Said
from agentlog.analysis.comparison.volatile import masked
from agentlog.journal.records import headline
from agentlog.short_text import clip, compact, shared_start
from agentlog.views.brevity import brief_data, without_keys
from agentlog.views.listing import Row

MAX_DIFFERENCES = 8
ROOM = 300
MAX_WHOLE_HISTORY = 100
"""Of a longer history, only the messages that no earlier call was compared on are set side by side."""

MessageChange = tuple[int, Said | None, Said | None]
"""Its index in B, or in A where it was removed, and the message in each."""

_LEAD = 40
_MOST_IN_AN_ARGUMENT = 3
_ABSENT: Any = object()
_GIVEN = {"llm": "request", "log": "state", "vars": "state", "error": "state"}


def input_differences(a: Contents, b: Contents) -> list[Row]:
    ours, theirs = _without_equal_digests(a, b, "args.", a.given, b.given)
    found = listed(differences(_GIVEN.get(a.step.tag, "args"), ours, theirs))
    return found or _hidden_differences(a, b, of_input=True)


def outcome_differences(a: Contents, b: Contents) -> list[Row]:
    ours, theirs = a.outcome, b.outcome
    if ours.get("error") != theirs.get("error"):
        # Errors are compared without their values, and shown with them.
        ours, theirs = (
            one.outcome | ({"error": headline(one.step.failure.error)} if one.step.failure else {})
            for one in (a, b)
        )
    found = listed(differences("", *_without_equal_digests(a, b, "", ours, theirs)))
    # The type is worth a line only where the data looks the same, as with a tuple and a list.
    found = [each for each in found if not each["field"].endswith(("result_type", "returned_type"))] or found
    return found or _hidden_differences(a, b, of_input=False)


def argument_differences(a: dict[str, Any], b: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """An argument that differs in many places is given whole, which is shorter and leaves no value out."""
    for name in a | b:
        ours, theirs = a.get(name, _ABSENT), b.get(name, _ABSENT)
        found = list(islice(differences(f"args.{name}", ours, theirs), _MOST_IN_AN_ARGUMENT + 1))
        is_small = (
            max(len(compact(without_keys(side))) for side in (ours, theirs)) <= ROOM if found[1:] else False
        )
        if len(found) > _MOST_IN_AN_ARGUMENT and is_small:
            found = [(f"args.{name}", without_keys(ours), without_keys(theirs))]
        yield from found


def not_compared(a: Contents, b: Contents) -> list[str]:
    """The fields that one run or both kept neither whole nor as a digest."""
    return [field for field in a.digests | b.digests if not (a.digests.get(field) and b.digests.get(field))]


def _without_equal_digests(a: Contents, b: Contents, prefix: str, *sides: Row) -> list[Row]:
    """The previews of equal values can differ, as a set's order does."""
    equal = {field for field, digest in a.digests.items() if digest and digest == b.digests.get(field)}
    return [{key: item for key, item in side.items() if prefix + key not in equal} for side in sides]


def _hidden_differences(a: Contents, b: Contents, *, of_input: bool) -> list[Row]:
    """Those that the plain data does not show."""
    retyped = [
        {"field": f"{field} types", "a": a.types.get(field, "plain"), "b": b.types.get(field, "plain")}
        for field in a.types | b.types
        if field.startswith("args.") == of_input and a.types.get(field) != b.types.get(field)
    ]
    return retyped + [
        {"field": field, "a": f"digest {ours[:8]}", "b": f"digest {theirs[:8]}"}
        for field, ours in a.digests.items()
        if field.startswith("args.") == of_input
        and ours
        and (theirs := b.digests.get(field))
        and ours != theirs
    ]


def message_changes(a: Contents, b: Contents) -> Iterator[MessageChange]:
    ours, theirs = a.reader.unseen_messages(a), b.reader.unseen_messages(b)
    if a.sent.exact_key == b.sent.exact_key:
        return
    if max(a.sent.length, b.sent.length) <= MAX_WHOLE_HISTORY:
        ours, theirs = a.reader.messages(a), b.reader.messages(b)
    yield from changed_messages(ours, theirs)


def changed_messages(ours: list[tuple[int, Said]], theirs: list[tuple[int, Said]]) -> Iterator[MessageChange]:
    matcher = SequenceMatcher(None, [said for _, said in ours], [said for _, said in theirs])
    for how, a_from, a_to, b_from, b_to in matcher.get_opcodes():
        old, new = (ours[a_from:a_to], theirs[b_from:b_to]) if how != "equal" else ([], [])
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
    if a and b and a.text == b.text:
        return difference(f"messages[{index}] {role}, other fields", a.details, b.details)
    return difference(f"messages[{index}] {role}", a.text if a else _ABSENT, b.text if b else _ABSENT)


def listed(found: Iterator[tuple[str, Any, Any]]) -> list[Row]:
    """Volatile differences go last, so that they never crowd out a real one."""
    some = sorted(islice(found, 100 * MAX_DIFFERENCES), key=lambda each: differ_in_ids_or_times(*each[1:]))
    return [difference(*each) for each in some[:MAX_DIFFERENCES]]


def differ_in_ids_or_times(a: Any, b: Any) -> bool:
    return type(a) is str and type(b) is str and masked(a) == masked(b)


def differences(path: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    if a is _ABSENT or b is _ABSENT:
        yield path, a, b
    elif canonical(a) == canonical(b):
        return
    elif type(a) is dict and type(b) is dict:
        for key in a | b:
            yield from differences(f"{path}.{key}" if path else key, a.get(key, _ABSENT), b.get(key, _ABSENT))
    elif type(a) is list and type(b) is list:
        for at, (ours, theirs) in enumerate(zip_longest(a, b, fillvalue=_ABSENT)):
            yield from differences(f"{path}[{at}]", ours, theirs)
    else:
        yield path, a, b


def worded(found: Row, room: int = ROOM // 2) -> str:
    a, b = (clip(compact(found[side]), room) if side in found else "(absent)" for side in "ab")
    return f"{found['field']}: {a} → {b}"
