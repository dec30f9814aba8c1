"""Text as it goes into a record or onto a span."""

from __future__ import annotations

import msgspec

from agentlog.values import content

MAX_MESSAGE_CHARS = 4000
MAX_CODE_CHARS = 400


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def kept_message(text: str) -> str:
    """Redacted before it is cut, since half a secret would not be recognised."""
    return cut(content(text), MAX_MESSAGE_CHARS)


def json_text(data: object) -> str:
    return msgspec.json.encode(data).decode()
