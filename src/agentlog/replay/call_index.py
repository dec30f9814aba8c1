"""Finds the recorded calls that a new call is equal to: exactly, or else with ids and times masked."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

import msgspec

from agentlog.capture.models import model_content
from agentlog.replay import dates
from agentlog.replay.script import CallKind, ModelEntry, Script
from agentlog.values import Value, redact_text, settled
from agentlog.wire.loose import mapping, parsed

MARKER = re.compile(r"<redacted:[\w-]+>")
VARYING = re.compile(
    r"(?<![0-9a-f])[0-9a-f]{8}(-?)[0-9a-f]{4}\1[1-8][0-9a-f]{3}\1[0-9a-f]{4}\1[0-9a-f]{12}(?![0-9a-f])"
    r"|(?<!\d)\d{4}-\d\d-\d\d(?!\d)(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
    r"|(?<![\d:])\d\d:\d\d:\d\d(?:[.,]\d+)?(?![\d:])"
    r"|(?<![\w.])1[6-9]\d{8}(?:\.\d+|(?:\d{3}){,3})(?!\w)"
    r"|(?:/agentlog-\w{8})?/pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?",  # pytest's `tmp_path`
    re.IGNORECASE,
)

_OPAQUE_DATA = re.compile(
    rb'"opaque","v":"(?:[\w.]*(?:DataFrame|Series|ndarray|Tensor)|str|bytes|list|dict)"'
)
_UNORDERED_KEYWORDS = ("required", "enum")
"""Of JSON Schema. Programs often build their lists from sets."""

DRAWN_IDS = ("prompt_cache_key",)
"""Fields that frameworks fill anew for each run, which a loose match leaves out."""


class Keys(NamedTuple):
    exact: bytes
    loose: bytes
    dates: tuple[str, ...]
    """Those that the loose one masks."""


class Index:
    def __init__(self, script: Script, *, minds_dates: bool) -> None:
        """With `minds_dates`, a date may differ only as the clock would have moved it."""
        self._exact: dict[bytes, list[int]] = {}
        self._loose: dict[bytes, list[int]] = {}
        self._dates: list[tuple[str, ...]] = []
        self._recorded_on = script.recorded_on if minds_dates else None
        parts = list(map(_keys, script.parts))
        for index, entry in enumerate(script.calls):
            if isinstance(entry, ModelEntry):
                fields = {
                    key: [parts[each] for each in held] if isinstance(held, list) else [parts[held]]
                    for key, held in entry.request.items()
                }
                keys = _joined(f"{entry.format} {entry.name}", fields)
            else:
                keys = tool_keys(entry.name, entry.args, entry.kind)
            self._exact.setdefault(keys.exact, []).append(index)
            self._loose.setdefault(keys.loose, []).append(index)
            self._dates.append(keys.dates)

    def candidates(self, keys: Keys) -> Iterator[tuple[list[int], bool]]:
        """Indexes in start order, which the caller may thin out, and whether the match is loose."""
        yield self._exact.get(keys.exact, []), False
        yield self._loose.get(keys.loose, []), True

    def has_other_dates(self, index: int, keys: Keys) -> bool:
        return self._recorded_on is not None and not all(
            dates.moved_with_clock(old, new, recorded_on=self._recorded_on, today=date.today())
            for old, new in zip(self._dates[index], keys.dates, strict=False)
        )


def request_keys(format_name: str, model: str, body: bytes) -> Keys:
    fields = {
        redact_text(key): [_part_keys(key, msgspec.json.encode(item)) for item in _items(value)]
        for key, value in mapping(parsed(body)).items()
    }
    return _joined(f"{format_name} {model}", fields)


def redacted_request(body: bytes) -> dict[str, Any]:
    """As the journal would hold it."""

    def redacted(key: str, value: Any) -> Any:
        parts = [parsed(model_content.request_part(key, msgspec.json.encode(item))) for item in _items(value)]
        return parts if type(value) is list else parts[0]

    return settled(
        lambda: {redact_text(key): redacted(key, value) for key, value in mapping(parsed(body)).items()}
    )


def arguments_of(args: Mapping[str, Value], *, with_digests: bool = True) -> dict[str, Any]:
    return {name: _argument(value, with_digests) for name, value in args.items()}


def _argument(value: Value, with_digest: bool) -> Any:
    """Data that a snapshot cannot hold is known by its digest. Any other object, by its type alone."""
    is_bare = value.is_cut or (value.kept == "opaque" and value.data is None)
    data = {"$": "opaque", "v": value.d.get("t")} if is_bare else _sorted_sets(value.data)
    if with_digest and value.digest and _OPAQUE_DATA.search(msgspec.json.encode(data)):
        return {"data": data, "digest": value.digest}
    return data


def tool_keys(name: str, args: Mapping[str, Any], kind: CallKind = "wrapped") -> Keys:
    """A tool stays the same call when it is wrapped later, or given to a framework."""
    return _joined(f"{'wrapped' if kind == 'framework' else kind} {name}", {"": [_keys(args)]})


def canonical(data: object) -> str:
    """A placeholder key is redacted by another rule than the real one was, so the rule is left out."""
    return MARKER.sub("<redacted>", msgspec.json.encode(data, order="sorted").decode())


def _items(value: Any) -> list[Any]:
    return value if type(value) is list else [value]


def _sorted_sets(data: Any) -> Any:
    """Their order differs from one process to the next."""
    if type(data) is list:
        return list(map(_sorted_sets, data))
    if type(data) is not dict:
        return data
    inner = {key: _sorted_sets(item) for key, item in data.items()}
    if inner.get("$") in ("set", "frozenset"):
        inner["v"].sort(key=canonical)
    return inner


@functools.lru_cache(4096)
def _part_keys(key: str, raw: bytes) -> Keys:
    return _keys(parsed(model_content.request_part(key, raw)))


def with_sorted_schemas(data: Any) -> Any:
    if type(data) is list:
        return list(map(with_sorted_schemas, data))
    if type(data) is not dict:
        return data
    return {
        key: sorted(item, key=canonical)
        if key in _UNORDERED_KEYWORDS and type(item) is list
        else with_sorted_schemas(item)
        for key, item in data.items()
    }


def _keys(data: object) -> Keys:
    text = canonical(data)
    if any(f'"{keyword}":[' in text for keyword in _UNORDERED_KEYWORDS):
        text = canonical(with_sorted_schemas(data))
    return Keys(
        _digest(text.encode()), _digest(VARYING.sub("?", text).encode()), (*dates.DATE.findall(text),)
    )


def _joined(subject: str, fields: Mapping[str, list[Keys]]) -> Keys:
    named = sorted(fields.items())
    steady = [(name, parts) for name, parts in named if name not in DRAWN_IDS]
    exact = [(name, b"".join(part.exact for part in parts)) for name, parts in named]
    loose = [(name, b"".join(part.loose for part in parts)) for name, parts in steady]
    return Keys(
        _digest(msgspec.json.encode([subject, exact])),
        _digest(msgspec.json.encode([subject, loose])),
        tuple(each for _, parts in steady for part in parts for each in part.dates),
    )


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()
