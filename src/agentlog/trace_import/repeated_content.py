"""Each model call repeats the conversation so far, so a run's spans can be far larger than the run. Pure."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog import attributes as names
from agentlog.capture.spans.span_kinds import kind_of
from agentlog.trace_import.spans import Span
from agentlog.wire.loose import NOT_JSON, parsed

MIN_CHARS = 1_000
REFERENCE_BYTES = 8

_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class SharedContent:
    """Makes spans share one copy of each message and each long text."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._messages: dict[bytes, Any] = {}
        self.saved = 0
        """About how many of the bytes that were read are not held."""

    def share(self, span: Span) -> None:
        for key, value in span.attributes.items():
            if type(value) is str and len(value) >= MIN_CHARS:
                is_history = key == names.INPUT_MESSAGES and kind_of(span.name, span.attributes).tag == "llm"
                span.attributes[key] = self._history(value) if is_history else self._text(value)

    def _text(self, text: str) -> str:
        if (known := self._texts.setdefault(text, text)) is not text:
            self.saved += _size_in_file(text)
        return known

    def _history(self, text: str) -> object:
        try:
            messages = [bytes(each) for each in _split_array(text)]
        except NOT_JSON:
            return text
        self.saved += _size_in_file(text) - REFERENCE_BYTES * len(messages)
        for message in messages:
            if message not in self._messages:
                self._messages[message] = parsed(message)
                self.saved -= len(message)
        return [self._messages[message] for message in messages]


def _size_in_file(text: str) -> int:
    return len(msgspec.json.encode(text))
