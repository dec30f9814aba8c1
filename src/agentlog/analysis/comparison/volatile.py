"""Text that differs between any two runs of one program: UUIDs, times of the clock, addresses in a repr."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from agentlog.analysis.histories import Histories
from agentlog.analysis.passages import passages
from agentlog.journal.recording import Step

_BARE_UUID = r"(?<![0-9a-f])[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])"
_UUID = rf"[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}|{_BARE_UUID}"
# A time on the quarter of an hour was chosen, and not read from a clock.
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:(?!(?:00|15|30|45):00(?!\.\d*[1-9]))\d\d:\d\d(?:\.\d+)?"
_EPOCH = r"(?<![\w.-])\d{10}(?:\d{3}|\.\d+)?(?![\w-])"
_VOLATILE = re.compile(rf"(?P<uuid>{_UUID})|(?P<time>{_TIME})|(?P<epoch>{_EPOCH})| at 0x[0-9a-f]+", re.I)
_CLUES = re.compile(r"-[0-9a-fA-F]{2,4}-"), re.compile(r"4[0-9a-f]{3}[89ab][0-9a-f]{15}")
"""One is in each UUID and date. They start with a fixed character, which is many times quicker to find."""
_MAY_VARY = re.compile(r"(?<![0-9a-f])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{6,}|\d{8}[_T-]\d{6}|\d\d:\d\d:\d\d")
_OF_A_DURATION = re.compile(r"(?i)elapsed|duration|latency|took|time_?(?:ms|s|taken)\b")
_MAKES = re.compile(r"(?i)(?:^|[._])(?:create|add|insert|save|register)")
_ON_WHAT_EXISTS = re.compile(
    r"(?i)(?:^|[._])(?:delete|remove|cancel|update|edit|close|refund|approve|revoke)"
)
_OF_ONE_CALL = re.compile(r"(?i)request|trace|correlation|idempot|nonce|run_?id")
_DAY = 86_400
_LEEWAY = 0.4
"""Of a day. No time zone is this far from UTC, and few terms this long, so a time is seldom on the border."""


class Volatile:
    """Of one of the two runs that are compared."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps, self._other = steps, self
        starts = [step.started // 10**9 for step in steps] or [0]
        self._first, self._last = min(starts), max(starts)
        self._epoch_clues = {str(at)[:4] for at in (self._first - 2 * _DAY, self._last + 2 * _DAY)}

    @classmethod
    def pair(cls, a_steps: Sequence[Step], b_steps: Sequence[Step]) -> tuple[Volatile, Volatile]:
        a, b = cls(a_steps), cls(b_steps)
        a._other, b._other = b, a
        return a, b

    def steady(self, text: str) -> str:
        """With a mark in place of all that was made for this run. Marks are equal for what is alike."""
        has_a_clue = _may_be_volatile(text) or any(clue in text for clue in self._epoch_clues)
        return _VOLATILE.sub(self._mark, text) if has_a_clue else text

    def _mark(self, found: re.Match[str]) -> str:
        text = found[0]
        if found["epoch"]:
            # Further off, it is as likely to be an id.
            days = self._days_away(int(text[:10]))
            return text if abs(days) > 1 else f"?{days or ''}"
        if found["uuid"]:
            return text if self._is_in_both(text) else self._roles.get(text.casefold(), "?")
        with suppress(ValueError):
            if found["time"] and (days := self._days_away(_seconds(text))):
                return text if self._is_in_both(text) else f"?{days:+}"
        return "?"

    def _days_away(self, at: float) -> int:
        nearest = min(max(at, self._first), self._last)
        return int(((at - nearest) / _DAY + _LEEWAY) // 1)

    def _is_in_both(self, text: str) -> bool:
        """Then it was not made for one of them, and names something, such as a customer."""
        return text.casefold() in self._held and text.casefold() in self._other._held

    @cached_property
    def _held(self) -> set[str]:
        histories = Histories()
        held = (each.folded for step in self._steps for each in passages(step, histories))
        return {one[0] for text in filter(_may_be_volatile, held) for one in _VOLATILE.finditer(text)}

    @cached_property
    def _roles(self) -> dict[str, str]:
        """A UUID stands for the tool call that made it. One that no call made, yet one changes, is kept."""
        roles: dict[str, str] = {}
        tools = [step for step in self._steps if step.tag == "tool"]
        texts = ((step.name, value.data) for step in tools for value in step.args.values())
        passed = Counter((name, text.casefold()) for name, text in texts if type(text) is str)
        for step in tools:
            for name, value in step.args.items():
                text = str(value.data)
                for uuid in _uuids(text):
                    is_a_subject = uuid == text.casefold() and not _OF_ONE_CALL.search(name)
                    role = _role_of_argument(step, uuid, passed[step.name, uuid]) if is_a_subject else "?"
                    roles.setdefault(uuid, role)
            for uuid in _uuids(str(step.result.data)) if step.result else ():
                roles.setdefault(uuid, _role(step))
        return roles


def masked(text: str) -> str:
    """With `?` for all that may be volatile in some run."""
    return _VOLATILE.sub("?", text)


def may_vary(field: str, a: object, b: object) -> bool:
    """Whether a difference could be an id, a time or a duration of a form that is not known for volatile."""
    if type(a) is str and type(b) is str:
        return _MAY_VARY.sub("?", masked(a)) == _MAY_VARY.sub("?", masked(b))
    return masked(field) != field or (type(a) is float and _OF_A_DURATION.search(field) is not None)


def _role_of_argument(call: Step, uuid: str, calls_with_it: int) -> str:
    """Calls that share an id may run in any order, so none of them stands for it."""
    if _MAKES.search(call.name) and calls_with_it == 1:
        return _role(call)
    return uuid if _ON_WHAT_EXISTS.search(call.name) else "?"


def _role(call: Step) -> str:
    given = sorted((name, masked(str(value.data))) for name, value in call.args.items())
    return f"?{hash((call.name, *given))}"


def _uuids(text: str) -> list[str]:
    return re.findall(_UUID, text.casefold()) if _may_be_volatile(text) else []


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()


def _may_be_volatile(text: str) -> bool:
    return " at 0x" in text or any(clue.search(text) for clue in _CLUES)
