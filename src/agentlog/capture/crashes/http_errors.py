"""The server's reason, which `raise_for_status` of requests and httpx leaves out of its message."""

from __future__ import annotations

import re

from agentlog.short_text import parsed
from agentlog.values import is_secret_name
from agentlog.values.kinds import fields

RESPONSE_BODY = "error.response.body"
MAX_BYTES = 8_000


def response_body(error: BaseException) -> object:
    """If it has been read. A page, or a complaint about a secret, may repeat one in any form."""
    if vars(error).get("body") is not None:
        return None  # A model's SDK has it in its message.
    body = fields(vars(error).get("response")).get("_content")
    text = body.decode(errors="replace").strip() if type(body) is bytes and len(body) <= MAX_BYTES else ""
    may_hold_a_secret = re.search(r"<\w+[\s/>]", text) or any(map(is_secret_name, re.findall(r"\w+", text)))
    return None if may_hold_a_secret else parsed(text)
