"""What model APIs send and answer, read into one set of types. Pure.

prompt = read_request(step.request.format, step.request_body())
reply = read_reply(step.answer.format, step.answer.body)
"""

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
