"""A model span's request and reply, put into the gen_ai wire format. Pure; the caller redacts them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from agentlog import attributes as names
from agentlog.capture.spans.span_kinds import Attributes, Events, first, first_text
from agentlog.wire import chat
from agentlog.wire.gen_ai import GEN_AI, text_message
from agentlog.wire.loose import Object, mapping, objects, parsed, string, whole_number

MAX_KEY_PARTS = 12
_SETTINGS = [key for key in GEN_AI.settings if "." not in key]
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def request(attributes: Attributes, events: Events) -> Object:
    given = mapping(data(first(attributes, names.PARAMETERS)))
    body = {key: value for key, value in given.items() if key == "model" or key in _SETTINGS}
    for key in ("model", *_SETTINGS):
        if (value := attributes.get(names.REQUEST_PREFIX + key)) is not None:
            body[key] = value
    if attributes.get(names.TOOL_FORCED) or GEN_AI.forced_choice(given):
        body["tool_choice"] = given.get("tool_choice", "required")
    tools = [
        data(mapping(each.get("tool")).get("json_schema")) for each in _numbered(attributes, "llm.tools.")
    ]
    tools += [
        {"type": "function", **each, "parameters": data(each.get("parameters"))}
        for each in _numbered(attributes, "llm.request.functions.")
    ]
    found = {
        "system_instructions": data(attributes.get(names.SYSTEM_INSTRUCTIONS)),
        "messages": _input(attributes, events),
        "tools": objects(data(attributes.get(names.TOOL_DEFINITIONS))) or objects(tools),
    }
    return mapping(data(body | {key: value for key, value in found.items() if value}))


def reply(attributes: Attributes, events: Events) -> Object:
    messages = _output(attributes, events)
    reasons = data(first(attributes, names.FINISHES))
    reasons = [reasons] if type(reasons) is str else reasons if type(reasons) is list else []
    messages = messages or [{"role": "assistant", "parts": []} for _ in reasons]
    for message, reason in zip(messages, reasons, strict=False):
        message["finish_reason"] = message.get("finish_reason") or reason
    own = data(attributes.get(names.OWN_FINISH_REASONS))
    for message, reason in zip(messages, own if type(own) is list else (), strict=False):
        message["finish_reason"] = reason
    counts = {
        f"{name}_tokens": whole_number(first(attributes, keys)) for name, keys in names.TOKEN_COUNTS.items()
    }
    if counts["output_tokens"] is None and counts["input_tokens"] is not None and _is_embedding(attributes):
        counts["output_tokens"] = 0
    body = {
        "id": response_id(attributes),
        "model": first_text(attributes, names.ANSWERING_MODELS),
        "messages": messages,
        "usage": {name: count for name, count in counts.items() if count is not None},
    }
    return mapping(data({key: value for key, value in body.items() if value}))


def response_id(attributes: Attributes) -> str:
    return first_text(attributes, (names.RESPONSE_ID,)) or string(
        mapping(data(attributes.get(names.OUTPUT_VALUE))).get("id")
    )


def data(value: object) -> Any:
    """Structure comes as JSON text or as it is; text that a span limit cut stays text."""
    if type(value) is str:
        return parsed(value) if value.lstrip()[:1] in ("{", "[") else value
    return parsed(json.dumps(value, default=_as_json))


def _as_json(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else repr(value)


def _input(attributes: Attributes, events: Events) -> list[Object]:
    from_events = [
        _chat_message({"role": _MESSAGE_EVENTS[name], **found})
        for name, found in events
        if name in _MESSAGE_EVENTS
    ]
    embedded = [mapping(each.get("embedding")) for each in _numbered(attributes, "embedding.embeddings.")]
    return (
        _whole(attributes, events, (names.INPUT_MESSAGES, "gen_ai.prompt"), "user")
        or _flattened(attributes, "llm.input_messages.", "gen_ai.prompt.")
        or _completion_texts(attributes, "llm.prompts", "prompt", "user")
        or from_events
        or [text_message("user", each["text"]) for each in embedded if "text" in each]
        or _plain_value(attributes, names.INPUT_VALUE, "user")
    )


def _output(attributes: Attributes, events: Events) -> list[Object]:
    choices = [found for name, found in events if name == "gen_ai.choice"]
    from_events = [
        _chat_message({"role": "assistant", **found, **mapping(data(found.get("message")))})
        for found in choices
    ]
    return (
        _whole(attributes, events, (names.OUTPUT_MESSAGES, "gen_ai.completion"), "assistant")
        or _flattened(attributes, "llm.output_messages.", "gen_ai.completion.")
        or _completion_texts(attributes, "llm.choices", "completion", "assistant")
        or from_events
        or ([] if _is_embedding(attributes) else _plain_value(attributes, names.OUTPUT_VALUE, "assistant"))
    )


def _whole(attributes: Attributes, events: Events, keys: tuple[str, ...], role: str) -> list[Object]:
    holders = (attributes, *(found for _, found in events))
    given = data(next(filter(None, (first(holder, keys) for holder in holders)), None))
    if type(given) is str:
        return [text_message(role, given)]
    return [item if "parts" in item else _chat_message({"role": role, **item}) for item in objects(given)]


def _plain_value(attributes: Attributes, key: str, role: str) -> list[Object]:
    text = first_text(attributes, (key,))
    # On our own spans it is a preview of the newest message, which must not pass for the request.
    if not text or (names.TAG in attributes and role == "user"):
        return []
    held = objects(mapping(data(text)).get("messages"))
    return [_chat_message(item) for item in held] or [text_message(role, text)]


def _flattened(attributes: Attributes, *prefixes: str) -> list[Object]:
    items = [item for prefix in prefixes for item in _numbered(attributes, prefix)]
    return [_chat_message(mapping(item.get("message")) or item) for item in items]


def _completion_texts(attributes: Attributes, key: str, within: str, role: str) -> list[Object]:
    """Of an API that takes and gives plain text. Older instrumentations send a list of texts."""
    numbered = [mapping(each.get(within)).get("text") for each in _numbered(attributes, f"{key}.")]
    texts = numbered or data(attributes.get(key))
    listed = texts if type(texts) is list else [texts]
    return [text_message(role, each) for each in map(string, listed) if each]


def _chat_message(item: Attributes) -> Object:
    """From the shape of Chat Completions, and the flattened conventions' variations on it."""
    contents, listed = _listed(item.get("contents")), _listed(data(item.get("tool_calls")))
    # A call may stand among the contents as well as in the list of calls.
    calls = [mapping(each.get("tool_call")) or each for each in listed]
    calls = calls or [mapping(each["tool_call"]) for each in contents if "tool_call" in each]
    blocks = [mapping(each.get("message_content")) for each in contents]
    blocks = [block for block in blocks if block and block.get("type") != "tool_use"]
    # Anthropic's tool results are in a message of the user's.
    role = "tool" if item.get("tool_call_id") and not blocks else item.get("role")
    shaped = {
        "role": role,
        "content": [_block(block) for block in blocks] or _content(item.get("content"), role),
        "tool_call_id": item.get("tool_call_id") or item.get("id"),
        "tool_calls": [{"id": each.get("id"), "function": each.get("function", each)} for each in calls],
    }
    message = chat.read_message(data(shaped))
    message.finish_reason = string(item.get("finish_reason")) or None
    return mapping(msgspec.to_builtins(message))


def _content(content: object, role: object) -> object:
    """A tool's result that was a list of text blocks comes as their JSON."""
    blocks = objects(data(content)) if role == "tool" and type(content) is str else []
    return (
        blocks
        if blocks and all(each.get("type") == "text" and "text" in each for each in blocks)
        else content
    )


def _block(block: Object) -> Object:
    url = mapping(mapping(block.get("image")).get("image")).get("url")
    return {"type": "image_url", "image_url": url} if url else {"type": "text", **block}


def _numbered(attributes: Attributes, prefix: str) -> list[Object]:
    """`prefix0.a.b = 1` becomes `[{"a": {"b": 1}}]`."""
    tree: Object = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *way, last = key[len(prefix) :].split(".", MAX_KEY_PARTS)
            branch = tree
            for turn in way:
                branch = mapping(branch.setdefault(turn, {}))
            branch[last] = value
    return _listed(tree)


def _listed(items: object) -> list[Object]:
    if type(items) is not dict:
        return objects(items)
    places = sorted((key for key in items if key.isdecimal()), key=lambda key: (len(key), key))
    return objects([items[place] for place in places])


def _is_embedding(attributes: Attributes) -> bool:
    return first_text(attributes, names.KINDS).lower().startswith("embedding")
