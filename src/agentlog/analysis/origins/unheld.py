"""Values that the failing line met, though no variable holds them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from agentlog.analysis.origins.pointers import value_at_pointer
from agentlog.journal.records import Error
from agentlog.values import Value, capture, plain
from agentlog.values.short_descriptors import as_data, contents, is_a_descriptor
from agentlog.values.tagged import TAG
from agentlog.wire.loose import mapping

_MOST_ITEMS = 1_000


def unheld_values(error: Error, code: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """Each under the expression that gives it."""
    item = value_at_pointer(error.message, on_line) or _of_the_wrong_type(error, code, on_line)
    return item | {name: one for name, one in _behind_attributes(code, on_line) if _may_be_it(one, error)}


def table_searched(code: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """The keys of the dict that a library's line looks one up in, such as the routes of a graph's edge."""
    for holder, field in re.findall(r"(?<![\w.])(\w+)(?:\.(\w+))?\[", code):
        value = on_line.get(name := f"{holder}.{field}".rstrip("."))
        if value is None and holder in on_line and field in (fields := mapping(on_line[holder].d.get("v"))):
            value = _as_a_value(fields[field])
        if value and value.d.get("t") == "dict" and type(value.d.get("v")) is not str:  # Or it is redacted.
            keys = value.d.get("k") or [*mapping(contents(value.d))]
            return {name: Value({"t": "dict", "n": value.d.get("n", len(keys)), "k": keys}, kept="opaque")}
    return {}


def fields_read(code: str) -> set[str]:
    """As attributes, or in quotes, as in `row["qty"]`, `row.get("qty")` and `itemgetter("qty")`."""
    return set(re.findall(r"""(?:\.|[\[(,] ?["'])(\w+)(?![\w(])""", code))


def unlike_records(records: Mapping[Any, Any], fields: Collection[str]) -> dict[Any, set[type]] | None:
    """The few that lack one of these fields or have other types there, with those. None if none has any."""
    forms = {key: frozenset(_types_of(fields, one)) for key, one in records.items()}
    if not any(forms.values()):
        return None
    [(usual, count)] = Counter(forms.values()).most_common(1)
    few = (key for key, form in forms.items() if form != usual and 2 * count > len(forms))
    return {key: {kind for _, kind in forms[key] - usual} for key in few}


def _types_of(fields: Collection[str], record: Any) -> Iterator[tuple[str, type]]:
    for each in (mapping(record), *(mapping(mapping(record).get(name)) for name in fields)):
        held = ((name, type(each[name])) for name in fields if name in each)
        yield from ((name, float if kind is int else kind) for name, kind in held)


def _of_the_wrong_type(error: Error, code: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """`sum` or `sorted` raises in no frame of its own, so the record that it met is in no local."""
    may_skip_it = re.search(r" (?:if|or) ", code)
    if error.type != "TypeError" or may_skip_it:
        return {}
    fields = fields_read(code)
    named = {"float" if word == "int" else word for word in re.findall(r"\w+", error.message)}
    if error.message.startswith("unsupported operand"):
        named.discard("float")  # It is the sum so far.
    for name, value in on_line.items():
        is_described = value.kept == "opaque" and "v" in value.d
        whole, read = (value.d["v"], as_data) if is_described else (value.data, plain)
        items = whole[:_MOST_ITEMS] if type(whole) is list else []
        records = dict(enumerate(map(read, items)))
        for at, types in (unlike_records(records, fields) or {}).items():
            if any(kind.__name__ in named for kind in types):
                return {f"{name}[{at}]": _of_its_class(capture(records[at]), mapping(items[at]))}
    return {}


def _of_its_class(record: Value, stored: Mapping[str, Any]) -> Value:
    kind = stored.get("cls") if TAG in stored else is_a_descriptor(stored) and stored["t"]
    return replace(record, d=record.d | {"t": re.split(r"[.:]", str(kind))[-1]}) if kind else record


def _behind_attributes(code: str, on_line: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
    """A capture runs no property and no `__getattr__`, but these mostly read a private field or dict."""
    for name, value in on_line.items():
        stored = {} if str(value.d.get("t")).lower().endswith("dict") else mapping(value.d.get("v"))
        read = re.findall(rf"(?<![\w.]){re.escape(name)}\.(\w+)(?![\w(])", code) if stored else []
        for field in (field for field in read if f"{name}.{field}" not in on_line):
            places = {f"_{field}": stored[f"_{field}"]} if f"_{field}" in stored else {}
            inner = ((key, each) for key, each in stored.items() if key.startswith("_"))
            places |= {f"{key}[{field!r}]": each[field] for key, each in inner if field in _as_a_dict(each)}
            yield from ((f"{name}.{place}", _as_a_value(each)) for place, each in places.items())


def _may_be_it(guess: Value, error: Error) -> bool:
    """A property may compute its value from the field, and then the error is about another one."""
    if error.type == "ZeroDivisionError":
        return not guess.data
    return error.type != "KeyError" or type(guess.data) is not str or repr(guess.data) == error.message


def _as_a_dict(member: Any) -> Mapping[str, Any]:
    return {} if is_a_descriptor(member) else mapping(member)


def _as_a_value(member: Any) -> Value:
    return Value(member, kept="opaque") if is_a_descriptor(member) else capture(member)
