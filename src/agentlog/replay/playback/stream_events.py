"""The chunks of a recorded stream."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.replay.script import ModelEntry
from agentlog.wire import stream_frames, streams
from agentlog.wire.api import Cut
from agentlog.wire.formats import format_named
from agentlog.wire.loose import mapping, parsed


def chunks_of(entry: ModelEntry, url: str, request: bytes) -> list[bytes] | None:
    """One for each event. None if the events were not stored, and cannot be made from the reply."""
    is_whole = entry.status == "ok" and not entry.is_left
    if entry.events is not None:
        return stream_frames.framed(entry.events.framing, streams.unpacked(entry.events), is_whole=is_whole)
    # Older recordings have no events, nor has a stream whose events could not be redacted.
    if not mapping(entry.reply):
        return []
    form = format_named(entry.format)
    if form.write_stream is None:
        return None
    events = list(form.write_stream(dict(entry.reply), _cutter(entry.deltas), is_whole, entry.has_raised))
    labelled = stream_frames.framing_of(entry.headers.get("content-type", ""))
    framing, events = form.as_stream(url, mapping(parsed(request)), events) or (labelled, events)
    return stream_frames.framed(framing, events, is_whole=is_whole)


def _cutter(lengths: list[int]) -> Cut:
    remaining = iter(lengths)

    def cut(text: str) -> Iterator[str]:
        start = 0
        while start < len(text):
            length = max(1, next(remaining, len(text)))
            yield text[start : start + length]
            start += length

    return cut
