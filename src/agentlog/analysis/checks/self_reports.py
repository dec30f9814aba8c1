"""What a result or a reply says of itself: that it failed, was cut, or is one page of several."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from agentlog.analysis.checks.oddity import Kind, Oddity
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact, parsed
from agentlog.values import Value

_BAD_FINISHES = {
    "length": "cut by max_tokens",
    "max_tokens": "cut by max_tokens",
    "max_output_tokens": "cut by max_tokens",
    "model_context_window_exceeded": "cut by the context window",
    "content_filter": "stopped by a content filter",
    "refusal": "refused",
}
_ERROR_TEXT = re.compile(r'(?i)error:|\{"error": ?["{]')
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
_TELLING_FIELDS = frozenset(("$", "error", *_FAILURE_FIELDS))
_TELLING_MARKS = frozenset(("nan", "odd", "twice"))


def of_replies(calls: list[Step]) -> Iterator[Oddity]:
    stopped = [
        (step, _BAD_FINISHES[reason])
        for step in calls
        for reason in (step.answer.finish[:1] if step.answer else ())
        if reason in _BAD_FINISHES
    ]
    counts = Counter(text for _, text in stopped)
    for step, text in stopped:
        times = f" ({counts[text]} of {len(calls)} calls)" if counts[text] > 1 else ""
        yield Oddity(step, "cut", f"reply {text}{times}", count=counts[text])


def of_results(calls: list[Step], results: list[Value]) -> Iterator[Oddity]:
    found: dict[Kind, list[tuple[Step, str]]] = {}
    for step, result in zip(calls, results, strict=True) if _may_report(results) else ():
        if report := _report(result):
            found.setdefault(report[0], []).append((step, report[1]))
    for kind, odd in found.items():
        if kind != "member" or len(odd) <= 3:
            times = f" ({len(odd)} of {len(calls)} calls)" if len(calls) > 1 else ""
            yield from (Oddity(step, kind, text + times, count=len(odd)) for step, text in odd)
    last = results[-1].data
    if type(last := parsed(last)) is dict:
        for key in sorted(key for key in _MORE_FIELDS.intersection(last) if last[key])[:1]:
            yield Oddity(calls[-1], "partial", f"the last call left more to fetch: {_field(key, last)}")


def _may_report(results: list[Value]) -> bool:
    """A quick look, since most tools return records of which none says anything of the kind."""
    records = [result.data for result in results]
    return (
        set(map(type, records)) != {dict}
        or not _TELLING_FIELDS.isdisjoint(chain.from_iterable(records))
        or not _TELLING_MARKS.isdisjoint(chain.from_iterable([result.d for result in results]))
    )


def _report(result: Value) -> tuple[Kind, str] | None:
    d, data = result.d, result.data
    if "nan" in d or (d.get("t") == "float" and type(data) is dict):
        return "nan", "NaN or infinity in the result"
    if data.get("error") if type(data) is dict else type(data) is str and _ERROR_TEXT.match(data):
        return "error", "returned an error"
    if type(data) is str and len(data) < 2_000:
        data = parsed(data)
    for key, is_bad in _FAILURE_FIELDS.items() if type(data) is dict else ():
        if key in data and is_bad(data[key]):
            return "failure", f"reports trouble: {_field(key, data)}"
    if "twice" in d:
        return "row", "two rows have the same first column"
    return ("member", "one item is unlike the rest") if "odd" in d else None


def _field(key: str, data: dict[str, Any]) -> str:
    return f"{key} is {clip(compact(data[key]), 60)}"
