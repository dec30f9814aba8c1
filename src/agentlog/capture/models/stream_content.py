"""What may be kept of a stream's own events. A secret may lie across several of them."""

from __future__ import annotations

import re
from typing import Any

import msgspec
from msgspec import Raw

from agentlog.capture.models import model_content
from agentlog.journal.records import NOTHING
from agentlog.values import is_plainly_clean, redact_data, redact_events, redact_text
from agentlog.wire import stream_frames, streams
from agentlog.wire.api import Format
from agentlog.wire.loose import as_text, parsed
from agentlog.wire.streams import Packed, Stream

_MARKER = re.compile(rb"<redacted:[\w-]+>")


def is_clean(stream: Stream) -> bool:
    """Whether the events hold no secret. One that shows only in the assembled reply is not looked for."""
    texts = (streams.pieces_text(stream.packed), "".join(stream.unread), "\n".join(stream.other_lines))
    held = [*stream.events, *({"": text} for text in texts if text)]
    return is_plainly_clean(held) or redact_data(held) == held


def stored(form: Format, packed: Packed, reply: Any, *, is_clean: bool) -> Raw:
    """`reply` is the assembled and redacted one. Events that would say more than it does are not kept."""
    if is_clean:
        return Raw(msgspec.json.encode(packed))
    text = "".join(_redacted(streams.unpacked(packed)))
    safe = streams.read(form, packed.framing, text.encode(errors="replace"))
    assert form.assemble is not None
    again = form.assemble(safe.events)[0] if safe.events else None
    return Raw(msgspec.json.encode(safe.packed)) if _outline(again) == _outline(reply) else NOTHING


def _redacted(events: list[str]) -> list[str]:
    data = [parsed(stream_frames.data_of(each)) for each in events]
    safe = redact_events(data, list(map(redact_data, data)))
    if safe != data:
        model_content.drop_token_lists(safe)
    found = []
    for event, new in zip(events, safe, strict=True):
        if new != parsed(stream_frames.data_of(event)):
            text = as_text(new).replace("\n", "\ndata: ")
            event = stream_frames.event(text, stream_frames.name_of(event))
        lines = event.split("\n")
        found.append("\n".join(line if line.startswith("data:") else redact_text(line) for line in lines))
    return found


def _outline(reply: Any) -> bytes:
    """The same secret may be found by two rules."""
    without_numbers = msgspec.json.decode(msgspec.json.encode(reply))
    model_content.drop_token_lists(without_numbers, remove=True)
    return _MARKER.sub(b"", msgspec.json.encode(without_numbers, order="sorted"))
