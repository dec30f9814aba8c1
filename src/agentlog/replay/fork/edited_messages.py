"""Reads the messages that a user has edited. Pure."""

from __future__ import annotations

import re
from typing import Any

import msgspec
from msgspec import Raw

from agentlog.replay.fork.fork_request import Edit, ForkError
from agentlog.wire.api import Format
from agentlog.wire.loose import json_source

MAX_BYTES = 32_000_000
HISTORY_KEYS = ("messages", "input")

_PLACE = re.compile(r" \(byte (\d+)\)$")


def read_edit(saved: bytes, name: str, form: Format) -> Edit:
    """`saved` holds an array of messages, or a request whose other keys are edits too."""
    if len(saved) > MAX_BYTES:
        raise ForkError(f"{name} is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    try:
        text = json_source(saved).encode(errors="replace")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ForkError(f"{name}, line {line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None

    def refusal(offset: int, problem: str) -> ForkError:
        return ForkError(f"{name}, line {len((text[:offset] + b'.').splitlines())}: {problem}")

    if not text.strip():
        raise refusal(0, "it is empty; agentlog show SESSION STEP --request prints a request to edit")
    try:
        data = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        problem, *place = _PLACE.split(str(error))
        offset = int(place[0]) if place else len(text.rstrip())
        there = b"".join(text[offset : offset + 20].splitlines()[:1]).decode(errors="ignore")
        raise refusal(offset, problem + (f" at: {there}" if there else "")) from None
    except RecursionError:
        raise refusal(0, "it is nested too deeply") from None

    fields: dict[str, Any] = {}
    listed, offset = text, len(text) - len(text.lstrip())
    if type(data) is dict and (
        key := next((key for key in (form.history, *HISTORY_KEYS) if key in data), None)
    ):
        listed = bytes(msgspec.json.decode(text, type=dict[str, Raw])[key])
        fields, data, offset = data, data.pop(key), text.find(listed)
        if form.takes_text and type(data) is str:
            return Edit(fields={**fields, form.history: data})
    if type(data) is not list or not data:
        raise refusal(offset, f'expected an array of messages, or a request that has one in "{form.history}"')
    for number, raw in enumerate(map(bytes, msgspec.json.decode(listed, type=list[Raw])), 1):
        offset = text.index(raw, offset)
        if problem := message_problem(data[number - 1], form):
            raise refusal(offset, f"message {number} {problem}")
        offset += len(raw)
    return Edit(messages=data, fields=fields)


def message_problem(item: object, form: Format) -> str | None:
    if type(item) is not dict:
        return 'is not an object such as {"role": "user", "content": "Hi"}'
    return form.item_problem(item)
