"""Decides when a failure has come so often that its values are no longer worth capturing."""

from __future__ import annotations

import re
import traceback
from collections import OrderedDict

from msgspec import Struct

from agentlog.capture.crashes import frames
from agentlog.interrupts import atomic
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


class Sample(Struct):
    """A failure that was captured in full, without its values."""

    id: str
    at: int
    outline: Error
    wording: int


class _Kind(Struct):
    allowance: Allowance
    sample: Sample | None = None


_kinds: OrderedDict[int, _Kind] = OrderedDict()


class Sighting:
    def __init__(self, error: BaseException) -> None:
        chain = _chain(error)
        self._place = hash(tuple(map(_place_of, chain)))
        texts = [frames.raw_message(each) for each in chain]
        self._wording = hash(tuple(texts))
        self._text = "\n".join(text[:COMPARED_CHARS] for text in texts)
        self._kinds: list[_Kind] = []

    def folded(self, failure_id: str) -> Failure | None:
        """A brief record that points to an earlier failure, or None if this one is to be captured."""
        for level, (varying, burst) in enumerate(LIKENESSES):
            kind = _kind(hash((self._place, level, re.sub(varying, "", self._text))), burst)
            if not kind.allowance.take() and (sample := kind.sample):
                # Never its own message: only its locals would tell which of the words are secrets.
                error = _outline(sample.outline)
                error.message += "" if sample.wording == self._wording else ANOTHERS_MESSAGE
                return Failure(id=failure_id, span="", at=sample.at, error=error, like=sample.id)
            self._kinds.append(kind)
        return None

    def keep(self, failure: Failure) -> None:
        sample = Sample(failure.id, failure.at, _outline(failure.error), self._wording)
        for kind in self._kinds:
            kind.sample = sample


@atomic
def forget() -> None:
    _kinds.clear()


def _kind(key: int, burst: int) -> _Kind:
    kind = _kinds.pop(key, None) or _Kind(Allowance(burst=burst - 1, per_second=burst / REFILL_SECONDS))
    _kinds[key] = kind
    if len(_kinds) > REMEMBERED:
        _kinds.popitem(last=False)
    return kind


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    for each in chain:
        cause = each.__cause__ if each.__suppress_context__ else each.__context__
        members = each.exceptions[: frames.MAX_MEMBERS] if isinstance(each, BaseExceptionGroup) else ()
        chain += [*members, *(() if cause is None else (cause,))][: frames.MAX_ERRORS - len(chain)]
    return chain


def _place_of(error: BaseException) -> tuple[object, ...]:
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
        members=list(map(_outline, error.members)),
        members_left_out=error.members_left_out,
    )
