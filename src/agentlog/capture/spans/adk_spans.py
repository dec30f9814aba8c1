"""Google's Agent Development Kit has attributes of its own for content. Here they become gen_ai's. Pure."""

from __future__ import annotations

from typing import Any

from agentlog import attributes as names
from agentlog.capture.spans.span_kinds import Attributes

PREFIX = "gcp.vertex.agent."

_CONTENT = ("llm_request", "llm_response", "tool_call_args", "tool_response")
# What it writes where it has no value, or may not capture one.
_ABSENT = (None, "{}", "N/A", "<not specified>", "<not serializable>")
_MERGED = "(merged tools)"


def in_gen_ai_terms(attributes: Attributes) -> Attributes:
    if not any(PREFIX + key in attributes for key in _CONTENT):
        return attributes
    given = {key: attributes[PREFIX + key] for key in _CONTENT if attributes.get(PREFIX + key) not in _ABSENT}
    rest = {key: value for key, value in attributes.items() if key.removeprefix(PREFIX) not in _CONTENT}
    if attributes.get(names.TOOL_NAME) == _MERGED:
        # It only sums up parallel calls, which have their own spans.
        return {key: value for key, value in rest.items() if key not in (*names.KINDS, *names.TOOL_NAMES)}
    found = {names.TOOL_ARGUMENTS: given.get("tool_call_args"), names.TOOL_RESULT: given.get("tool_response")}
    if "llm_request" in given or "llm_response" in given:
        found |= _model_call(given.get("llm_request"), given.get("llm_response"))
    return {key: value for key, value in found.items() if value} | rest


def _model_call(request: object, response: object) -> dict[str, Any]:
    """Both are in Gemini's format, whichever model was called."""
    import msgspec

    from agentlog.capture.spans.span_messages import data
    from agentlog.wire.formats import read_request
    from agentlog.wire.gemini import GEMINI
    from agentlog.wire.loose import mapping

    body, answer = mapping(data(request)), mapping(data(response))
    config = mapping(body.get("config"))
    prompt = read_request(GEMINI.name, {**config, "generation_config": config, **body})
    replies = [GEMINI.read_message(mapping(answer["content"]))] if answer.get("content") else []
    found = {
        names.SYSTEM_INSTRUCTIONS: prompt.instructions,
        names.INPUT_MESSAGES: prompt.messages,
        names.OUTPUT_MESSAGES: replies,
        names.TOOL_DEFINITIONS: [{"type": "function", **msgspec.to_builtins(each)} for each in prompt.tools],
    } | {names.REQUEST_PREFIX + name: value for name, value in prompt.settings.items()}
    return dict(msgspec.to_builtins(found))
