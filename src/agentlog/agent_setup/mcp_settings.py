"""Adds a server to a coding agent's MCP settings, and leaves every other character as it is. Pure."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from agentlog.wire.loose import json_source

_BETWEEN = re.compile(r"[\s,:]*")
_decode_at = json.JSONDecoder().raw_decode


class UnusableSettings(ValueError):
    """The message goes on from the file's name."""


def with_server(saved: bytes, section: str, name: str, server: dict[str, Any]) -> str | None:
    """The new text, or None if the section has a server of that name."""
    try:
        text = json_source(saved)
        text = text if text.strip() else "{}\n"
        settings = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnusableSettings(f"is not plain JSON (line {error.lineno}: {error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise UnusableSettings(f"cannot be read as JSON ({error})") from None
    if not isinstance(settings, dict):
        raise UnusableSettings("does not hold a JSON object")
    if section not in settings:
        return _with_member(text, text.index("{"), section, {name: server}, depth=1)
    if not isinstance(settings[section], dict):
        raise UnusableSettings(f'has a "{section}" that is not an object')
    if name in settings[section]:
        return None
    # Of two members with one name, readers take the last.
    starts = {key: start for key, start, _ in _members(text, text.index("{"))}
    return _with_member(text, starts[section], name, server, depth=2)


def _members(text: str, brace: int) -> Iterator[tuple[str, int, int]]:
    """Each key of the object that opens there, with where its value starts and ends."""
    end = brace + 1
    while text[at := _next_token(text, end)] != "}":
        key, end = _decode_at(text, at)
        start = _next_token(text, end)
        end = _decode_at(text, start)[1]
        yield key, start, end


def _next_token(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _with_member(text: str, brace: int, key: str, value: object, *, depth: int) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    lines = f"{json.dumps(key)}: {json.dumps(value, indent=indent)}".split("\n")
    member = "".join(newline + indent * depth + line for line in lines)
    if ends := [end for _, _, end in _members(text, brace)]:
        return f"{text[: ends[-1]]},{member}{text[ends[-1] :]}"
    return text[: brace + 1] + member + newline + indent * (depth - 1) + text[text.index("}", brace) :]
