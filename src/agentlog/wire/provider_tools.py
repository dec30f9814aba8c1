"""The outcome of a tool that the provider ran itself, such as a web search or a remote MCP tool."""

from __future__ import annotations

from typing import Any

from agentlog.wire.content_blocks import tool_result, wording
from agentlog.wire.loose import mapping, objects, string


def result(content: Any) -> Any:
    """Without the encrypted copy of each page that a search found, which only the provider can read."""
    if type(content) is list and len(objects(content)) == len(content):
        content = [{key: each[key] for key in each if not key.startswith("encrypted_")} for each in content]
    return tool_result("", content).response


def reason(error: Any) -> str:
    details = mapping(error)
    stated = [string(details.get(key)) for key in ("error_code", "error_message", "message")]
    if any(stated):
        return ": ".join(filter(None, stated))
    content = details.get("content", error)
    return wording([tool_result("", content)]) if content else "the provider gave no reason"
