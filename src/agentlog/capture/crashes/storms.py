"""Decides when a failure has come so often that its values are no longer worth capturing."""

from __future__ import annotations

import re
import traceback

from agentlog.capture.crashes import frames
from agentlog.capture.state import recorder
from agentlog.capture.state.captured_failure import FailureGroup, Sample
from agentlog.journal.records import Error, Failure, Frame
from agentlog.ratelimit import Allowance

LIKENESSES = (
    (r"(?!)", 20),
    (r"(?<!\w)(?=\w*\d)\w+", 40),
    (r"""'[^']*'|"[^"]*"|(?<!\w)(?=\w*\d)\w+""", 80),
    (r"(?s).+", 160),
)
"""What may differ in the messages of failures from one place, and how many such are captured in a burst."""
REFILL_SECONDS = 100
REMEMBERED = 1024
COMPARED_CHARS = 300
ANOTHERS_MESSAGE = "\n(the message of an earlier failure like this one)"


class Sighting:
    def __init__(self, error: BaseException) -> None:
        chain = chain_of(error)
        self._place = hash(tuple(map(place_of, chain)))
        texts = [frames.raw_message(each) for each in chain]
        self._wording = hash(tuple(texts))
        self._text = "\n".join(text[:COMPARED_CHARS] for text in texts)
        self._groups: list[FailureGroup] = []

    def folded(self, failure_id: str) -> Failure | None:
        """A brief record that points to an earlier failure, or None if this one is to be captured."""
        for level, (varying, burst) in enumerate(LIKENESSES):
            group = _group(hash((self._place, level, re.sub(varying, "", self._text))), burst)
            if not group.allowance.take() and (sample := group.sample):
                # Never its own message: only its locals would tell which of the words are secrets.
                error = _outline(sample.outline)
                error.message += "" if sample.wording == self._wording else ANOTHERS_MESSAGE
                return Failure(id=failure_id, span="", at=sample.at, error=error, like=sample.id)
            self._groups.append(group)
        return None

    def keep(self, failure: Failure) -> None:
        sample = Sample(failure.id, failure.at, _outline(failure.error), self._wording)
        for group in self._groups:
            group.sample = sample


def _group(key: int, burst: int) -> FailureGroup:
    groups = recorder.state.failure_groups
    group = groups.pop(key, None) or FailureGroup(
        Allowance(burst=burst - 1, per_second=burst / REFILL_SECONDS)
    )
    groups[key] = group
    if len(groups) > REMEMBERED:
        groups.popitem(last=False)
    return group


def chain_of(error: BaseException) -> list[BaseException]:
    chain = [error]
    for each in chain:
        cause = each.__cause__ if each.__suppress_context__ else each.__context__
        members = each.exceptions[: frames.MAX_MEMBERS] if isinstance(each, BaseExceptionGroup) else ()
        chain += [*members, *(() if cause is None else (cause,))][: frames.MAX_ERRORS - len(chain)]
    return chain


def place_of(error: BaseException) -> tuple[object, ...]:
    lines = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__))
    return frames.type_name(error), *lines


def _outline(error: Error) -> Error:
    """What tells one failure from another: its type, message and place."""
    nearest = [frame for frame in error.frames if frame.own][:1] or error.frames[:1]
    return Error(
        type=error.type,
        message=error.message,
        frames=[
            Frame(file=each.file, line=each.line, function=each.function, code=each.code, own=each.own)
            for each in nearest
        ],
        frames_left_out=error.frames_left_out + len(error.frames) - len(nearest),
        cause=error.cause and _outline(error.cause),
        implicit_cause=error.implicit_cause,
        replaces_cause=error.replaces_cause,
        members=list(map(_outline, error.members)),
        members_left_out=error.members_left_out,
    )
