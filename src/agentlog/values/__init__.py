"""Descriptors, snapshots and redaction. Nothing here knows of spans."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

Descriptor = dict[str, Any]


class Value(msgspec.Struct, omit_defaults=True):
    d: Descriptor
    data: Any = None
    kept: Literal["exact", "redacted", "opaque"] = "exact"


def is_secret_name(name: str) -> bool:
    return bool(re.search(r"(?i)(password|secret|api.?key|authorization)\W*$", name))


def redact_text(text: str) -> str:
    return re.sub(r"\bsk-[\w-]{20,}", "<redacted:api-key>", text.encode(errors="backslashreplace").decode())


content = redact_text


def redact_data(data: Any, name: str | None = None) -> Any:
    if name and data and is_secret_name(name):
        return "<redacted:name>"
    if type(data) is dict:
        return {str(key): redact_data(item, str(key)) for key, item in data.items()}
    if type(data) in (list, tuple):
        return [redact_data(item) for item in data]
    return redact_text(data) if type(data) is str else data


def redact_json(raw: bytes) -> bytes:
    return re.sub(rb"\bsk-[\w-]{20,}", b"<redacted:api-key>", raw)


def redact_command(argv: Sequence[str]) -> list[str]:
    return [redact_text(word) for word in argv]


def capture(value: object, name: str | None = None, *, max_bytes: int = 1_000_000) -> Value:
    d: Descriptor = {"t": type(value).__name__}
    try:
        data = msgspec.json.decode(msgspec.json.encode(redact_data(value, name)))
    except Exception:
        return Value(d, None, "opaque")
    return Value({**d, "v": data} if len(str(data)) < 200 else d, data)


def describe(value: object, name: str | None = None) -> Descriptor:
    return capture(value, name).d


def shrink(descriptor: Descriptor, level: int) -> Descriptor:
    return descriptor if level < 3 else {"t": descriptor["t"]}


def plain(data: Any) -> Any:
    return data


restore = plain


def register_describer(cls: type, function: Any) -> None:
    raise NotImplementedError
