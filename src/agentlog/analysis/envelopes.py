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
_OF_ONE_CALL = re.compile(
    r"(?i)(?:request|trace|correlation)_?id|(?:elapsed|latency|took)(?:_\w+)?|response_?metadata|_?meta"
)


def record_of(step: Step) -> dict[str, Any]:
    """A tool's result, if it is a record or the JSON of one."""
    data = step.result.data if step.result and step.tag == "tool" else None
    data = parsed(data) if type(data) is str and len(data) < _LONGEST_TEXT else data
    return data if type(data) is dict and TAG not in data else {}


def steady_result(step: Step) -> object:
    """Without the ids and timings that differ between any two calls."""
    return {
        key: one for key, one in record_of(step).items() if not _OF_ONE_CALL.fullmatch(key)
    } or step.result


class Envelopes:
    def __init__(self, jobs: Jobs) -> None:
        newest = (calls[-1] for calls in jobs.by_name.values() if calls[-1].tag == "tool")
        records = list(filter(None, map(record_of, filterfalse(has_failed, islice(newest, _MOST_TOOLS)))))
        holders = Counter(field for one in records for field in one.items() if _is_a_label(field[1]))
        least = max(_LEAST_SHARING, len(records) * 2 / 3)
        self._shared = {field for field, count in holders.items() if count >= least}

    def contents(self, record: dict[str, Any]) -> dict[str, Any]:
        """Without those, nor the fields that most tools give alike, such as an `api_version`."""
        return {
            key: item
            for key, item in record.items()
            if not _OF_ONE_CALL.fullmatch(key)
            if not (_is_a_label(item) and (key, item) in self._shared)
        }


def _is_a_label(item: object) -> bool:
    return type(item) in (str, bool, int)
