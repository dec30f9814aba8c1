"""The server's reason, which `raise_for_status` of requests and httpx leaves out of its message."""

from __future__ import annotations

from agentlog.short_text import parsed
from agentlog.values.kinds import fields

RESPONSE_BODY = "error.response.body"
MAX_BYTES = 1_000_000


def response_body(error: BaseException) -> object:
    """If it has been read. A page is left out, since a debug page or a form may show any secret."""
    body = fields(vars(error).get("response")).get("_content")
    text = body.decode(errors="replace").strip() if type(body) is bytes and len(body) <= MAX_BYTES else ""
    return None if text.startswith("<") else parsed(text)
