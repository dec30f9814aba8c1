"""The table of formats, and what is read the same way in all of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec import Raw

from agentlog.wire import chat, gen_ai, messages, responses
from agentlog.wire.content_blocks import read_content
from agentlog.wire.conversation import Message, Problem, Prompt, Reply, Tool
from agentlog.wire.loose import Object, mapping, objects, parsed, string


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    operation: str
    """As the gen_ai conventions name it."""
    history: str
    """The request's key for its messages."""
    read_item: Callable[[Object], Message]
    read_body: Callable[[Object], Reply]
    assemble: Callable[[list[Object]], tuple[Object, bool]] = chat.assemble
    """From a stream's events, of which there is at least one: the plain reply, and whether it is whole."""

    def read_message(self, item: object) -> Message:
        if type(item) is dict:
            return self.read_item(item)
        return Message("user", read_content(item if type(item) is str else [item]))


CHAT = Format("openai.chat", "chat", "messages", chat.read_message, chat.read_reply)
COMPLETIONS = Format("openai.completions", "text_completion", "prompt", chat.read_message, chat.read_reply)
EMBEDDINGS = Format("openai.embeddings", "embeddings", "input", chat.read_message, chat.read_embeddings)
RESPONSES = Format(
    "openai.responses", "chat", "input", responses.read_message, responses.read_reply, responses.assemble
)
MESSAGES = Format(
    "anthropic.messages", "chat", "messages", messages.read_message, messages.read_reply, messages.assemble
)
GEN_AI = Format("gen_ai", "chat", "messages", gen_ai.read_message, gen_ai.read_reply)

FORMATS = {each.name: each for each in (CHAT, COMPLETIONS, EMBEDDINGS, RESPONSES, MESSAGES, GEN_AI)}

# By the end of the path that is posted to. The first match counts.
ROUTES = {
    "/chat/completions": CHAT,
    "/v1/messages": MESSAGES,
    "/responses": RESPONSES,
    "/responses/compact": RESPONSES,
    "/embeddings": EMBEDDINGS,
    "/completions": COMPLETIONS,
}

# A request's key, and the setting's gen_ai name.
SETTINGS = {
    **{
        key: key for key in ("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty")
    },
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("stop", "stop_sequences"), "stop_sequences"),
    "n": "choice.count",
    "encoding_format": "encoding_formats",
    "reasoning_effort": "reasoning.level",
}
INSTRUCTIONS = ("system", "instructions", "system_instructions")

# Keys that hold a setting further in: the way to it, and its name.
NESTED_SETTINGS = (
    ("response_format", ("type",), "output_type"),
    ("text", ("format", "type"), "output_type"),
    ("output_config", ("format", "type"), "output_type"),
    ("output_format", ("type",), "output_type"),
    ("reasoning", ("effort",), "reasoning.level"),
    ("output_config", ("effort",), "reasoning.level"),
)
SETTING_KEYS = frozenset((*SETTINGS, *(key for key, _, _ in NESTED_SETTINGS)))


def format_of_route(url: str) -> Format | None:
    path = "/" + url.partition("?")[0].strip("/")
    return next((found for ending, found in ROUTES.items() if path.endswith(ending)), None)


def read_request(format_name: str, body: bytes | Raw | Object) -> Prompt:
    """Never raises: what cannot be understood, a format from a later version included, is left out."""
    form = FORMATS.get(format_name, GEN_AI)
    data = mapping(body if isinstance(body, dict) else parsed(bytes(body)))
    history = data.get(form.history, [])
    # A list of numbers is one text, given as tokens.
    is_list = type(history) is list and not (history and type(history[0]) is int)
    thread = mapping(data.get("thread")).get("previous_message_id")
    held = data.get("previous_response_id") or data.get("conversation") or thread
    return Prompt(
        model=string(data.get("model")) or None,
        instructions=[part for key in INSTRUCTIONS for part in read_content(data.get(key))],
        messages=[
            form.read_message(item) for item in (history if is_list else [history]) if item is not None
        ],
        tools=[_read_tool(item) for item in objects(data.get("tools")) + objects(data.get("functions"))],
        settings=read_settings(data),
        continues=string(mapping(held).get("id") or held) or None,
        inherits_setup=bool(thread),
    )


def read_reply(format_name: str, body: bytes | Raw | Object) -> Reply:
    """Reads a plain reply, or a stream that was assembled into one. Never raises."""
    data = mapping(body if isinstance(body, dict) else parsed(bytes(body)))
    reply = FORMATS.get(format_name, GEN_AI).read_body(data)
    reply.id, reply.model = string(data.get("id")) or None, string(data.get("model")) or None
    if error := data.get("error"):
        details = mapping(error)
        kind = string(details.get("type")) or string(details.get("code")) or "error"
        reply.error = Problem(kind, string(details.get("message")) or string(error))
    return reply


def read_settings(body: Object) -> dict[str, Any]:
    found = {SETTINGS[key]: value for key, value in body.items() if key in SETTINGS and value is not None}
    for key, way, name in NESTED_SETTINGS:
        if value := body.get(key):
            for turn in way:
                value = mapping(value).get(turn)
            if word := string(value):
                found[name] = "json" if word.startswith("json") else word
    return found


def _read_tool(item: Object) -> Tool:
    tool = mapping(item.get("function") or item.get("custom")) or item
    name = string(tool.get("name")) or string(item.get("type"))
    return Tool(name, string(tool.get("description")), tool.get("parameters", tool.get("input_schema")))
