"""Redacts a journal's records by today's rules and settings, where those are not the ones that it had."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog import settings
from agentlog.journal import line_scan
from agentlog.journal.recording import Recording
from agentlog.journal.records import Calls, Fact, Record
from agentlog.values import capture, plain, redact_command, redact_data, redact_text, settled
from agentlog.values.redaction import RULES_VERSION
from agentlog.wire.loose import mapping

# The fields of records, by what they hold. All others are ids, numbers and names in code.
_BY_NAME = ("args", "locals", "values", "state")
_DOCUMENTS = ("data", "body", "fields", "value", "headers", "unread", "pins")
_TEXTS = ("message", "code", "stdout", "stderr", "diff", "text", "url", "task", "notes", "expected_output")
_DESCRIBED_CONTENT = ("v", "preview", "odd", "range")
_FACTS_WITHOUT_CONTENT = ("generator", "generators", "tool", "packages")


def is_needed(recording: Recording) -> bool:
    conditions = mapping(next(iter(recording.facts("conditions")), None))
    has_new_names = not set(settings.current().redact) <= set(conditions.get("redact", ()))
    return has_new_names or conditions.get("redaction") != RULES_VERSION


def redacted(records: list[Record]) -> list[Record]:
    """Calls may hold a secret unnamed, so they go. `replay --calls` records them again."""
    kept = [record for record in records if not isinstance(record, Calls)]
    # One record may give away a secret that appears without its name in an earlier one.
    return settled(lambda: list(map(_record, kept)))


def _record(record: Record) -> Record:
    if isinstance(record, Fact) and record.name == "conditions":
        names = dict.fromkeys((*record.value.get("redact", ()), *settings.current().redact))
        # No release has rules of version 0, so a replay lets each marker stand for what it hides.
        return msgspec.structs.replace(record, value=record.value | {"redact": list(names), "redaction": 0})
    if isinstance(record, Fact) and record.name.endswith(_FACTS_WITHOUT_CONTENT):
        return record
    data = msgspec.json.decode(msgspec.json.encode(record))
    found: Record = line_scan.decode(msgspec.json.encode(_field(data, "")))
    return found


def _field(data: Any, key: str) -> Any:
    if _is_described(data) and key not in ("data", "value"):
        return _described(data, None)
    if key in _BY_NAME and type(data) is dict:
        return {name: _described(each, name) if _is_described(each) else each for name, each in data.items()}
    if key in ("command", "args") and type(data) is list and all(type(word) is str for word in data):
        return redact_command(data)
    if key in _DOCUMENTS:
        return redact_data(data)
    if key == "answer" and redact_data(data.get("body")) != data.get("body"):
        data.pop("events", None)  # A secret may lie across them, and a replay can make them from the reply.
    if type(data) is dict:
        return {name: _field(each, name) for name, each in data.items()}
    if type(data) is list:
        return [_field(each, "") for each in data]
    return redact_text(data) if type(data) is str and key in (*_TEXTS, "args") else data


def _is_described(data: Any) -> bool:
    """A value, or a descriptor."""
    return type(data) is dict and type(mapping(data.get("d", data)).get("t")) is str


def _described(data: dict[str, Any], name: str | None) -> dict[str, Any]:
    if "d" not in data:
        return data | {key: redact_data(data[key], name) for key in _DESCRIBED_CONTENT if key in data}
    value = data | {"d": _described(data["d"], name)}
    whole = plain(data.get("data"))
    if (hidden := redact_data(whole, name)) == whole:
        return value
    # The snapshot keeps its types, unless they put the secret out of reach, as base64 does.
    snapshot = redact_data(data["data"], name)
    is_hidden = plain(snapshot) == hidden and data.get("kept") != "opaque"
    return {
        "d": capture(hidden).d | {"t": data["d"]["t"]},
        "data": snapshot if is_hidden else None,
        "kept": "redacted" if is_hidden else "opaque",
    }
