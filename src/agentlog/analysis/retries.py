"""Whether a call that went wrong was made again, and worked."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.groups import Jobs
from agentlog.journal import results
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.values import Value

_NEWEST_MESSAGES = 4
_MOST_MODEL_CALLS = 200
# What may differ between two tries of one call: the counters and limits of trying, ids, and the outcome.
_OF_ONE_TRY = re.compile(
    r"(?i)(?:^|[._])(?:self|cls|attempts?|retry|retries|try|tries|resend|timeout|deadline|delay|backoff)(?:$|[._])"
)
_OF_A_TASK_TOO = re.compile(r"(?i)deadline|attempt_?id")
_OF_A_MOMENT = re.compile(r"(?i)^[\d.]+ ?(?:[a-z]{0,3}|seconds|minutes)$|[0-9a-f]{8}|\d\d:\d\d|attempt|try")
_OF_AN_ATTEMPT = re.compile(r"(?i)attempt|retry|again|fallback|(?<![a-z])try")
_A_HANDLE = re.compile(
    r"(?i)client|conn(?:ection)?\b|session|engine|cursor|pool|lock|logger|context|\bctx|\bdb\b"
)
_OF_A_CREDENTIAL = re.compile(r"(?i)key|token|secret|pass|pw|auth|cred(?!it)|cookie|session|signature")
_OF_A_SUBJECT = re.compile(
    r"(?:to|from|src|dst|dest|source|target|base|quote|buy|sell|doc|document|order|invoice|ticket|customer|s3"
    r"|device|push|fcm|apns|payment|card|sync|upload|invite|share|resource|product|asset)_?(?:key|token)",
    re.IGNORECASE,
)
_ANY = object()
_OF_ONE_SPAN = re.compile(r"status|error|exception|response|result|output|duration|thread|[._]id$|asked_by")


class Retries:
    """A retry is the same caller's same call: its name, object, arguments, messages or address."""

    def __init__(self, steps: list[Step]) -> None:
        self.jobs = Jobs(steps)
        self._successes: dict[str, dict[tuple[object, ...], _Successes]] = {}
        """For each name that was asked about, by the call and its callers."""

    def was_retried(self, step: Step) -> bool:
        is_its_own = any(later.has_a_retry_of(step) for later in self._later(step))
        return is_its_own and not _hides_its_subject(step)

    def may_have_been_retried(self, step: Step) -> bool:
        """A later call worked that looks the same, but may be another job's, or could not be compared."""
        return any(self._later(step)) and not self.was_retried(step)

    def _later(self, step: Step) -> Iterator[_Successes]:
        if step.name not in self._successes:
            most = _MOST_MODEL_CALLS if step.tag == "llm" else math.inf
            found = self._successes[step.name] = defaultdict(_Successes)
            for other in _just_after_failures(self.jobs.by_name.get(step.name, []), most):
                for key in product([_call(other)], *((one, _ANY) for one in _callers(other))):
                    found[key].add(other)
        calls = self._successes[step.name]
        # A fork sends its samples again on purpose.
        if calls and step.end and "arm" not in step.fields:
            keys = product([_call(step)], *((one, None) if one else (_ANY,) for one in _callers(step)))
            yield from (calls[key] for key in keys if key in calls and calls[key].began >= step.end.ended)


@dataclass(slots=True)
class _Successes:
    """Of one call: when it last began and ended, and when it last began in each thread or task."""

    began: int = 0
    ended: int = 0
    by_lane: dict[int, int] = field(default_factory=dict)
    did_overlap: bool = False

    def add(self, call: Step) -> None:
        self.did_overlap |= call.started < self.ended
        self.began = self.by_lane[call.lane] = call.started
        self.ended = call.end.ended if call.end else 0

    def has_a_retry_of(self, failed: Step) -> bool:
        """A retry may get a new thread or task, but those that make a call at once are several jobs."""
        return not self.did_overlap or self.by_lane.get(failed.lane, 0) > failed.started


def restarted(recording: Recording) -> set[SessionLog]:
    """The child processes and named tasks that failed, and whose next try repeated their calls and went well.

    Not those that an outcome judges, since each try of such a task counts.
    """
    logs = [log for log in recording.sessions.values() if log is not recording.session and log.closed]
    graded = {log.info.agent for log in logs if log.outcome}
    steps = results.steps_within(recording) if logs else {}
    found, next_pass = set[SessionLog](), dict[object, SessionLog]()

    @cache
    def calls_in(log: SessionLog) -> set[tuple[str, bytes]]:
        return {(step.name, _call(step)) for step in steps[log.info.id] if step.tag in ("tool", "llm")}

    for log in sorted(logs, key=lambda log: -log.info.started):
        info = log.info
        if info.is_test or info.is_request or info.agent in graded or not (info.task or info.command):
            continue
        job = info.parent, info.agent, info.task, info.cwd, *info.command
        if results.has_passed(log, steps[info.id]):
            next_pass[job] = log
        elif (later := next_pass.get(job)) and log.closed and log.closed.at <= later.info.started:
            found |= {log} if calls_in(log) and calls_in(log) <= calls_in(later) else set()
    return found


def _callers(step: Step) -> tuple[object, ...]:
    """Its task, the traced function that made it, and the forms that it asks for. None may be any."""
    info, parent = step.session.info, step.parent
    named = [name for name in (info.agent, info.task) if name and not _OF_AN_ATTEMPT.search(name)]
    is_a_caller = parent and parent.is_a_traced_function and not _OF_AN_ATTEMPT.search(parent.name)
    function = parent.name if parent and is_a_caller else None
    return None if info.root else tuple(named) or None, function, *exchanges.forms_asked_for(step)


def _just_after_failures(calls: list[Step], most: float) -> Iterator[Step]:
    """Those that went well. Reading a request is slow, so the calls long after a failure are passed over."""
    since = math.inf
    for step in calls:
        if step.status == "ok" and (since := since + 1) < most:
            yield step
        if step.status != "ok" or step.failure:
            since = 0


def _hides_its_subject(call: Step) -> bool:
    """An argument was redacted or not kept. A client says nothing of it, nor a key beside other arguments."""
    given = _what_for(call)
    given = {name: one for name, one in given.items() if not _A_HANDLE.search(f"{name} {one.d.get('t')}")}
    hidden = [name for name, value in given.items() if _is_hidden(value)]
    is_beside_others = len(hidden) < len(given) and all(map(is_a_credential, hidden))
    return bool(hidden) and call.tag == "tool" and not is_beside_others


def is_the_same_call(one: Step, other: Step) -> bool:
    return one.name == other.name and _call(one) == _call(other) and not _hides_its_subject(one)


def is_a_credential(name: str) -> bool:
    """It says who acts. A `device_token` or a `doc_key` is redacted too, but says what is acted on."""
    return _OF_A_CREDENTIAL.search(name) is not None and not _OF_A_SUBJECT.fullmatch(name)


def _is_hidden(value: Value) -> bool:
    """A file or a function is known by its name."""
    if value.kept == "opaque":
        return value.digest is None and value.data is None and type(value.d.get("v")) is not str
    return value.kept == "redacted" and str(value.d.get("v")).startswith("<redacted")


def _what_for(call: Step) -> dict[str, Value]:
    """Its arguments but those of one try. A task's deadline and a quiz's attempt only have such names."""

    def is_a_subject(name: str, value: Value) -> bool:
        is_a_text = value.d.get("t") in ("str", "date") and not _OF_A_MOMENT.search(str(value.d.get("v")))
        return not _OF_ONE_TRY.search(name) or (is_a_text and bool(_OF_A_TASK_TOO.search(name)))

    return {name: one for name, one in call.args.items() if is_a_subject(name, one)}


def _call(step: Step) -> bytes:
    given: dict[str, object] = {name: (one.d, one.data, one.digest) for name, one in _what_for(step).items()}
    if asked := exchanges.prompt(step, _NEWEST_MESSAGES):
        given[""] = exchanges.split(asked)
    elif not step.args:
        fields = step.fields.items()
        given = {key: one for key, one in fields if not (_OF_ONE_TRY.search(key) or _OF_ONE_SPAN.search(key))}
    return msgspec.json.encode([given, step.fields.get("object")], order="sorted")
