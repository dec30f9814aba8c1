"""From a model's HTTP response to the step's answer: its headers, its reply and a stream's own events."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from agentlog import settings
from agentlog.capture.models import model_content, stream_content
from agentlog.capture.models.model_steps import fill_answer
from agentlog.capture.texts import kept_message
from agentlog.journal.records import Answer
from agentlog.wire import stream_frames, streams
from agentlog.wire.conversation import Problem, Reply
from agentlog.wire.formats import format_named
from agentlog.wire.loose import Object, as_text, mapping, parsed

_WORDS_OF_AN_ERROR = ("message", "Message", "msg", "detail")
MAX_UNREAD_EVENTS = 20


class Read(Struct):
    reply: Reply
    is_whole: bool
    is_done: bool = False
    """The stream itself said that nothing follows."""


def read(
    answer: Answer,
    status: int,
    headers: Mapping[str, str],
    body: bytes,
    *,
    has_all: bool,
    is_cut: bool = False,
) -> Read:
    """Fills in `answer`. `has_all` says that the body came to its end, and `is_cut` that less was kept."""
    form, content_type = format_named(answer.format), headers.get("content-type", "")
    answer.headers = model_content.kept_headers(headers)
    framed = stream_frames.as_events(body, content_type) if form.assemble else None
    answer.streamed = framed is not None or "event-stream" in content_type
    if framed is None or form.assemble is None:
        data = parsed(body) if body and not is_cut else None
        is_whole = type(data) is dict or (has_all and not answer.streamed)
        redacted = None if data is None else model_content.redacted_reply(data)
        found = Read(fill_answer(answer, redacted, headers), is_whole)
    else:
        stream = streams.read(form, *framed)
        answer.unread = [kept_message(text) for text in stream.unread[:MAX_UNREAD_EVENTS]]
        is_clean = stream_content.is_clean(stream)  # First, since the events are taken apart next.
        data, is_whole = form.assemble(stream.events) if stream.events else (None, False)
        redacted = None if data is None else model_content.redacted_reply(data)
        if not settings.current().shapes_only:
            is_clean = is_clean and (redacted is data or redacted == data)
            answer.events = stream_content.stored(form, stream.packed, redacted, is_clean=is_clean)
        is_whole = is_whole or stream.is_done or (is_cut and has_all)
        found = Read(fill_answer(answer, redacted, headers), is_whole, stream.is_done)
    if found.reply.error is None and (status >= 300 or _is_only_an_error(mapping(redacted))):
        said = next(filter(None, map(mapping(redacted).get, _WORDS_OF_AN_ERROR)), redacted)
        found.reply.error = Problem(f"HTTP {status}", as_text(said or ""))
    return found


def _is_only_an_error(body: Object) -> bool:
    """Some gateways answer 200 with a `detail`, or a code and its words, in place of a reply."""
    has_a_code = str(body.get("code") or 0) not in ("0", "200") and not body.keys().isdisjoint(
        _WORDS_OF_AN_ERROR
    )
    has_data = any(type(item) in (dict, list) and item for item in body.values())
    return (has_a_code or bool(body.get("detail"))) and not has_data
