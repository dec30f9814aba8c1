"""Leaves each step's arguments and result as JSON until they are asked for.

They are most of a journal, and a view of a long run shows very few of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Union, get_args

import msgspec
from msgspec import Raw

from agentlog.journal.line_scan import UNDECODABLE, split
from agentlog.journal.records import AnyRecord, End, Record, Start, StepRecord
from agentlog.values import Value

DAMAGED = Value({"t": "unreadable"}, kept="opaque")
"""Stands for valid JSON that is no value."""

_NO_ARGS = Raw(b"{}")
_BATCH_BYTES = 32_000
"""Few enough that the records are linked while the processor's cache still holds them."""


class LazyStart(Start, tag="start", kw_only=True):
    args: Raw = None  # type: ignore[assignment]


class LazyEnd(End, tag="end", kw_only=True):
    args: Raw = None  # type: ignore[assignment]
    result: Raw = None  # type: ignore[assignment]


def _decode_on_use(base: type, lazy: Iterable[type], name: str, kind: object, if_damaged: object) -> None:
    """msgspec fills the slot itself, so a property of its name hides the JSON from all other code."""
    slot, decode = vars(base)[name], msgspec.json.Decoder(kind).decode

    def read(record: Record) -> object:
        if type(value := slot.__get__(record)) is Raw:
            try:
                value = decode(value)
            except UNDECODABLE:
                value = if_damaged
            slot.__set__(record, value)
        return value

    setattr(base, f"stored_{name}", slot)
    for each in lazy:
        setattr(each, name, property(read, slot.__set__))


_decode_on_use(StepRecord, (LazyStart, LazyEnd), "args", dict[str, Value] | None, {"…": DAMAGED})
_decode_on_use(End, (LazyEnd,), "result", Value | None, DAMAGED)

_KINDS = (LazyStart, LazyEnd, *(kind for kind in get_args(AnyRecord) if kind not in (Start, End)))
_decoder = msgspec.json.Decoder(Union[_KINDS])  # noqa: UP007


def batches(data: bytes) -> Iterator[list[Record] | bytes]:
    """The records, a few at a time, and each damaged line as it is."""
    start, is_ascii = 0, data.isascii()
    while start < len(data):
        end = data.find(b"\n", start + _BATCH_BYTES) + 1 or len(data)
        if records := _decoded(memoryview(data)[start:end], is_ascii):
            yield records
        else:
            yield from (_decoded(line, is_ascii) or line for line in split(data[start:end]))
        start = end


def _decoded(lines: bytes | memoryview, is_ascii: bool) -> list[Record] | None:
    try:
        if not is_ascii:
            str(lines, "utf-8")  # msgspec does not check the bytes that it leaves as JSON.
        return _decoder.decode_lines(lines)
    except UNDECODABLE:
        return None


def stored_args(steps: Iterable[Any]) -> list[Raw | None]:
    """As JSON, even if they have been decoded, so that they can be compared. None for a step with none."""
    found = []
    for step in steps:
        args = (end := step.end) and end.stored_args
        if not args or args == _NO_ARGS:
            args = step.first.stored_args
        if type(args) is dict:
            args = Raw(msgspec.json.encode(args))
        found.append(None if args == _NO_ARGS else args)
    return found


def stored_results(steps: Iterable[Any]) -> list[Any]:
    """Decoded or not. Either form can be encoded, and None is absent."""
    return [(end := step.end) and end.stored_result for step in steps]
