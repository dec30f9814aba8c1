"""Where a stream's text was cut, so that a replay can cut it in the same places."""

from __future__ import annotations

from typing import Any

from agentlog.wire.loose import Object

# By format, the way from an event to its piece of text.
_WAYS: dict[str, tuple[str | int, ...]] = {
    "openai.chat": ("choices", 0, "delta", "content"),
    "openai.completions": ("choices", 0, "text"),
    "openai.responses": ("delta",),
    "anthropic.messages": ("delta", "text"),
}


def text_lengths(format_name: str, events: list[Object]) -> list[int]:
    way = _WAYS.get(format_name, ())
    if format_name == "openai.responses":
        events = [event for event in events if event.get("type") == "response.output_text.delta"]
    lengths = []
    found: Any
    for found in events:
        try:
            for turn in way:
                found = found[turn]
        except (LookupError, TypeError):
            continue
        if found and type(found) is str:
            lengths.append(len(found))
    return lengths
