"""What stays off spans because the user said so. The journal still gets it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec
from opentelemetry.context import Context

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.texts import json_text
from agentlog.content_switches import INPUT, OUTPUT, PARAMETERS, TOOLS, hidden_by_openinference

Parts = frozenset[str]

PLACEHOLDER = "<withheld>"
CONTENT: Parts = frozenset((INPUT, OUTPUT))

# A context key is one of these names and then a random id. Matching them takes no private import.
_SUPPRESSED_KEY = "suppress_instrumentation"
_OPENINFERENCE_KEY = "openinference-trace-config-hidden-fields"

_TOOL_DEFINITIONS = (names.TOOL_DEFINITIONS, "llm.tools", "llm.request.functions")
_PREFIXES = {
    INPUT: (
        "input.", names.SYSTEM_INSTRUCTIONS, names.MEDIA, "llm.prompt", "embedding.embeddings", "ai.value",
        *_TOOL_DEFINITIONS,
    ),
    OUTPUT: (
        "output.", "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages", "llm.choices",
        "llm.function_call", "ai.response.text", "ai.response.object", "ai.response.toolCalls",
    ),
    TOOLS: _TOOL_DEFINITIONS,
    PARAMETERS: (*names.PARAMETERS, names.REQUEST_PREFIX),
}  # fmt: skip
# These may hold either side: a conversation has earlier replies, and a tool's result is the next prompt.
_MIXED = (
    names.INPUT_MESSAGES, "gen_ai.prompt", "llm.input_messages", "ai.prompt", names.ARGS, names.RESULT,
    names.STDOUT, names.STDERR, *names.ARGUMENTS, *names.RESULTS, "retrieval.documents", "reranker.",
    "pydantic_ai.all_messages", "all_messages_events", "events", "final_result", names.LOCALS, names.FRAMES,
)  # fmt: skip


def is_suppressed(within: Context) -> bool:
    """By `suppress_instrumentation()`, or OpenInference's `suppress_tracing()`."""
    return any(type(key) is str and key.startswith(_SUPPRESSED_KEY) and within[key] for key in within)


def parts(within: Context) -> Parts:
    hidden = settings.current().withheld
    for key, value in within.items():
        if type(key) is str and key.startswith((_SUPPRESSED_KEY, _OPENINFERENCE_KEY)) and value:
            hidden |= hidden_by_openinference(value) if type(value) is frozenset else CONTENT
    return hidden


def allowed(attributes: Mapping[str, Any], hidden: Parts, tag: str) -> dict[str, Any]:
    """Only on a model's span can an input be told from an output."""
    if hidden & CONTENT and tag != "llm":
        hidden |= CONTENT
    prefixes = tuple(prefix for part in hidden for prefix in _PREFIXES[part])
    if hidden & CONTENT:
        prefixes += _MIXED
    kept = {
        key: value
        for key, value in attributes.items()
        if key == names.REQUEST_MODEL or not key.startswith(prefixes)
    }
    if tag == "log" and hidden & CONTENT and names.NAME in kept:
        kept[names.NAME] = tag  # A log entry is named by its message.
    return kept


def exception(event: Mapping[str, Any]) -> dict[str, Any]:
    """An exception event with its type and places, and without its message, source lines and values."""
    try:
        frames = [
            {key: frame[key] for key in ("file", "line", "function", "own")}
            | {"code": "", "on_line": [], "locals": {}}
            for frame in msgspec.json.decode(event.get(names.FRAMES, "[]"))
        ]
    except msgspec.DecodeError:
        frames = []  # A span limit cut it.
    places = [f'  File "{each["file"]}", line {each["line"]}, in {each["function"]}' for each in frames]
    ending = f"{event.get(names.EXCEPTION_TYPE, 'Error')}: {PLACEHOLDER}"
    kept = {key: event[key] for key in (names.EXCEPTION_TYPE, names.FAILURE_ID) if key in event}
    kept[names.EXCEPTION_MESSAGE] = PLACEHOLDER
    kept[names.EXCEPTION_STACKTRACE] = "\n".join(
        ["Traceback (most recent call last):", *places[::-1], ending]
    )
    return kept | ({names.LOCALS: "{}", names.FRAMES: json_text(frames)} if names.FRAMES in event else {})
