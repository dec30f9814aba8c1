"""Results that say by themselves that something went wrong."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from agentlog.analysis.exchanges import is_a_chat
from agentlog.analysis.findings import Finding
from agentlog.analysis.retries import is_the_same_call
from agentlog.journal.recording import Step
from agentlog.short_text import clip, compact, parsed
from agentlog.values import plain
from agentlog.values.tagged import TAG
from agentlog.wire.loose import mapping

ERROR_TEXT = re.compile(
    r'(?i)(?:\w+ )?error(?::| found:| executing| occurred)|\{"error": ?(?:["{]|\[[^]])'
    r"|(?:fehler|erreur|erro|errore|fout|błąd|ошибка|エラー|错误|錯誤|오류) ?[:\uff1a](?! ?0\b)"
    r"|\[error\]|request failed\b|something went wrong(?: while| when|\W*$|[:.!]|, please)"
    r"|failed to |HTTP [45]\d\d\b|(?:could not|couldn't|unable to) (?!find|locate)"
    r"|\s*<(?:!doctype|html)[\s\S]{0,300}?<title>\s*[45]\d\d\W+"
    r"(?:Bad |Service |Internal |Gateway |Not Found|Forbidden|Unauthorized|Too Many)"
    r"|(?-i:[A-Z]\w+(?:Error|Exception)(?:: |\([\"'])|Traceback \(most recent)"
)
_OF_LOGS = re.compile(r"(?i)(?:^|[._])(?:sys)?logs?(?:$|[._](?!in\b|on\b))|(?-i:[a-z]Logs?\b)")
_LOG_LINE = re.compile(r"\n(?:INFO|DEBUG)\b")
_A_PROBE = re.compile(
    r"(?i)(?:^|\.)(?:probe|ping|(?:check|probe|ping)_(?:link|url|site|service|endpoint|host|health|uptime)s?"
    r"|(?:health|link|uptime)_?check|\w+_(?:http_status|status_code))$"
)
_A_SIZE = re.compile(r"(?i)batch$|size|limit|per_page|max_")
_STATUS_FIELDS = ("status", "status_code", "statusCode", "http_status")
_BAD_STATES = ("error", "failed", "failure", "denied", "rejected", "timeout")
_FAILURE_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("ok", "success", "succeeded", "passed"), lambda flag: flag is False),
    **dict.fromkeys(("errors", "failed", "warning", "warnings", "is_error", "isError"), bool),
    **dict.fromkeys(("returncode", "return_code", "exit_code", "exitCode", "exit_status"), bool),
    **dict.fromkeys(
        _STATUS_FIELDS,
        lambda state: 400 <= state < 600 if type(state) is int else str(state).lower() in _BAD_STATES,
    ),
}
REPORT_FIELDS = frozenset(("$", "error", "Error", "code", *_FAILURE_FIELDS))
_NEXT_TRIES = 4
_FEW = 2
FAILURES = ("odd_error", "odd_failure")


def self_report(step: Step) -> tuple[str, str] | None:
    """The kind and the words of any trouble that its result shows by itself."""
    if step.result is None:
        return None
    d, data = step.result.d, step.result.data
    if "nan" in d or (d.get("t") == "float" and type(data) is dict):
        return "odd_nan", "NaN or infinity in the result"
    if d.get("t") == "coroutine":
        return "odd_error", "returned a coroutine, which was not awaited"
    data = plain(data) if TAG in mapping(data) else data
    fields = mapping(data)
    # A float is the error of a fit or a measurement.
    has_an_error = fields.get("error") and type(fields["error"]) is not float
    has_an_error = has_an_error or "Code" in mapping(fields.get("Error"))
    if has_an_error or (type(data) is str and _is_an_error(data, step.name)):
        return "odd_error", "returned an error"
    if type(data) is str and len(data) < 2_000:
        data = parsed(data)
    if type(data) is dict and _is_an_error_code(data, step):
        return "odd_error", "returned an error"
    for key, is_bad in _FAILURE_FIELDS.items() if type(data) is dict else ():
        if key in data and is_bad(data[key]):
            may_be_the_answer = key.startswith("warning") or _is_a_probe(step)
            return (
                "odd_warning" if may_be_the_answer else "odd_failure",
                f"reports trouble: {field_text(key, data)}",
            )
    if "twice" in d:
        return "odd_row", "two rows have the same first column"
    return ("odd_member", "one item is unlike the rest") if "odd" in d and not is_a_chat(data) else None


def reports(suspects: list[Step], calls: list[Step]) -> Iterator[Finding]:
    """Of those among a tool's `calls` that may report trouble."""
    return (_with_its_retry(report, calls) for report in _reports(suspects, len(calls)))


def _reports(calls: list[Step], total: int) -> Iterator[Finding]:
    found: dict[str, list[tuple[Step, str]]] = {}
    for step in calls:
        if report := self_report(step):
            found.setdefault(report[0], []).append((step, report[1]))
    for kind, odd in found.items():
        if kind != "odd_member" or len(odd) <= 3:
            times = f" ({len(odd)} of {total} calls)" if total > 1 else ""
            # A tool that was always turned away has no routine to compare with.
            count = 1 if len(odd) == total and _was_turned_away(odd[0][0]) else len(odd)
            yield from (Finding(step, kind, text + times, count=count) for step, text in odd)


def _with_its_retry(report: Finding, calls: list[Step]) -> Finding:
    """Other arguments may be for another thing, unless it met a rate limit, or a model often mends them."""
    failed = report.step
    start = bisect_right(calls, failed.started, key=lambda call: call.started)
    later = calls[start : start + _NEXT_TRIES] if report.kind in FAILURES else []

    def is_a_retry(call: Step) -> bool:
        if "asked_by" in failed.fields:  # One such call may be another conversation's.
            return report.count > _FEW and _is_a_respelling(call, failed)
        is_same = is_the_same_call(call, failed) or (
            429 in _statuses(failed) and _asks_for_less(call, failed)
        )
        return is_same and call.lane == failed.lane

    answered = (one for one in later if one.session is failed.session and one.result and one.result.data)
    if failed.args and any(is_a_retry(one) and self_report(one) is None for one in answered):
        return replace(report, text=f"{report.text}; a retry worked", was_retried=True)
    return report


def _asks_for_less(call: Step, failed: Step) -> bool:
    """Only the size of its batch or page differs."""
    changed = [name for name, value in call.args.items() if value != failed.args.get(name)]
    return len(changed) == 1 and _A_SIZE.search(changed[0]) is not None


def _is_a_respelling(call: Step, failed: Step) -> bool:
    """As "R-302" is of "302"."""
    old, new = ([str(one.data).casefold() for one in step.args.values()] for step in (failed, call))
    return len(old) == len(new) > 0 and all(a in b or b in a for a, b in zip(old, new, strict=True))


def _was_turned_away(call: Step) -> bool:
    return any(code in (401, 403, 429) or 500 <= code < 600 for code in _statuses(call))


def _statuses(call: Step) -> list[int]:
    record = mapping(parsed(call.result and call.result.data))
    return [code for code in map(record.get, _STATUS_FIELDS) if type(code) is int]


def _is_a_probe(tool: Step) -> bool:
    """It is there to report the status of something else, and does."""
    is_named_so = _A_PROBE.search(tool.name) or (tool.name == "check" and "url" in tool.args)
    return bool(is_named_so and _statuses(tool))


def _is_an_error(text: str, tool: str) -> bool:
    """A log that a tool has read may begin with another program's error."""
    is_a_log = text.startswith("ERROR") and (_OF_LOGS.search(tool) or _LOG_LINE.search(text, endpos=2_000))
    return not is_a_log and ERROR_TEXT.match(text) is not None


def _is_an_error_code(data: dict[str, Any], tool: Step) -> bool:
    """A record with other fields may have an area's or a product's code, and a lookup gives back its own."""
    is_only_words = {key for key, item in data.items() if item} in ({"code", "msg"}, {"code", "message"})
    is_a_status = is_only_words and type(data["code"]) is int and 400 <= data["code"] < 600
    return is_a_status and all(str(one.data) != str(data["code"]) for one in tool.args.values())


def field_text(key: str, data: dict[str, Any]) -> str:
    return f"{key} is {clip(compact(data[key]), 60)}"
