"""Text as it goes into a record or onto a span."""

from __future__ import annotations

import msgspec

from agentlog import settings
from agentlog.values import content, redact_start

MAX_MESSAGE_CHARS = 4000
MAX_CODE_CHARS = 400


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def kept_message(text: str) -> str:
    """Redacted before it is cut, since half a secret would not be recognised."""
    safe = content(text) if settings.current().shapes_only else redact_start(text, MAX_MESSAGE_CHARS)
    return cut(safe, MAX_MESSAGE_CHARS)


def json_text(data: object) -> str:
    return msgspec.json.encode(data).decode()
