"""Snapshots: a value as tagged JSON, for tracing its origin and for replay."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from agentlog import settings
from agentlog.originals import time
from agentlog.values import plain_json
from agentlog.values.descriptors import WHOLE_ITEMS, describe, describe_with, text_descriptor
from agentlog.values.digests import digest_of
from agentlog.values.kinds import Descriptor, kind_of
from agentlog.values.redaction import known
from agentlog.values.redaction.documents import is_plainly_clean, member_name
from agentlog.values.redaction.names import result_name, strength
from agentlog.values.redaction.sequences import Selected
from agentlog.values.redaction.text import redact_known, redact_text
from agentlog.values.tagged import TAG, Walk, flat_size

MAX_SNAPSHOT_BYTES = 1_000_000
MAX_STEP_BYTES = 3_000_000
MAX_STEP_SECONDS = 1.0
"""Of CPU, so that a busy machine does not cost a step its values."""
MAX_STEP_VALUES = 1000
CUT = "cut"
"""The tag of a snapshot that holds only the start of its value."""
_LEAST_CUT = 100_000
"""Under a smaller limit, a value that does not fit keeps only its descriptor."""
_LEAST_ROOM = 1000
"""What each value may take after its step's bytes are used up."""
_DIGEST_FACTOR = 4
_DIGEST_BYTES = MAX_SNAPSHOT_BYTES * _DIGEST_FACTOR
_UNTIMED_BYTES = 1000
_SMALL = 200
_FEW_MEMBERS = 12
_INT_LIMIT = 2**63


class Value(msgspec.Struct, omit_defaults=True, gc=False):
    d: Descriptor
    data: Any = None
    kept: Literal["exact", "redacted", "opaque"] = "exact"
    digest: str | None = None
    """Of the whole value, redacted, where the snapshot is opaque and the value could be read."""

    @property
    def is_cut(self) -> bool:
        return type(self.data) is dict and self.data.get(TAG) == CUT


def capture(value: Any, name: str | None = None, *, max_bytes: int = MAX_SNAPSHOT_BYTES) -> Value:
    """Describe a value and snapshot it. Never raises."""
    return Budget(max(max_bytes, MAX_STEP_BYTES)).capture(value, name, max_bytes=max_bytes)


def capture_all(
    named: Iterable[tuple[str, object]], *, max_bytes: int = MAX_SNAPSHOT_BYTES
) -> dict[str, Value]:
    """The values of one step, which share a budget and are redacted together."""
    listed = list(named)[:MAX_STEP_VALUES]

    def captured() -> dict[str, Value]:
        budget = Budget()
        return {
            redact_text(name): budget.capture(value, member_name(listed, name, None), max_bytes=max_bytes)
            for name, value in listed
        }

    return known.settled(captured)


def step_result_name(tool: str, args: dict[str, Value] | None) -> str | None:
    """What the result of a tool goes by, given its captured arguments."""
    texts = [value.data for value in (args or {}).values() if type(value.data) is str]
    return result_name(tool, *texts[:1]) or next(filter(None, map(Selected.by, texts)), None)


class Budget:
    """The bytes and the time that the values of one step may take together."""

    __slots__ = ("_deadline", "_digest_room", "_room")

    def __init__(self, room: int = MAX_STEP_BYTES) -> None:
        self._room = room
        self._digest_room = _DIGEST_BYTES
        self._deadline = 0.0

    def capture(self, value: Any, name: str | None, *, max_bytes: int = MAX_SNAPSHOT_BYTES) -> Value:
        if settings.current().shapes_only:
            return Value(describe(value), None, "opaque")
        room = max_bytes if max_bytes <= self._room else min(max_bytes, max(self._room, _LEAST_ROOM))
        try:
            if type(name) is Selected:
                if type(value) is str and (rows := name.redact_rows(value)) != value:
                    found = self.capture(rows, None, max_bytes=max_bytes)
                    return Value(found.d, found.data, "redacted") if found.kept == "exact" else found
                name = name.columns_of(value)
            if simple := self._simple(value, name, room):
                return simple
            if self._is_out_of_time():
                return Value({"t": kind_of(value).name}, None, "opaque")
            found = self._walked(value, name, room)
        except Exception:
            found = Value(describe(value, name), None, "opaque")
        if found.kept == "opaque":
            found.digest, used = digest_of(value, name, min(self._digest_room, max_bytes * _DIGEST_FACTOR))
            self._digest_room -= used
        return found

    def _is_out_of_time(self) -> bool:
        if MAX_STEP_BYTES - self._room + _DIGEST_BYTES - self._digest_room < _UNTIMED_BYTES:
            return False  # Reading the clock would cost most steps more than their values do.
        now = time.thread_time()
        self._deadline = self._deadline or now + MAX_STEP_SECONDS
        return now > self._deadline

    def _simple(self, value: Any, name: str | None, room: int) -> Value | None:
        """Most values are short texts, numbers and small records of them, which need no walk."""
        kind = kind_of(value)
        cls = kind.cls
        if kind.family == "custom" or (name and strength(name)):
            return None
        if cls is str and len(value) <= room // 4 and len(value) <= _LEAST_CUT:
            safe = redact_text(value)
            self._room -= len(safe)
            return Value(
                text_descriptor("str", len(value), safe), safe, "exact" if safe == value else "redacted"
            )
        if cls is bool or (cls is int and abs(value) < _INT_LIMIT) or (cls is float and math.isfinite(value)):
            return Value({"t": kind.name, "v": value}, value)
        if cls is dict and len(value) <= _FEW_MEMBERS and room >= _SMALL:
            size = flat_size(entries := list(value.items()))
            if size is not None and size <= _SMALL and is_plainly_clean(record := dict(entries)):
                self._room -= size
                return Value({"t": kind.name, "v": record}, record)
        return Value({"t": kind.name}) if value is None else None

    def _walked(self, value: Any, name: str | None, room: int) -> Value:
        learned = known.mark()
        walk = Walk(room, may_cut=room >= _LEAST_CUT)
        data = walk.snapshot(value, name)
        if learned is not known.mark() and _kept_a_secret(walk):
            walk = Walk(room, may_cut=walk.may_cut)
            data = walk.snapshot(value, name)
        self._room -= room - walk.room
        if walk.is_cut:
            return Value(describe(value, name), {TAG: CUT, "v": data}, "opaque")
        if walk.opaque:
            bare = type(data) is dict and data.get(TAG) == "opaque"
            return Value(describe_with(value, name, walk.redacted), None if bare else data, "opaque")
        # Small plain data is its own descriptor, unless it is a list that may have an odd one out.
        kind, small = kind_of(value), room - walk.room <= _SMALL and not walk.tagged
        if small and (kind.cls is dict or (kind.cls is list and (len(data) < 3 or _alike(data)))):
            descriptor = {"t": kind.name, "v": data}
        else:
            descriptor = describe_with(value, name, walk.redacted)
        return Value(descriptor, data, "redacted" if walk.changed else "exact")


def _kept_a_secret(walk: Walk) -> bool:
    """Whether a secret that was learned on the way stands in a text that the walk had already passed."""
    return not plain_json.are_clean(walk.batched) or any(
        redact_known(text) != text for text in walk.redacted.values()
    )


def _alike(items: list[Any]) -> bool:
    return len(items) <= WHOLE_ITEMS and set(map(type, items)) in ({int}, {float}, {str})
