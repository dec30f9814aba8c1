"""Reads JSON whose shape is not to be trusted: a value of the wrong type counts as absent."""

from __future__ import annotations

import json
from typing import Any

import msgspec

Object = dict[str, Any]

NOT_JSON = (ValueError, msgspec.DecodeError, RecursionError)

_decode = msgspec.json.decode


class _Unparsed(json.JSONDecoder):
    def decode(self, s: str, *_: object, **__: object) -> str:
        return s


def json_source(saved: bytes) -> str:
    """A file's text as `json.loads` reads it, for a reader that needs positions or several documents."""
    text: str = json.loads(saved, cls=_Unparsed)
    return text


def strict(raw: bytes | str) -> bytes:
    """Rewrites what the SDKs' own parser admits and JSON does not: NaN and lone surrogates."""
    text = json.dumps(json.loads(raw, parse_constant=str), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace")


def parsed(raw: bytes | str) -> Any:
    """The data, or else the text itself."""
    try:
        return _decode(raw)
    except NOT_JSON:
        try:
            return _decode(strict(raw))
        except NOT_JSON:
            return raw if isinstance(raw, str) else raw.decode(errors="replace")


def mapping(value: object) -> Object:
    return value if type(value) is dict else {}


def objects(value: object) -> list[Object]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def string(value: object) -> str:
    return value if type(value) is str else ""


def count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**63 else None


def whole_number(value: Any) -> int | None:
    """Counts also come as floats, as NumPy's integers, and as text from OTLP's JSON or a header."""
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        return None


def as_text(data: object) -> str:
    return data if type(data) is str else msgspec.json.encode(data).decode()


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = mapping(value).get(key)
    return value


def filled(data: Object) -> Object:
    return {key: value for key, value in data.items() if value}
