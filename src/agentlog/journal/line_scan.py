"""Picks lines out of a segment's bytes without decoding the rest.

A record begins with its kind and its session, and JSON escapes every quote and line break in a text.
So a search for bytes finds records, and what a text holds cannot pass for one.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

import msgspec

from agentlog.journal import parts
from agentlog.journal.records import AnyRecord, Opened, Part, Record, Request

UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
OPENED, PART, START, REQUEST, END, FAILURE, CLOSED = (
    b'{"r":"%s",' % kind for kind in b"session part start request end failure closed".split()
)
MAX_SEARCHES = 12
"""To find more texts than this, one pass over all the lines is quicker than a search for each."""

decode = msgspec.json.Decoder(AnyRecord).decode

_SESSION = re.compile(rb'\{"r":"\w+","s":"([^"]*)"')
_PART = re.compile(rb'\n\{"r":"part","id":(\d{1,18})')
# A lookahead, since the line break that ends one such line may start the next.
_OPENED = re.compile(rb'\n(?=(\{"r":"session","s":"([^"]*)".*\n?))')


def decoded(line: bytes) -> Record | None:
    try:
        record: Record = decode(line)
    except UNDECODABLE:
        return None
    return record


def split(data: bytes) -> list[bytes]:
    return data.splitlines(keepends=True)


def session_of(line: bytes) -> bytes:
    found = _SESSION.match(line)
    return found[1] if found else b""


def text_of(key: bytes, line: bytes) -> bytes:
    """The first text after `key`, which ends with the opening quote."""
    start = line.find(key) + len(key)
    return line[start : line.find(b'"', start)]


def around(data: bytes, offset: int) -> bytes:
    return data[data.rfind(b"\n", 0, offset) + 1 : data.find(b"\n", offset) + 1 or len(data)]


def holding(data: bytes, texts: Iterable[bytes]) -> list[bytes]:
    """The lines with any of these texts, in their order."""
    found = {}
    for text in texts:
        offset = data.find(text)
        while offset >= 0:
            start = data.rfind(b"\n", 0, offset) + 1
            line = found[start] = around(data, offset)
            offset = data.find(text, start + len(line))
    return [found[start] for start in sorted(found)]


def of_sessions(data: bytes, sessions: Collection[bytes]) -> list[bytes]:
    is_few = len(sessions) <= MAX_SEARCHES
    likely = holding(data, (b'"s":"%s"' % each for each in sessions)) if is_few else split(data)
    return [line for line in likely if session_of(line) in sessions]


def openings(data: bytes) -> dict[bytes, bytes]:
    """The `session` line of each session."""
    return {session: line for line, session in _OPENED.findall(data)}


def opened_in(lines: Iterable[bytes]) -> Iterator[Opened]:
    records = (decoded(line) for line in lines if line.startswith(OPENED))
    return (record for record in records if isinstance(record, Opened))


def wanted_parts(lines: Iterable[bytes], wanted: dict[int, int]) -> dict[int, int]:
    for line in lines:
        if line.startswith(REQUEST) and isinstance(request := decoded(line), Request):
            parts.wanted_by(request, wanted)
    return wanted


def parts_in(data: bytes, wanted: dict[int, int]) -> Iterator[bytes]:
    """The wanted parts and those that they lead to, last first. What `data` lacks stays in `wanted`."""
    offsets = {int(found[1]): found.end() for found in _PART.finditer(data)} if wanted else {}
    for number in sorted(offsets, reverse=True):
        if number in wanted and isinstance(part := decoded(line := around(data, offsets[number])), Part):
            parts.take_wanted(part, wanted)
            yield line


def with_parts(data: bytes, lines: list[bytes]) -> list[bytes]:
    return [*parts_in(data, wanted_parts(lines, {})), *lines]
