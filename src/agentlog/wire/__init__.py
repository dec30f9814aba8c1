"""What model APIs send and answer, read into one set of types. Pure.

prompt = read_request(step.request.format, step.request_body())
reply = read_reply(step.answer.format, step.answer.body)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentlog.wire.api import Format
    from agentlog.wire.content_blocks import wording
    from agentlog.wire.conversation import (
        Media,
        Message,
        Other,
        Part,
        Problem,
        Prompt,
        Reasoning,
        Refusal,
        Reply,
        Text,
        Tokens,
        Tool,
        ToolCall,
        ToolResult,
    )
    from agentlog.wire.formats import FORMATS, read_reply, read_request

__all__ = [
    "FORMATS",
    "Format",
    "Media",
    "Message",
    "Other",
    "Part",
    "Problem",
    "Prompt",
    "Reasoning",
    "Refusal",
    "Reply",
    "Text",
    "Tokens",
    "Tool",
    "ToolCall",
    "ToolResult",
    "read_reply",
    "read_request",
    "wording",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        """A package that imports its own modules can fail where two threads first import different ones."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (
            import_module(f"{__name__}.{each}") for each in ("conversation", "content_blocks", "formats")
        )
        globals()[name] = next(vars(module)[name] for module in modules if name in vars(module))
        return globals()[name]
