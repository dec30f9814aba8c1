"""What a generator yields, as one value."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog import settings
from agentlog.values import Value, capture, describe, known_mark, plain, redact_events, settled
from agentlog.values.redaction.text import redact_known
from agentlog.values.snapshots import CUT, MAX_SNAPSHOT_BYTES
from agentlog.values.tagged import TAG, unredacted

PREVIEWED_ITEMS = 3
LOOKAHEAD_ITEMS = 200
LOOKAHEAD_BYTES = 200_000
"""Read past the limit and then dropped, so that the cut never leaves part of a secret."""


class Yields:
    """Snapshots each item before the program can change it, and redacts across them at the end."""

    def __init__(self, name: str | None) -> None:
        self._name = name
        self._known = known_mark()
        self._first: list[Value] = []
        self._redacted: list[Any] = []
        self._raw: list[Any] = []
        """Never stored. Once the start of a secret is redacted, its rest cannot be recognised."""
        self._marks: set[str] = set()
        self._count = self._kept = 0
        self._room = MAX_SNAPSHOT_BYTES
        self._has_cut_item = False

    def add(self, item: object) -> None:
        self._count += 1
        if self._room <= -LOOKAHEAD_BYTES or self._count > self._kept + LOOKAHEAD_ITEMS:
            return
        room = self._room if self._room > 0 else LOOKAHEAD_BYTES
        value = capture(item, self._name, max_bytes=max(room, LOOKAHEAD_BYTES))
        if len(self._first) < PREVIEWED_ITEMS:
            self._first.append(value)
        data = value.data["v"] if value.is_cut else value.data
        self._redacted.append(data)
        size = len(msgspec.json.encode(data))
        self._raw.append(data if value.kept == "exact" or value.is_cut else unredacted(item, data))
        if self._room > 0:
            self._kept += 1
            self._marks.add(value.kept)
            self._has_cut_item = value.is_cut
        self._room = -LOOKAHEAD_BYTES if value.is_cut else self._room - size - 1

    def value(self) -> Value:
        data = settled(lambda: redact_events(self._raw, self._redacted))
        if self._known is not known_mark():
            data = _without_known(data)
        descriptor: dict[str, Any] = {"t": "generator", "n": self._count}
        if self._first:
            descriptor["preview"] = self._preview(data)
        data = data[: self._kept]
        if self._kept < self._count or self._has_cut_item:
            return Value(descriptor, {TAG: CUT, "v": data}, "opaque")
        if "opaque" in self._marks:
            return Value(descriptor, data, "opaque")
        is_redacted = "redacted" in self._marks or data != self._redacted
        return Value(descriptor, data, "redacted" if is_redacted else "exact")

    def _preview(self, data: list[Any]) -> list[Any]:
        described = [
            first.d if after == before else describe(plain(after))
            for first, before, after in zip(self._first, self._redacted, data, strict=False)
        ]
        shown = [each.get("v", each) for each in described]
        if settings.current().shapes_only:
            return shown
        # An item that has no snapshot shows its text only here.
        return list(_without_known(redact_events(shown, shown)))


def _without_known(data: Any) -> Any:
    """For data that was redacted before a further secret was learned."""
    if type(data) is dict:
        return {_without_known(key): _without_known(item) for key, item in data.items()}
    if type(data) is list:
        return list(map(_without_known, data))
    return redact_known(data) if type(data) is str else data
