"""The messages of JavaScript's AI SDK, which has attributes of its own for them, in gen_ai's. Pure."""

from __future__ import annotations

from agentlog import attributes as names
from agentlog.capture.spans.span_messages import data
from agentlog.trace_import.spans import Attributes
from agentlog.wire.loose import Object, mapping, objects, string


def with_messages(attributes: Attributes) -> Attributes:
    """Only the span of the call itself names a model. The one around it repeats the last reply."""
    if "ai.operationId" not in attributes or names.REQUEST_MODEL not in attributes:
        return attributes
    prompt = objects(data(attributes.get("ai.prompt.messages")))
    text = string(attributes.get("ai.response.text") or attributes.get("ai.response.object"))
    calls = [{**call, "type": "tool-call"} for call in objects(data(attributes.get("ai.response.toolCalls")))]
    reply = _parts([{"type": "text", "text": text}] * bool(text) + calls)
    tools = attributes.get("ai.prompt.tools")
    tools = data(tools) if type(tools) is str else tools  # Jaeger gives an array as JSON.
    found = {
        names.INPUT_MESSAGES: [
            {"role": one.get("role"), "parts": _parts(one.get("content"))} for one in prompt
        ],
        names.OUTPUT_MESSAGES: [{"role": "assistant", "parts": reply}] * bool(reply),
        names.TOOL_DEFINITIONS: [_tool(mapping(data(each))) for each in tools] if type(tools) is list else [],
    }
    return {key: value for key, value in found.items() if value} | attributes


def _parts(content: object) -> list[Object]:
    return [{"type": "text", "content": content}] if type(content) is str else [*map(_part, objects(content))]


def _part(part: Object) -> Object:
    """Version 5 renamed `args` to `input`, and `result` to `output`."""
    named = {"id": part.get("toolCallId"), "name": part.get("toolName")}
    match part.get("type"):
        case "text" | "reasoning":
            return {"type": part["type"], "content": part.get("text")}
        case "tool-call":
            return {"type": "tool_call", **named, "arguments": data(part.get("input", part.get("args")))}
        case "tool-result":
            response = mapping(part.get("output")).get("value", part.get("result"))
            return {"type": "tool_call_response", **named, "response": response}
    return {"type": part.get("type")}


def _tool(tool: Object) -> Object:
    return {"parameters": tool.get("inputSchema")} | tool
