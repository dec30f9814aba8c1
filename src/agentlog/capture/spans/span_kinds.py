"""What a span stands for, by whichever convention it follows. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from agentlog import attributes as names
from agentlog.capture.same_call import subject_of
from agentlog.journal.records import Tag

Attributes = Mapping[str, Any]
Events = Sequence[tuple[str, Attributes]]
"""Each event's name and attributes."""
Role = Literal["chat", "embeddings", "tool", "agent", "other"]

# By the lower-case value of any attribute in `names.KINDS`.
ROLES: dict[str, Role] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "completion", "llm"), "chat"),
    **dict.fromkeys(("embeddings", "embedding"), "embeddings"),
    **dict.fromkeys(("execute_tool", "tool", "tools/call"), "tool"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
}
_TAGS: dict[Role, Tag] = {"chat": "llm", "embeddings": "llm", "tool": "tool"}
_MCP_CLIENT_SPAN = "MCP send tools/call "


class Kind(NamedTuple):
    tag: Tag
    role: Role
    name: str
    """Of the model, tool or agent; not yet redacted."""

    @property
    def subject(self) -> str | None:
        return subject_of(self.tag, self.name, self.role)


def kind_of(span_name: str, attributes: Attributes) -> Kind:
    role = _role(attributes)
    if (tag := first(attributes, (names.TAG,))) in get_args(Tag):
        return Kind(tag, role, first_text(attributes, (names.NAME,)) or span_name)
    if role == "tool":
        name = first_text(attributes, names.TOOL_NAMES) or span_name.removeprefix(_MCP_CLIENT_SPAN)
        name = name.removeprefix("execute_tool ")
    elif role == "agent":
        name = first_text(attributes, names.AGENT_NAMES) or span_name.removeprefix("invoke_agent ")
    elif role == "other":
        name = span_name
    else:
        name = first_text(attributes, (names.REQUEST_MODEL, *names.ANSWERING_MODELS)) or span_name
    return Kind(_TAGS.get(role, "span"), role, name)


def first(attributes: Attributes, keys: Iterable[str]) -> Any:
    return next((attributes[key] for key in keys if attributes.get(key) is not None), None)


def first_text(attributes: Attributes, keys: Iterable[str]) -> str:
    return next((value for key in keys if type(value := attributes.get(key)) is str and value), "")


def _role(attributes: Attributes) -> Role:
    if stated := first_text(attributes, names.KINDS):
        return ROLES.get(stated.lower(), "other")
    # Older conventions name no operation.
    if first_text(attributes, (names.TOOL_NAME, "ai.toolCall.name")):
        return "tool"
    if names.AGENT_NAME in attributes and names.REQUEST_MODEL not in attributes:
        return "agent"
    return "chat" if names.REQUEST_MODEL in attributes else "other"
