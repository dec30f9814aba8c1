"""Every part of an MCP tool's result: its text, its other blocks and its structure."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog.capture.tools.calls import whole_value
from agentlog.values import capture
from agentlog.wire.loose import Object, mapping, objects, string


def value(result: Object) -> Any:
    blocks, structured = objects(result.get("content")), _structure(result)
    is_text = all(block.get("type") == "text" for block in blocks)
    content = "\n".join(string(block.get("text")) for block in blocks) if is_text else blocks
    if result.get("structuredContent") is None:
        return content
    if all(_repeats(block, structured) for block in blocks):
        return structured
    return {"content": content, "structuredContent": structured}


def complaint(result: Object) -> str:
    """The structure has no quotes, since failures that differ only in quoted text count as one."""
    structured = _structure(result)
    parts = [_wording(block) for block in objects(result.get("content"))]
    if structured is not None:
        # Redacted while its keys still name its values.
        parts.append(_flat(whole_value(capture(structured))))
    return "; ".join(filter(None, parts))


def _structure(result: Object) -> Any:
    """A server puts what is not an object under one key."""
    structured: Any = result.get("structuredContent")
    return structured["result"] if list(mapping(structured)) == ["result"] else structured


def _repeats(block: Object, structured: Any) -> bool:
    """Servers also send the structure as text, and a list as a block for each item."""
    text, whole = block.get("text"), [structured, {"result": structured}]
    known = [*whole, *structured] if type(structured) is list else whole
    try:
        return type(text) is str and (text in known or msgspec.json.decode(text) in known)
    except (msgspec.DecodeError, UnicodeError):
        return False


def _wording(block: Object) -> str:
    holder = mapping(block.get("resource")) or block
    said = [str(holder[key]) for key in ("uri", "text") if holder.get(key)]
    return ": ".join(said) if said or block.get("type") == "text" else f"[{string(block.get('type'))}]"


def _flat(data: object) -> str:
    if type(data) is dict:
        return ", ".join(f"{key}: {_flat(item)}" for key, item in data.items())
    return ", ".join(map(_flat, data)) if type(data) is list else str(data)
