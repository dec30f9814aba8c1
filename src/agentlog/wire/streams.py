"""A stream's own events, packed: what a run of like events has in common is kept once.

One search of the text finds the values that differ. A run is then also decoded as a single event, with its
pieces of text joined, so reading a stream costs little more for a thousand events than for ten.
"""

from __future__ import annotations

import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from agentlog.wire import stream_frames
from agentlog.wire.api import Format
from agentlog.wire.loose import NOT_JSON, Object, mapping, parsed
from agentlog.wire.stream_frames import DONE, Framing

SLICE_BYTES = 256_000
"""A long stream is taken apart this much at a time, to bound the memory for that."""

_HOLE, _END, _OPENING = "\0", "\1", "\2"
_SHORT_CHARS = 2000
_DATA_LINE = re.compile(r"(?m)^data:.*\n?")
# An event with one of these adds more to the reply than its pieces of text.
_ADDS_MORE = re.compile('"(?:name|logprob)"').search
_decode_texts = msgspec.json.Decoder(list[str]).decode


class Pieces(Struct):
    """Joined, so that they can be read and searched. The last piece takes any text that the lengths leave."""

    text: str
    lengths: list[int]


class Run(Struct, array_like=True):
    shape: int
    count: int
    holes: list[Pieces | list[str]]
    """For each hole, its value in each event. A list is as sent, and has one item if all are equal."""


class Packed(Struct, omit_defaults=True):
    framing: Framing
    shapes: list[list[str]] = []
    """An event's text, as the stretches between its holes."""
    runs: list[Run] = []
    is_ascii: bool = False
    """The server escapes all other characters."""


class Stream(Struct):
    packed: Packed
    events: list[Object] = []
    """With each run of text as one."""
    unread: list[str] = []
    """The data of whole events that held no JSON object."""
    other_lines: set[str] = set()
    """Names, ids and comments."""
    is_done: bool = False
    """The stream said that nothing follows."""


def read(form: Format, framing: Framing, body: bytes) -> Stream:
    """`body` is from `stream_frames.as_events`."""
    stream = Stream(Packed(framing, is_ascii=body.isascii()))
    split_at_values, piece_endings = _patterns(form)
    numbers: dict[str, int] = {}
    for text in _slices(body):
        # Most of the text is the same opening of each event, which the search then need not read.
        opening = _usual_opening(text, split_at_values)
        parts = split_at_values(text.replace(f"\n\n{opening}", f"\n\n{_OPENING}") if opening else text)
        values = parts[2::3]
        parts[2::3] = [_HOLE] * len(values)
        outlines = "".join(parts).replace("\n\n", "\n\n" + _END).split(_END)
        start = 0
        for outline, alike in itertools.groupby(filter(None, outlines)):
            outline = outline.replace(_OPENING, opening)
            shape, count = outline.split(_HOLE), len(list(alike))
            width = len(shape) - 1
            end = start + width * count
            columns = [values[start + hole : end : width] for hole in range(width)]
            holes = [_hole(column, before.endswith(piece_endings)) for before, column in zip(shape, columns)]  # noqa: B905
            if outline not in numbers:
                numbers[outline] = len(numbers)
                stream.packed.shapes.append(shape)
                stream.other_lines.add(_DATA_LINE.sub("", outline).strip())
            stream.packed.runs.append(Run(numbers[outline], count, holes))
            start = end
            if count > 1 and Pieces in map(type, holes) and not _ADDS_MORE(outline):
                columns = [
                    ["".join(column)] if type(hole) is Pieces else column[-1:]
                    for hole, column in zip(holes, columns, strict=True)
                ]
                count = 1
            for each in _filled(shape, columns, count):
                _add(stream, each)
            if stream.is_done:
                return stream
    return stream


def unpacked(packed: Packed) -> list[str]:
    """Each event as the server wrote it, but for its choice of escapes within a piece of text."""
    encode = json.JSONEncoder(ensure_ascii=packed.is_ascii).encode
    events: list[str] = []
    for run in packed.runs:
        columns = [
            [encode(piece)[1:-1] for piece in _cut(hole)]
            if isinstance(hole, Pieces)
            else hole * (run.count // len(hole))
            for hole in run.holes
        ]
        events += _filled(packed.shapes[run.shape], columns, run.count)
    return events


def pieces_text(packed: Packed) -> str:
    """All the pieces in order, unless one of the stream's `events` has that already."""
    runs = [(run, hole) for run in packed.runs for hole in run.holes if type(hole) is Pieces and hole.text]
    if len(runs) == 1 and not _ADDS_MORE("".join(packed.shapes[runs[0][0].shape])):
        return ""
    return "".join(hole.text for _, hole in runs)


@functools.cache
def _patterns(form: Format) -> tuple[Any, tuple[str, ...]]:
    pieces, counters = ("|".join(keys) or "(?!)" for keys in (form.piece_keys, form.counter_keys))
    before = rf'"(?:(?:{pieces})": ?"|(?:{counters})": ?"?)'
    value = r'(?<=")(?:[^"\\\n]++|\\.)*+(?=")|(?<!")\d++'
    endings = tuple(f'"{key}":{space}"' for key in form.piece_keys for space in ("", " "))
    return re.compile(f"({before})({value})").split, endings


def _slices(body: bytes) -> Iterator[str]:
    """Of whole events. A torn one may hold half of a secret, which redaction could not recognise."""
    start, whole = 0, len(body)
    if not body.endswith(b"\n\n"):
        last = body.rfind(b"\n\n") + 2 if b"\n\n" in body else 0
        data = stream_frames.data_of(body[last:].decode(errors="replace"))
        whole = whole if data == DONE or type(parsed(data)) is dict else last
    while start < whole:
        found = body.find(b"\n\n", start + SLICE_BYTES, whole)
        end = whole if found < 0 else found + 2
        text = body[start:end].decode(errors="replace")
        yield text.replace(_HOLE, "\ufffd").replace(_END, "\ufffd").replace(_OPENING, "\ufffd")
        start = end


def _usual_opening(text: str, split_at_values: Any) -> str:
    """What an event in the middle has before its first value."""
    if len(text) < _SHORT_CHARS:
        return ""
    start = text.rfind("\n\n", 0, len(text) // 2) + 2
    parts: list[str] = split_at_values(text[start : text.find("\n\n", start)], 1)
    return parts[0] if len(parts) > 1 else ""


def _hole(column: list[str], is_piece: bool) -> Pieces | list[str]:
    if not is_piece:
        return column[:1] if column.count(column[0]) == len(column) else column
    listed = '["' + '","'.join(column) + '"]'
    try:
        texts = _decode_texts(listed)
    except NOT_JSON:  # Such as half of a character.
        texts = [str(parsed(f'"{each}"')) for each in column]
    return Pieces("".join(texts), list(map(len, texts)))


def _cut(pieces: Pieces) -> list[str]:
    starts = list(itertools.accumulate(pieces.lengths[:-1], initial=0))
    return [pieces.text[start:end] for start, end in itertools.pairwise((*starts, None))]


def _filled(shape: list[str], columns: Sequence[list[str]], count: int) -> Iterator[str]:
    parts = [""] * (2 * len(shape) - 1)
    parts[::2] = shape
    for index in range(count):
        parts[1::2] = [column[index] for column in columns]
        yield "".join(parts)


def _add(stream: Stream, event: str) -> None:
    if not (text := stream_frames.data_of(event)):
        return
    if text == DONE:
        stream.is_done = True
        return
    data = parsed(text)
    # The event's name alone makes the SDKs raise.
    if "error" in event and stream_frames.name_of(event) == "error" and mapping(data).get("type") != "error":
        data = {"type": "error", "error": mapping(data).get("error") or data}
    if type(data) is dict:
        stream.events.append(data)
    else:
        stream.unread.append(text)
