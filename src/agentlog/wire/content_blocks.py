"""Reads a message's content. The formats' names for its blocks do not clash, so one table serves all."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable
from typing import Any

from agentlog.wire.conversation import (
    Media,
    Message,
    Other,
    Part,
    Problem,
    Reasoning,
    Refusal,
    Text,
    ToolCall,
    ToolResult,
)
from agentlog.wire.loose import Object, as_text, mapping, objects, parsed, string

MAX_URI_CHARS = 200
FLOAT_BYTES = 4


def read_content(content: object) -> list[Part]:
    if type(content) is str:
        return [Text(content)] if content else []
    if type(content) is list:
        return [_read_block(block) for block in content]
    return [] if content is None else [_read_block(content)]


def problem(error: object) -> Problem | None:
    if not error:
        return None
    details = mapping(error)
    kind = next(filter(None, (string(details.get(key)) for key in ("type", "code", "status"))), "error")
    return Problem(kind, string(details.get("message")) or string(error))


def tool_call(call_id: object, name: object, arguments: Any) -> ToolCall:
    if type(arguments) is str:
        arguments = parsed(arguments) if arguments else {}
    return ToolCall(string(call_id), string(name), arguments)


def tool_result(call_id: object, response: Any, name: object = "", is_error: object = False) -> ToolResult:
    if type(response) in (list, dict):
        parts = read_content(response)
        blocks = response if type(response) is list else [response]
        kinds = [string(mapping(block).get("type")) for block in blocks]
        if any(isinstance(part, Media) for part in parts) or (
            kinds
            and all(
                "text" in kind or _is_a_document(block) for kind, block in zip(kinds, blocks, strict=True)
            )
        ):
            response = wording(parts)
    return ToolResult(string(call_id), response, string(name), is_error is True)


def wording(parts: list[Part]) -> str:
    """The parts as plain text, reasoning left out."""
    return "\n".join([_worded(part) for part in parts if not isinstance(part, Reasoning)])


def wording_of(messages: list[Message]) -> str:
    return wording([part for message in messages for part in message.parts])


def media(modality: str, source: object, mime_type: object = None, *, is_inline: bool = False) -> Media:
    """`source` is a data URL, another address or an id; with `is_inline`, it may also be bare base64."""
    data, mime = string(source), string(mime_type) or None
    if data.startswith("data:"):
        header, _, data = data.partition(",")
        mime = header[len("data:") :].partition(";")[0][:MAX_URI_CHARS] or mime
    elif not is_inline:
        return Media(modality, mime, uri=data[:MAX_URI_CHARS] or None)
    try:
        content = base64.b64decode(data, validate=True)
    except ValueError:
        content = data.encode(errors="replace")
    return Media(modality, mime, len(content), hashlib.sha256(content).hexdigest())


def vectors(rows: object) -> tuple[int, int] | None:
    """How many embeddings there are, and the length of the first, which may be in base64."""
    if type(rows) is not list or not rows:
        return None
    as_base64 = len(string(rows[0]).rstrip("=")) * 3 // 4 // FLOAT_BYTES
    return len(rows), len(rows[0]) if type(rows[0]) is list else as_base64


def _worded(part: Part) -> str:
    match part:
        case ToolCall():
            return f"{part.name}({as_text(part.arguments)})"
        case ToolResult():
            return as_text(part.response)
        case Media():
            return part.label
        case Other():
            return f"[{part.kind}]"
    return part.content


def _read_block(block: object) -> Part:
    if type(block) is not dict:
        return Text(as_text(block))
    kind = string(block.get("type"))
    read = BLOCKS.get(kind)
    return read(block) if read else Other(kind or "unknown")


def _words(block: Object, key: str = "text") -> str:
    if nested := objects(block.get(key)):
        return "".join(string(each.get("text")) for each in nested)
    return string(block.get(key)) or string(block.get("content"))


def _image(block: Object) -> Media:
    url = block.get("image_url")
    return media("image", mapping(url).get("url") or url or block.get("file_id"))


def _file(file: Object) -> Media:
    inline = file.get("file_data")
    return media("file", inline or file.get("file_url") or file.get("file_id"), is_inline=bool(inline))


def _audio(block: Object) -> Media:
    audio = mapping(block.get("input_audio"))
    return media("audio", audio.get("data"), f"audio/{string(audio.get('format'))}", is_inline=True)


def _is_a_document(block: object) -> bool:
    """As Cohere takes a tool's result."""
    return mapping(block).get("type") == "document" and "data" in mapping(mapping(block).get("document"))


def _sourced(block: Object) -> Part:
    if _is_a_document(block):
        return Text(as_text(block["document"]["data"]))
    source = mapping(block.get("source"))
    if source.get("type") == "text":
        return Text(string(source.get("data")))
    where = source.get("data") or source.get("url") or source.get("file_id")
    return media(block["type"], where, source.get("media_type"), is_inline="data" in source)


def _gen_ai_media(block: Object) -> Media:
    where = block.get("content") or block.get("uri") or block.get("file_id")
    modality = string(block.get("modality")) or "file"
    return media(modality, where, block.get("mime_type"), is_inline="content" in block)


BLOCKS: dict[str, Callable[[Object], Part]] = {
    **dict.fromkeys(("text", "input_text", "output_text"), lambda block: Text(_words(block))),
    **dict.fromkeys(("reasoning", "reasoning_text", "summary_text"), lambda block: Reasoning(_words(block))),
    "thinking": lambda block: Reasoning(_words(block, "thinking")),
    "refusal": lambda block: Refusal(_words(block, "refusal")),
    **dict.fromkeys(("image_url", "input_image", "computer_screenshot"), _image),
    **dict.fromkeys(("image", "document"), _sourced),
    **dict.fromkeys(("blob", "uri"), _gen_ai_media),
    "file": lambda block: _file(mapping(block.get("file")) or block),
    "input_file": _file,
    "input_audio": _audio,
    "tool_use": lambda block: tool_call(block.get("id"), block.get("name"), block.get("input")),
    "tool_call": lambda block: tool_call(block.get("id"), block.get("name"), block.get("arguments")),
    "tool_result": lambda block: tool_result(
        block.get("tool_use_id"), block.get("content", ""), is_error=block.get("is_error")
    ),
    "tool_call_response": lambda block: tool_result(
        block.get("id"), block.get("response", block.get("result")), block.get("name"), block.get("is_error")
    ),
}
