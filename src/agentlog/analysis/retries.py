"""Whether a call that went wrong was made again, and worked."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.groups import Jobs
from agentlog.journal.recording import Step

_NEWEST_MESSAGES = 4
_MOST_MODEL_CALLS = 200
# What may differ between two tries of one call: the counters and limits of trying, ids, and the outcome.
_OF_ONE_TRY = re.compile(
    r"(?i)(?:^|[._])(?:self|cls|attempts?|retry|retries|try|tries|resend|timeout|deadline|delay|backoff)(?:$|[._])"
)
_OF_ONE_SPAN = re.compile(r"status|error|exception|response|result|output|duration|thread|[._]id$|asked_by")


class Retries:
    """A retry is the same call: the same name and object, with the same arguments, messages or address."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._jobs = Jobs(steps)
        self._last_success: dict[str, dict[bytes, int]] = {}
        """For each name that was asked about, when each call last began that went well."""

    def was_retried(self, step: Step) -> bool:
        if step.name not in self._last_success:
            most = _MOST_MODEL_CALLS if step.tag == "llm" else math.inf
            sound = _just_after_failures(self._jobs.by_name.get(step.name, []), most)
            self._last_success[step.name] = {_call(other): other.started for other in sound}
        calls = self._last_success[step.name]
        return bool(calls) and step.end is not None and calls.get(_call(step), -1) >= step.end.ended


def _just_after_failures(calls: list[Step], most: float) -> Iterator[Step]:
    """Those that went well. Reading a request is slow, so the calls long after a failure are passed over."""
    since = math.inf
    for step in calls:
        if step.status == "ok" and (since := since + 1) < most:
            yield step
        if step.status != "ok" or step.failure:
            since = 0


def _call(step: Step) -> bytes:
    given: dict[str, object] = {
        name: (value.d, value.data) for name, value in step.args.items() if not _OF_ONE_TRY.search(name)
    }
    if asked := exchanges.prompt(step, _NEWEST_MESSAGES):
        given[""] = exchanges.split(asked)
    elif not step.args:
        fields = step.fields.items()
        given = {key: one for key, one in fields if not (_OF_ONE_TRY.search(key) or _OF_ONE_SPAN.search(key))}
    return msgspec.json.encode([given, step.fields.get("object")], order="sorted")
