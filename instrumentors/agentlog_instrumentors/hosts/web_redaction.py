"""Redacts a web request, and leaves what has no secret in it exactly as it came."""

from __future__ import annotations

import json
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode

from agentlog.originals import os
from agentlog.values import Value, describe, is_secret_name, redact_data, redact_text

Headers = list[tuple[str, str]]

MAX_HEADERS = 100
MAX_HEADER_CHARS = 8_000
"""Also of the path, and of the query."""
LEAST_SECRET_CHARS = 8
HIDDEN = "<redacted:header>"
FROM_VARIABLE = re.compile(r"<redacted:env-(\w+)>")
"""A secret that was the value of this environment variable, which the app probably compares it with."""

# Broader than the names of variables that are secret, since proxies and webhooks invent their own.
_SECRET_HEADER = re.compile(r"auth|cookie|token|key|secret|passw|sign|hmac|session|jwt|credential|[cx]srf")
_SCHEME = re.compile(r"(?i)(?:basic|bearer|token) +")
_BOUNDARY = re.compile(r'(?i)boundary="?([^";]+)')
_FIELD_NAME = re.compile(r'(?i); *name="([^"]*)"')


def redacted_request(
    path: str, query: str, headers: Headers, body: bytes | None
) -> tuple[str, Headers, Value | None, str]:
    """The URL, the headers, the body unless it is binary, and the encoding that gives the body's bytes."""
    headers = [(name.lower(), value) for name, value in headers[:MAX_HEADERS]]
    secrets = [_SCHEME.sub("", value, count=1) for name, value in headers if _is_secret(name)]

    def without_secrets(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, HIDDEN) if len(secret) >= LEAST_SECRET_CHARS else text
        return text

    kept_body, encoding = None, "utf-8"
    if body is not None and b"\0" not in body and "content-encoding" not in dict(headers):
        try:
            text = body.decode()
        except UnicodeDecodeError:
            text, encoding = body.decode("latin-1"), "latin-1"
        safe = without_secrets(_body(text, dict(headers).get("content-type", "")))
        kept_body = Value(describe(safe), safe, "exact" if safe == text else "redacted")
    plain_path = unquote(path)
    path = path if (safe := redact_text(plain_path)) == plain_path else quote(safe, "/<>:")
    url = "?".join(without_secrets(each)[:MAX_HEADER_CHARS] for each in (path, _form(query)) if each)
    kept = [
        (redact_text(name), _hidden(value) if _is_secret(name) else without_secrets(redact_text(value)))
        for name, value in headers
    ]
    return url, [(name[:200], value[:MAX_HEADER_CHARS]) for name, value in kept], kept_body, encoding


def _is_secret(header: str) -> bool:
    return bool(_SECRET_HEADER.search(header)) or is_secret_name(header)


def _hidden(value: str) -> str:
    scheme = found[0] if (found := _SCHEME.match(value)) else ""
    secret = value.removeprefix(scheme)
    names = (name for name, held in os.environ.items() if secret and held == secret and name.isidentifier())
    return scheme + next((f"<redacted:env-{name}>" for name in names), HIDDEN)


def _body(text: str, content_type: str) -> str:
    if "x-www-form-urlencoded" in content_type and not text.startswith(("{", "[")):
        return _form(text)
    if "multipart/" in content_type and (boundary := _BOUNDARY.search(content_type)):
        between = f"--{boundary[1]}"
        return between.join(map(_part, text.split(between)))
    return _document(text)


def _document(text: str) -> str:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return redact_text(text)
    safe = json.dumps(redact_data(data))
    return text if safe == json.dumps(data) and redact_text(text) == text else safe


def _form(text: str) -> str:
    pairs = parse_qsl(text, keep_blank_values=True, errors="surrogateescape")
    safe = [(redact_text(name), _field(name, value)) for name, value in pairs]
    return text if safe == pairs else urlencode(safe, safe="<>:", errors="replace")


def _part(part: str) -> str:
    head, blank_line, content = part.partition("\r\n\r\n")
    if not blank_line:
        return redact_text(part)
    name = found[1] if (found := _FIELD_NAME.search(head)) else ""
    return redact_text(head) + blank_line + _field(name, content.removesuffix("\r\n")) + "\r\n"


def _field(name: str, value: str) -> str:
    """Written as in a URL, since some names, such as `key` and `sig`, are only secret there."""
    as_parameter = f"https://host/?{quote(name, errors='replace')}={quote(value[:200], errors='replace')}"
    if redact_text(as_parameter) != as_parameter and redact_text(value) == value:
        return "<redacted:parameter>"
    return str(redact_data(_document(value), name))
