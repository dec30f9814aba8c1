"""Results that stand out though nothing raised: unlike the tool's others, or reporting trouble."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from agentlog.analysis.checks import contrasts
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact, parsed
from agentlog.values import Value, plain

MOST_CALLS_OPENED = 12
"""The items within a result are compared only for a tool with no more calls than this."""
MOST_ITEMS = 2_000

_ERROR_TEXT = re.compile(r'(?i)(?:\w+ )?error(?::| found:| executing| occurred)|\{"error": ?["{]')
_BAD_STATES = ("error", "failed", "failure", "denied", "rejected", "timeout")
_FAILURE_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("ok", "success", "succeeded", "passed"), lambda flag: flag is False),
    **dict.fromkeys(("errors", "failed", "warning", "warnings", "is_error", "isError"), bool),
    **dict.fromkeys(("returncode", "exit_code"), bool),
    **dict.fromkeys(
        ("status", "status_code"),
        lambda state: 400 <= state < 600 if type(state) is int else str(state).lower() in _BAD_STATES,
    ),
}
_MORE_FIELDS = frozenset(
    ("has_more", "hasMore", "truncated", "is_truncated", "IsTruncated", "next_cursor", "next_page",
     "next_page_token", "nextPageToken", "NextToken")
)  # fmt: skip
_REPORT_FIELDS = frozenset(("$", "error", *_FAILURE_FIELDS))
_REPORT_MARKS = frozenset(("nan", "odd", "twice"))


def odd_results(calls: list[Step]) -> Iterator[Finding]:
    """Of one tool's calls, each of which returned."""
    results: list[Value] = [step.end.result for step in calls]  # type: ignore[misc,union-attr]
    yield from _reports(calls, results)
    for odd in contrasts.among_results(results):
        yield Finding(calls[odd.place], odd.kind, odd.text, path=odd.path, count=odd.alike)
    for step, result in zip(calls, results, strict=True) if len(calls) <= MOST_CALLS_OPENED else ():
        yield from _odd_items(step, result)
    if type(last := parsed(results[-1].data)) is dict:
        for key in sorted(key for key in _MORE_FIELDS.intersection(last) if last[key])[:1]:
            yield Finding(calls[-1], "odd_partial", f"the last call left more to fetch: {_field(key, last)}")


def _odd_items(step: Step, result: Value) -> Iterator[Finding]:
    """In a list, or in the lists that a record holds."""
    data = parsed(result.data)
    for items in islice(data.values(), 24) if type(data) is dict else [data]:
        if type(items) is list and len(items) >= contrasts.LEAST:
            column = contrasts.Column(plain(items[:MOST_ITEMS]), range(MOST_ITEMS), "items")
            if odd := min(contrasts.among_values(column), key=lambda one: one.alike, default=None):
                text = f"item {odd.place}: {odd.text}"
                yield Finding(step, "odd_row", text, count=odd.alike, part=column.values[odd.place])


def _reports(calls: list[Step], results: list[Value]) -> Iterator[Finding]:
    found: dict[str, list[tuple[Step, str]]] = {}
    for step, result in zip(calls, results, strict=True) if _may_report(results) else ():
        if report := self_report(result):
            found.setdefault(report[0], []).append((step, report[1]))
    for kind, odd in found.items():
        if kind != "odd_member" or len(odd) <= 3:
            times = f" ({len(odd)} of {len(calls)} calls)" if len(calls) > 1 else ""
            yield from (Finding(step, kind, text + times, count=len(odd)) for step, text in odd)


def _may_report(results: list[Value]) -> bool:
    """A quick look, since most tools return records of which none says anything of the kind."""
    records = [result.data for result in results]
    return (
        set(map(type, records)) != {dict}
        or not _REPORT_FIELDS.isdisjoint(chain.from_iterable(records))
        or not _REPORT_MARKS.isdisjoint(chain.from_iterable([result.d for result in results]))
    )


def self_report(result: Value) -> tuple[str, str] | None:
    d, data = result.d, result.data
    if "nan" in d or (d.get("t") == "float" and type(data) is dict):
        return "odd_nan", "NaN or infinity in the result"
    if data.get("error") if type(data) is dict else type(data) is str and _ERROR_TEXT.match(data):
        return "odd_error", "returned an error"
    if type(data) is str and len(data) < 2_000:
        data = parsed(data)
    for key, is_bad in _FAILURE_FIELDS.items() if type(data) is dict else ():
        if key in data and is_bad(data[key]):
            return "odd_failure", f"reports trouble: {_field(key, data)}"
    if "twice" in d:
        return "odd_row", "two rows have the same first column"
    return ("odd_member", "one item is unlike the rest") if "odd" in d else None


def _field(key: str, data: dict[str, Any]) -> str:
    return f"{key} is {clip(compact(data[key]), 60)}"
