"""Text that differs between any two runs: UUIDs, times of the clock, addresses and temporary files."""

from __future__ import annotations

import re
from bisect import bisect, insort
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from agentlog.analysis.histories import Histories
from agentlog.analysis.passages import passages
from agentlog.journal.recording import Step
from agentlog.wire.loose import mapping, objects, parsed, string

_BARE_UUID = r"(?<![0-9a-f])[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])"
_UUID = rf"[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}|{_BARE_UUID}"
_OF_A_NAME = re.compile(r".{13}-[35]...-[89ab]")
# A time on the quarter of an hour was chosen, and not read from a clock.
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:(?!(?:00|15|30|45):00(?!\.\d*[1-9]))\d\d:\d\d(?:\.\d+)?"
_TIME += r"|(?<!\d)20\d{6}[_T-](?!\d\d(?:00|15|30|45)00)\d{6}(?!\d)"
_EPOCH = r"(?<![\w.-])\d{10}(?:(?:\d{3}){1,3}|\.\d+)?(?![\w-])"
# An address in a repr, and the names that `tempfile` and pytest make in the system's own folder.
_PLACE = (
    r" at 0x(?:[0-9a-f]{9,16}\b|[0-9a-f]+(?=[>…]))|(?<=/)pytest-\d+(?=/)"
    r"|(?:(?<=/tmp/)(?<![\w.]/tmp/)|(?<=/T/)|(?<=Temp\\))tmp(?!l?_)[a-z\d_]{8}(?![\w-])"
)
_VOLATILE = re.compile(rf"(?P<uuid>{_UUID})|(?P<time>{_TIME})|(?P<epoch>{_EPOCH})|{_PLACE}", re.I)
_CLUES = [*map(re.compile, (r"-[0-9a-fA-F]{2,4}-", r"4[0-9a-f]{3}[89ab][0-9a-f]{15}", r"20\d{6}[_T-]"))]
"""One is in each UUID and date. They start with a fixed character, which is many times quicker to find."""
_MAY_VARY = re.compile(
    r"\btmp[a-z\d_]{8}\b|(?<![0-9a-f])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{6,}|\d{8}[_T-]\d{6}|\d\d:\d\d:\d\d"
)
_OF_A_DURATION = re.compile(r"(?i)elapsed|duration|latency|took|time_?(?:ms|s|taken)\b")
_MAKES = re.compile(r"(?i)(?:^|[._])(?:create|add|insert|save|register)")
_ON_WHAT_EXISTS = re.compile(
    r"(?i)(?:^|[._])(?:delete|remove|cancel|update|edit|close|refund|approve|revoke)"
)
_OF_ONE_CALL = re.compile(r"(?i)request|trace|correlation|idempot|nonce|run_?id")
_ID_KEYS = ("id", "tool_call_id", "tool_use_id", "call_id", "tool_id", "provider_response_id", "response_id")
_OF_A_REPLY = ("created", "created_at", "completed_at", "system_fingerprint", "_request_id")
_AN_ID = re.compile(r"(id\W{1,4})([\w-]{6,})")
_DAY = 86_400
_WIDEST_ZONE = 15 * 3_600
_LEEWAY = 120
"""Seconds. A time may be cut to the minute, or read a little before the first step."""


class _Terms:
    """How far times lie from their runs. One that is as far as an earlier one gets its mark."""

    def __init__(self, leeway: float) -> None:
        self._leeway, self._terms = leeway, [0.0]
        self._marks: dict[str, str] = {}

    def mark(self, time: str, term: float) -> str:
        if time not in self._marks:
            at = bisect(self._terms, term)
            nearest = min(self._terms[max(0, at - 1) : at + 1], key=lambda one: abs(one - term))
            if abs(nearest - term) > self._leeway:
                insort(self._terms, nearest := term)
            self._marks[time] = f"?{nearest:+.0f}"
        return self._marks[time]


class Volatile:
    """Of one of the two runs that are compared."""

    def __init__(self, steps: Sequence[Step], other: Volatile | None = None) -> None:
        self._steps, self._other = steps, other or self
        moments = [(step.end.ended if step.end else step.started) / 1e9 for step in steps] or [0]
        first, last = min([step.started / 1e9 for step in steps] or [0]), max(moments)
        self._middle, self._reach = (first + last) / 2, (last - first) / 2
        self._epoch_clues = {str(at)[:4] for at in (first - 2 * _DAY, last + 2 * _DAY)}
        # The clock may have been read at any moment of either run.
        self._terms = _Terms(_LEEWAY + self._reach + self._other._reach)
        self._other._other, self._other._terms = self, self._terms

    @classmethod
    def pair(cls, a_steps: Sequence[Step], b_steps: Sequence[Step]) -> tuple[Volatile, Volatile]:
        a = cls(a_steps)
        return a, cls(b_steps, a)

    def steady(self, text: str) -> str:
        """With a mark in place of all that was made for this run. Marks are equal for what is alike."""
        has_a_clue = _may_be_volatile(text) or any(clue in text for clue in self._epoch_clues)
        return _VOLATILE.sub(self._mark, text) if has_a_clue else text

    def without_call_ids(self, data: Any) -> Any:
        """Frameworks keep the ids of replies and tool calls in their state, or spell them in messages."""
        if type(data) is str:
            return _AN_ID.sub(lambda found: found[1] if found[2] in self._call_ids else found[0], data)
        if type(data) is list:
            return list(map(self.without_call_ids, data))
        if type(data) is not dict:
            return data
        id_keys = [key for key in _ID_KEYS if type(data.get(key)) is str and data[key] in self._call_ids]
        id_keys += [key for key in _OF_A_REPLY if key in data and "id" in id_keys]
        keys = (f"call {at}" if key in self._call_ids else key for at, key in enumerate(data))
        return dict(zip(keys, map(self.without_call_ids, data.values()), strict=True)) | dict.fromkeys(
            id_keys, ""
        )

    @cached_property
    def _call_ids(self) -> set[str | None]:
        answers = [step.answer for step in self._steps if step.answer]
        bodies = (mapping(parsed(bytes(one.body))) for one in answers if "responses" in one.format)
        items = (item for body in bodies for item in objects(body.get("output")))
        calls = (call for one in answers for call in one.tool_calls)
        return {*(one.id for one in answers), *(string(one.get("id")) for one in (*calls, *items))} - {""}

    def _mark(self, found: re.Match[str]) -> str:
        text = found[0]
        if found["epoch"]:
            term = int(text[:10]) - self._middle
            # Further off, it is as likely to be an id.
            return text if abs(term) > self._reach + _DAY + _WIDEST_ZONE else self._terms.mark(text, term)
        if found["uuid"]:
            return text if self._is_in_both(text) else self._roles.get(text.casefold(), "?")
        with suppress(ValueError):
            if found["time"]:
                at = _seconds(text)
                is_far = all(abs(at - run._middle) > run._reach + _WIDEST_ZONE for run in (self, self._other))
                return (
                    text if is_far and self._is_in_both(text) else self._terms.mark(text, at - self._middle)
                )
        return "?"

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
                for uuid in uuids_in(text):
                    is_a_subject = uuid == text.casefold() and not _OF_ONE_CALL.search(name)
                    role = _role_of_argument(step, uuid, passed[step.name, uuid]) if is_a_subject else "?"
                    roles.setdefault(uuid, role)
            for uuid in uuids_in(str(step.result.data)) if step.result else ():
                roles.setdefault(uuid, uuid if _is_a_hash_of_its_input(uuid, step) else _role(step))
        return roles


def masked(text: str) -> str:
    """With `?` for all that may be volatile in some run."""
    return _VOLATILE.sub("?", text)


def may_vary(field: str, a: object, b: object) -> bool:
    """Whether a difference could be an id, a time or a duration of a form that is not known for volatile."""
    if ".headers.v." in field:  # The insides of an HTTP reply.
        return True
    if type(a) is str and type(b) is str:
        return _MAY_VARY.sub("?", masked(a)) == _MAY_VARY.sub("?", masked(b))
    is_a_time = type(a) is type(b) and type(a) in (int, float) and masked(f"{a} {b}") == "? ?"
    return (
        is_a_time or masked(field) != field or (type(a) is float and _OF_A_DURATION.search(field) is not None)
    )


def _role_of_argument(call: Step, uuid: str, calls_with_it: int) -> str:
    """Calls that share an id may run in any order, so none of them stands for it."""
    if _MAKES.search(call.name) and calls_with_it == 1:
        return _role(call)
    return uuid if _ON_WHAT_EXISTS.search(call.name) else "?"


def _is_a_hash_of_its_input(uuid: str, call: Step) -> bool:
    """A UUID of version 3 or 5 is the same in every run, unless it is made from something that is not."""
    given = str([value.data for value in call.args.values()])
    return _OF_A_NAME.match(uuid) is not None and masked(given) == given


def _role(call: Step) -> str:
    given = sorted((name, masked(str(value.data))) for name, value in call.args.items())
    return f"?{hash((call.name, *given))}"


def uuids_in(text: str) -> list[str]:
    return re.findall(_UUID, text.casefold()) if _may_be_volatile(text) else []


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()


def _may_be_volatile(text: str) -> bool:
    return (
        " at 0x" in text or "tmp" in text or "/pytest-" in text or any(clue.search(text) for clue in _CLUES)
    )
