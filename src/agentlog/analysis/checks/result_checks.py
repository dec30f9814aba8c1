"""Results that stand out though nothing raised, since they are unlike the tool's others."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import compress, islice
from typing import Any

import msgspec

from agentlog.analysis.checks import contrasts
from agentlog.analysis.checks.self_reports import ERROR_TEXT, REPORT_FIELDS, field_text, reports
from agentlog.analysis.exchanges import is_a_chat
from agentlog.analysis.findings import Finding
from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.lazy_values import DAMAGED, stored_results
from agentlog.journal.line_scan import UNDECODABLE
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import plain

MOST_CALLS_OPENED = 12
"""The items within a result are compared only for a tool with no more calls than this."""
LEAST_BESIDE_AN_ERROR = 3
MOST_ITEMS = 2_000

MORE_FIELDS = frozenset(
    ("has_more", "hasMore", "truncated", "is_truncated", "IsTruncated", "next_cursor", "next_page",
     "next_page_token", "nextPageToken", "NextToken", "nextCursor")
)  # fmt: skip
_A_NAN = b'{"$":"float","v":"nan"}'
_BATCH = 500
_MOST_LEAVES = 50
_LONGEST_LABEL = 40
_LEAST_ARGUMENT = 3


class _Marks(msgspec.Struct, gc=False):
    """The keys of a descriptor that tell whether the rest of it is needed."""

    t: Any = None
    nan: Any = None
    odd: Any = None
    twice: Any = None


class _Outline(msgspec.Struct, gc=False):
    d: _Marks
    data: Any = None


_decode_outlines = msgspec.json.Decoder(list[_Outline]).decode


def odd_results(calls: list[Step]) -> Iterator[Finding]:
    """Of one tool's calls, each of which returned. There may be 100,000, so few are decoded whole."""
    types: list[Any] = []
    data: list[Any] = []
    reporting: list[Step] = []
    for start in range(0, len(calls), _BATCH):
        results = _outlines(batch := calls[start : start + _BATCH])
        types += [sys.intern(str(result.d.t)) for result in results]
        data += [result.data for result in results]
        reporting += compress(batch, _may_report(results))
    yield from reports(reporting, calls)
    for odd in contrasts.among_results(types, data, lambda at: (calls[at].result or DAMAGED).d):
        is_of_paging = odd.kind == "odd_shape" or not MORE_FIELDS.isdisjoint(odd.path or ())
        if not (is_of_paging and _is_a_last_page(data, odd.place)):
            yield Finding(calls[odd.place], odd.kind, odd.text, path=odd.path, count=odd.alike)
    for step, result in zip(calls, data, strict=True) if len(calls) <= MOST_CALLS_OPENED else ():
        yield from _odd_items(step, parsed(result))
        yield from _meant_for(calls[data.index(result)], step, result)
    if type(last := parsed(data[-1])) is dict:
        for key in sorted(key for key in MORE_FIELDS.intersection(last) if last[key])[:1]:
            yield Finding(
                calls[-1], "odd_partial", f"the last call left more to fetch: {field_text(key, last)}"
            )


def _meant_for(first: Step, call: Step, result: Any) -> Iterator[Finding]:
    """Both gave this result, which names the first one's argument alone, as a cache with a poor key does."""
    if first is call or type(result) not in (str, dict, list) or first.args.keys() != call.args.keys():
        return
    # Two searches may well find one document.
    held = (str(leaf) for _, leaf in islice(leaves(parsed(result)), _MOST_LEAVES))
    text = " ".join(leaf for leaf in held if len(leaf) <= _LONGEST_LABEL).casefold()

    def is_named(given: Any) -> bool:
        is_telling = type(given) in (str, int) and len(str(given)) >= _LEAST_ARGUMENT
        return is_telling and re.search(rf"(?<!\w){re.escape(str(given).casefold())}(?!\w)", text) is not None

    for name, own in call.args.items():
        theirs = first.args[name].data
        if (
            is_named(theirs)
            and str(own.data).strip().casefold() not in text
            and type(own.data) is type(theirs)
        ):
            said = f"the same result as step {first.number}, and it names that call's `{name}`"
            yield Finding(call, "odd_value", said, (first,))
            return


def _is_a_last_page(results: list[Any], at: int) -> bool:
    return at > 0 and has_more(results[at - 1]) and not has_more(results[at])


def has_more(result: Any) -> bool:
    return type(page := parsed(result)) is dict and any(map(page.get, MORE_FIELDS))


def odd_types_among_few(calls: list[Step]) -> Iterator[Finding]:
    """Among too few calls to stand out by itself. It tells only beside an error that names the type."""
    results = [step.result or DAMAGED for step in calls]
    types, data = [str(one.d.get("t")) for one in results], [one.data for one in results]
    for odd in contrasts.among_results(types, data, lambda at: results[at].d, LEAST_BESIDE_AN_ERROR):
        if odd.kind == "odd_type":
            yield Finding(calls[odd.place], odd.kind, odd.text, path=odd.path)


def nans_within(calls: list[Step]) -> Iterator[Finding]:
    """Deeper in a result than its descriptor looks. It takes a search, so only an error about one asks."""
    for step, stored in zip(calls, stored_results(calls), strict=True):
        if _A_NAN in msgspec.json.encode(stored):
            yield Finding(step, "odd_value", "NaN in the result")


def _outlines(calls: list[Step]) -> list[_Outline]:
    try:
        return _decode_outlines(msgspec.json.encode(stored_results(calls)))
    except UNDECODABLE:
        return _decode_outlines(msgspec.json.encode([step.result or DAMAGED for step in calls]))


def _odd_items(step: Step, data: Any) -> Iterator[Finding]:
    """In a list, in the lists that a record holds, or in the lines of a text such as CSV."""
    if type(data) is str and len(lines := data.split("\n", MOST_ITEMS)[:MOST_ITEMS]) >= contrasts.LEAST:
        for far in islice(
            contrasts.far_numbers_in_texts(contrasts.Column(lines, range(MOST_ITEMS), "lines")), 1
        ):
            yield Finding(step, "odd_row", f"line {far.place + 1}: {far.text}", part=lines[far.place])
    for items in islice(data.values(), 24) if type(data) is dict else [data]:
        if type(items) is list and len(items) >= contrasts.LEAST and not is_a_chat(items):
            column = contrasts.Column(plain(items[:MOST_ITEMS]), range(MOST_ITEMS), "items")
            if odd := min(contrasts.among_values(column), key=lambda one: one.alike, default=None):
                text = f"item {odd.place}: {odd.text}"
                yield Finding(step, "odd_row", text, count=odd.alike, part=column.values[odd.place])


def _may_report(results: list[_Outline]) -> list[object]:
    """A quick look, since most results say nothing of the kind."""
    return [
        (d := result.d).nan
        or d.odd
        or d.twice
        or d.t == "coroutine"
        or (
            not REPORT_FIELDS.isdisjoint(data)
            if type(data := result.data) is dict
            else type(data) is str and (data.startswith("{") or ERROR_TEXT.match(data))
        )
        for result in results
    ]
