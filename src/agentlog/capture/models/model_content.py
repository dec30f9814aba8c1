"""What may be kept of a request or a reply: all but its secrets, or in shapes mode only its outline."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from agentlog import settings
from agentlog.journal.parts import Redactor
from agentlog.values import (
    is_plainly_clean,
    is_secret_name,
    known_checked,
    known_mark,
    redact_data,
    redact_text,
)
from agentlog.wire import outlines
from agentlog.wire.loose import mapping, objects, parsed

# Ids, counts and times, which shapes mode keeps too. Some have the word "token" in their names.
_PLAIN_HEADERS = frozenset((
    "content-type", "request-id", "x-request-id", "apim-request-id", "x-amzn-requestid", "retry-after",
    "retry-after-ms", "x-should-retry",
))  # fmt: skip
_PLAIN_HEADER_PREFIXES = ("x-ratelimit-", "anthropic-ratelimit-", "x-amzn-bedrock-")
_TOKEN_LISTS = ("logprobs", "logprobsResult")
_CREDENTIAL_HEADER = re.compile("cookie|auth|session|signature")
_FEW_PARTS, _PARTS_AT_ONCE = 4, 64
_SHORT_PART_BYTES = 4_000


def redactor() -> Redactor:
    """`request_part` for one request. A part found clean in an earlier one is not read again."""
    clean = known_checked()

    def redact(key: str, raw: bytes) -> bytes:
        if (digest := hash((key, raw))) in clean:
            return raw
        if (safe := request_part(key, raw)) is raw:
            clean.add(digest)
        return safe

    return redact


def screen(key: str, parts: list[bytes]) -> bool:
    """A journal `Screen`. Short parts take less time together, and `redactor` then passes the clean ones."""
    if len(parts) < _FEW_PARTS or settings.current().shapes_only:
        return False
    clean, known = known_checked(), known_mark()
    short = [part for part in parts if len(part) <= _SHORT_PART_BYTES]
    passed: list[bytes] = []
    for start in range(0, len(short), _PARTS_AT_ONCE):
        batch = short[start : start + _PARTS_AT_ONCE]
        # After a null, no item is read as the name of another.
        items = parsed(b"[null,%b]" % b",".join(batch))
        if type(items) is not list or not is_plainly_clean({key: items}):
            break  # More are likely to need redaction, and would be read twice.
        passed += batch
    if known is not known_mark():  # Another thread has learned a secret meanwhile.
        return False
    is_clean = len(passed) == len(parts)
    if not is_clean or settings.current().content_on_spans:  # Or the redactor is not asked about them.
        clean.update(map(hash, zip(itertools.repeat(key), passed)))
    return is_clean


def request_part(key: str, raw: bytes) -> bytes:
    """A journal `Redactor`. The same bytes come back when there is nothing to hide."""
    data = parsed(raw)
    if settings.current().shapes_only:
        return msgspec.json.encode(outlines.of_part(redact_data(data, key), key))
    if is_plainly_clean({key: data}):
        return raw
    redacted = redact_data(data, key)
    return raw if redacted == data else msgspec.json.encode(redacted)


def redacted_reply(body: Any) -> Any:
    """Takes `body` over. The result still holds content: store it through `stored_reply`."""
    if "data" not in mapping(body) and is_plainly_clean(body):
        return body
    # Vectors hold no text, and going through their numbers would cost more than the call.
    rows = objects(mapping(body).get("data"))
    vectors = [row.pop("embedding", None) for row in rows]
    redacted = redact_data(body)
    if redacted != body:
        drop_token_lists(redacted)
    for row, vector in zip(objects(mapping(redacted).get("data")), vectors, strict=False):
        if vector is not None:
            row["embedding"] = vector
    return redacted


def stored_reply(redacted: Any) -> bytes:
    return msgspec.json.encode(outlines.outline(redacted) if settings.current().shapes_only else redacted)


def kept_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Of a reply's, which go by lower-case name: all but the secret ones."""
    shapes_only, clean = settings.current().shapes_only, known_checked()
    kept = {name: value for name, value in headers.items() if _is_kept(name, shapes_only)}
    for pair in kept.items() - clean:
        if (safe := redact_text(pair[1])) == pair[1]:
            clean.add(pair)
        kept[pair[0]] = safe
    return kept


@functools.lru_cache(512)
def _is_kept(header: str, shapes_only: bool) -> bool:
    if header in _PLAIN_HEADERS or header.startswith(_PLAIN_HEADER_PREFIXES):
        return True
    return not (shapes_only or is_secret_name(header) or _CREDENTIAL_HEADER.search(header))


def drop_token_lists(data: Any, *, remove: bool = False) -> None:
    """Log probabilities spell the text out again, in pieces too small to be known for a secret."""
    for key in _TOKEN_LISTS if type(data) is dict else ():
        if remove:
            data.pop(key, None)
        elif data.get(key):
            data[key] = None
    for item in data.values() if type(data) is dict else data if type(data) is list else ():
        drop_token_lists(item, remove=remove)
