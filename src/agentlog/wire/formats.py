"""The table of formats, and what is read the same way in all of them."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Raw

from agentlog.wire import bedrock, chat, cohere, gemini, gen_ai, messages, ollama, responses
from agentlog.wire.api import Charge, Format
from agentlog.wire.content_blocks import problem
from agentlog.wire.conversation import ROLES, SYSTEM_ROLES, Message, Prompt, Reply
from agentlog.wire.loose import Object, mapping, objects, parsed, string

GEN_AI = gen_ai.GEN_AI
_SPEAKERS = (*ROLES, *ROLES.values(), *SYSTEM_ROLES, "tool", "remove")
_OF_A_MESSAGE = {
    "role", "type", "id", "name", "status", "content", "refusal", "annotations", "audio", "cache_control",
    "tool_calls", "tool_call_id", "function_call", "reasoning", "reasoning_content", "artifact", "example",
    "additional_kwargs", "response_metadata", "usage_metadata", "invalid_tool_calls",
}  # fmt: skip

# Where two have a route for one path, the first whose keys the body has counts.
FORMATS = {
    each.name: each
    for each in (
        messages.MESSAGES,
        bedrock.CONVERSE,
        *(chat.CHAT, chat.COMPLETIONS, chat.EMBEDDINGS),
        responses.RESPONSES,
        *(gemini.GEMINI, *gemini.EMBEDDINGS),
        *bedrock.INVOKE,
        *(ollama.CHAT, ollama.GENERATE, ollama.EMBEDDINGS, ollama.OLD_EMBEDDINGS),
        *(cohere.CHAT, cohere.CHAT_V1, cohere.EMBEDDINGS),
        GEN_AI,
    )
}


def format_named(name: str | None) -> Format:
    """One from a later version is read as far as it is like the conventions' own."""
    return FORMATS.get(name or "", GEN_AI)


def is_a_message(item: object) -> bool:
    """As a program or a framework keeps one. LangChain's have a `type` for a role."""
    if type(item) is not dict or item.keys().isdisjoint(("content", "tool_calls")):
        return False
    return string(item.get("role") or item.get("type")) in _SPEAKERS and item.keys() <= _OF_A_MESSAGE


def read_history(items: list[Object]) -> list[Message]:
    return [chat.read_message(item | _in_chat_terms(item)) for item in items]


def _in_chat_terms(item: Object) -> Object:
    role = string(item.get("role") or item.get("type"))
    # LangChain lists the calls that are blocks of an Anthropic message's content once more.
    in_content = [one.get("id") for one in objects(item.get("content")) if one.get("type") == "tool_use"]
    calls = [
        {"function": {"name": call.get("name"), "arguments": call.get("args")}} | call
        for call in objects(item.get("tool_calls"))
        if call.get("id") not in in_content
    ]
    return {"role": ROLES.get(role, role), "tool_calls": calls}


def read_request(format_name: str, body: bytes | Raw | Object) -> Prompt:
    """Never raises: what cannot be understood is left out."""
    form, data = format_named(format_name), _data(body)
    history = data.get(form.history, [])
    # A list of numbers is one text, given as tokens.
    is_list = type(history) is list and not (history and type(history[0]) is int)
    prompt = Prompt(
        model=string(data.get("model")) or None,
        instructions=[part for key in form.instructions for part in form.read_instructions(data.get(key))],
        messages=[
            form.read_message(item) for item in (history if is_list else [history]) if item is not None
        ],
        tools=form.read_tools(data),
        settings=form.read_settings(data),
    )
    if form.read_more:
        form.read_more(data, prompt)
    return prompt


def read_reply(
    format_name: str, body: bytes | Raw | Object, headers: Mapping[str, str] | None = None
) -> Reply:
    """Reads a plain reply, or a stream that was assembled into one. Never raises."""
    data = _data(body)
    reply = format_named(format_name).read_body(data)
    reply.id = reply.id or string(data.get("id")) or None
    reply.model = reply.model or string(data.get("model")) or None
    reply.tokens = reply.tokens or bedrock.invoke_tokens(data, headers or {})
    reply.error = problem(data.get("error")) or reply.error
    return reply


def read_charges(format_name: str, body: bytes | Raw | Object) -> list[Charge]:
    read = format_named(format_name).read_charges
    return read(_data(body)) if read else [Charge()]


def _data(body: bytes | Raw | Object) -> Object:
    return mapping(body if isinstance(body, dict) else parsed(bytes(body)))
