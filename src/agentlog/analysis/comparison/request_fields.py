"""What a request sent beside its words. Every field counts, unless it is known to change no reply."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.histories import Head
from agentlog.journal.records import Request
from agentlog.wire.chat import DEPLOYMENT
from agentlog.wire.formats import format_named
from agentlog.wire.loose import mapping

# The step's name, the transport, labels, and what names one run or one moment.
_NOT_COMPARED = re.compile(
    r"(?i)model|stream(?:_options)?|conversation|container|\w*metadata|labels|user|safety_identifier"
    r"|prompt_cache_key|\w*(?:session|trace|request|run|call|correlation|idempotency)_?(?:id|key)"
)
_DEFINE_A_TOOL = (
    "name", "description", "parameters", "input_schema", "inputSchema", "parametersJsonSchema",
    "parameters_json_schema",
)  # fmt: skip
# Compared with the message's words, or made anew by the provider for each reply.
_SAID_OR_NEW = re.compile(
    r"(?i)type|role|index|status|arguments|input|args|response|json|logprobs|parsed\w*|caller"
    r"|(?:\w+_|toolUse)?id|\w*signature|encrypted_\w+|(?:file_)?data|bytes|timestamp|created_at"
)
_REASONING = re.compile(r"thinking|summary|reasoning(?:_?content|_details)?", re.I)
_TEXTS = ("text", "content", "output", "refusal", "url", "image_url", "file_url")
_LONGEST_VALUE = 200
_GATEWAYS_PATH = re.compile(r"/.*?(?=/v\d\w*/)")
_OWN_MACHINE = re.compile(r"localhost|127\..*|::1|")


def other_fields(request: Request, head: Head) -> dict[str, Any]:
    """Those that are no setting, message or tool's definition, by their names in the request."""
    form = format_named(request.format)
    apart = {form.history, *form.instructions, *form.tool_keys, *form.held_keys}
    found = {
        key: item for key, item in head.body.items() if not (key in apart or _NOT_COMPARED.fullmatch(key))
    }
    for way in (way for way, name in form.settings.items() if name != "output_type"):
        found = _without(found, *way.split("."))
    found["order of the reply's fields"] = list(_property_names(found))
    found |= {f"{key} options": _options(head.body.get(key)) for key in form.tool_keys}
    found |= {f"{key} options": details(head.body.get(key), head.prompt.system) for key in form.instructions}
    return {
        key: item
        for key, item in (found | _address(request.url or "")).items()
        if item not in ("", [], {}, None)
    }


def details(message: object, words: str) -> str:
    """Such as a speaker's name, an image's `detail` or an approval. `words` are all that it says."""
    return ", ".join(_details(message, "", words))


def _details(data: Any, key: str, words: str) -> Iterator[str]:
    if data in (None, "", [], {}) or _SAID_OR_NEW.fullmatch(key):
        return
    if _REASONING.fullmatch(key) or mapping(data).get("type") in ("reasoning", "redacted_thinking"):
        yield "reasoning"  # No two runs word it alike.
    elif key == "cache_control":
        yield f"{key}={canonical(data)}"
    elif type(data) is dict:
        is_a_call = not data.keys().isdisjoint(("arguments", "input", "args"))
        names = (name for name in sorted(data) if not (is_a_call and name == "name"))
        yield from (one for name in names for one in _details(data[name], name, words))
    elif type(data) is list:
        yield from (one for item in data for one in _details(item, key, words))
    elif not (type(data) is str and (data.startswith("data:") or (key in (*_TEXTS, "") and data in words))):
        text = canonical(data)
        if (key, data) != ("is_error", False):
            yield f"{key}={text if len(text) <= _LONGEST_VALUE else zlib.crc32(text.encode())}"


def _options(data: Any) -> Any:
    """Of tools: `strict`, and all that a provider's own tool was set up with. Their order does not count."""
    if type(data) is list:
        return sorted((one for one in map(_options, data) if one not in ({}, [], None)), key=canonical)
    if type(data) is not dict:
        return None if str(data).startswith("cntr_") else data  # A container lasts for one run.
    rest = {key: _options(item) for key, item in data.items() if key not in _DEFINE_A_TOOL}
    rest = {key: item for key, item in rest.items() if item not in ({}, [], None, "function")}
    return {str(data["name"]): rest} if rest and "name" in data else rest


def _property_names(data: Any) -> Iterator[str]:
    """A model writes them in the order of its schema, so a reason may come before or after the answer."""
    if type(data) is dict:
        yield from mapping(data.get("properties"))
    items = (data[key] for key in sorted(data)) if type(data) is dict else data if type(data) is list else ()
    for item in items:
        yield from _property_names(item)


def _without(body: dict[str, Any], key: str, *deeper: str) -> dict[str, Any]:
    if deeper and type(body.get(key)) is dict:
        return body | {key: _without(body[key], *deeper)}
    return body if deeper else {name: item for name, item in body.items() if name != key}


def _address(url: str) -> dict[str, str]:
    """A server on this machine often has a new address for each run."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return {}
    host, path = parts.hostname or "", _GATEWAYS_PATH.match(parts.path)
    deployment = re.search(DEPLOYMENT, url)
    return {
        "host": "" if _OWN_MACHINE.fullmatch(host) else host + (path[0] if path else ""),
        "deployment": deployment[1] if deployment else "",
    }
