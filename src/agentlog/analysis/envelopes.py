"""The fields that a service puts around every answer, and that say nothing of one call."""

from __future__ import annotations

import re
from collections import Counter
from itertools import filterfalse, islice
from typing import Any

from agentlog.analysis.actions import has_failed
from agentlog.analysis.groups import Jobs
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values.tagged import TAG

_MOST_TOOLS = 40
_LONGEST_TEXT = 20_000
_LEAST_SHARING = 3
_AN_ID = re.compile(r"(?i)(?:request|trace|correlation)_?id")
_A_MEASURE = re.compile(r"(?i)(?:elapsed|latency|took)(?:_ms)?|rate_?limit_?remaining")
_OF_METADATA = re.compile(r"(?i)response_?metadata|_?meta")


def record_of(step: Step) -> dict[str, Any]:
    """A tool's result, if it is a record or the JSON of one."""
    data = step.result.data if step.result and step.tag == "tool" else None
    data = parsed(data) if type(data) is str and len(data) < _LONGEST_TEXT else data
    return data if type(data) is dict and TAG not in data else {}


def steady_result(step: Step) -> object:
    """Without the ids and timings that differ between any two calls."""
    record = record_of(step)
    steady = _steady(record)
    return steady if steady and steady != record else step.result and step.result.data


def _steady(record: dict[str, Any]) -> dict[str, Any]:
    kept = ((key, item) for key, item in record.items() if not _is_of_one_call(key, item))
    return {
        key: _steady(one) if type(one) is dict and _OF_METADATA.fullmatch(key) else one for key, one in kept
    }


def _is_of_one_call(key: str, item: object) -> bool:
    return (_AN_ID if type(item) is str else _A_MEASURE).fullmatch(key) is not None


class Envelopes:
    def __init__(self, jobs: Jobs) -> None:
        newest = (calls[-1] for calls in jobs.by_name.values() if calls[-1].tag == "tool")
        records = list(filter(None, map(record_of, filterfalse(has_failed, islice(newest, _MOST_TOOLS)))))
        holders = Counter(_label(*field) for one in records for field in one.items())
        least = max(_LEAST_SHARING, len(records) * 2 / 3)
        self._shared = {label for label, count in holders.items() if label and count >= least}

    def contents(self, record: dict[str, Any]) -> dict[str, Any]:
        """Without the fields that most tools give alike, such as an `api_version` or a request's id."""
        return {key: item for key, item in record.items() if _label(key, item) not in self._shared}


def _label(key: str, item: object) -> object:
    """Equal for the fields of one envelope. None for a field that is none of it."""
    if _is_of_one_call(key, item) or _OF_METADATA.fullmatch(key):
        return key
    return (key, item) if type(item) in (str, bool, int) else None
