"""Tools that the provider ran itself while it wrote a reply, such as a web search or a remote MCP tool."""

from __future__ import annotations

from typing import Any

from agentlog.wire.content_blocks import tool_call, tool_result, wording
from agentlog.wire.conversation import ProviderCall
from agentlog.wire.loose import Object, mapping, objects, string

# Items of a Responses reply that hold both a call and its outcome: the keys of the arguments and the result.
_ITEMS = {
    "mcp_call": ("arguments", "output"),
    "web_search_call": ("action", "results"),
    "file_search_call": ("queries", "results"),
    "code_interpreter_call": ("code", "outputs"),
    "image_generation_call": ("revised_prompt", ""),
}


def in_messages(blocks: list[Object]) -> list[ProviderCall]:
    """Anthropic gives a block for the call and one for its result. A paused turn leaves the call behind."""
    uses = {string(each.get("id")): each for each in blocks if string(each.get("type")).endswith("_tool_use")}
    found = []
    for block in blocks:
        if (kind := string(block.get("type"))).endswith("_tool_result"):
            call_id, content = string(block.get("tool_use_id")), block.get("content")
            use = uses.get(call_id, {})
            call = tool_call(
                call_id, use.get("name") or kind.removesuffix("_tool_result"), use.get("input", {})
            )
            has_failed = block.get("is_error") is True or string(mapping(content).get("type")).endswith(
                "_error"
            )
            found.append(
                ProviderCall(call, error=_reason(content))
                if has_failed
                else ProviderCall(call, _result(content))
            )
    return found


def in_responses(items: list[Object]) -> list[ProviderCall]:
    found = []
    for item in items:
        kind, error = string(item.get("type")), item.get("error")
        has_failed = bool(error) or item.get("status") == "failed"
        if kind == "mcp_list_tools" and has_failed:
            call = tool_call(item.get("id"), kind, {"server": item.get("server_label")})
            found.append(ProviderCall(call, error=_reason(error)))
        elif kind in _ITEMS and (has_failed or item.get("status") in (None, "completed")):
            given, output = _ITEMS[kind]
            arguments = item.get(given) if given in ("arguments", "action") else {given: item.get(given)}
            call = tool_call(item.get("id"), item.get("name") or kind.removesuffix("_call"), arguments or {})
            found.append(
                ProviderCall(call, _result(item.get(output)), _reason(error) if has_failed else None)
            )
    return found


def _result(content: Any) -> Any:
    """Without the encrypted copy of each page that a search found, which only the provider can read."""
    if type(content) is list and len(objects(content)) == len(content):
        content = [{key: each[key] for key in each if not key.startswith("encrypted_")} for each in content]
    return tool_result("", content).response


def _reason(error: Any) -> str:
    details = mapping(error)
    stated = [string(details.get(key)) for key in ("error_code", "error_message", "message")]
    if any(stated):
        return ": ".join(filter(None, stated))
    content = details.get("content", error)
    return wording([tool_result("", content)]) if content else "the provider gave no reason"
