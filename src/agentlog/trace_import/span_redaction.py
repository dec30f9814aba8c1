"""From spans as they arrive to evidence. This is where everything is redacted."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec import Raw

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.models import model_content
from agentlog.capture.provider.session_spans import span_id_of
from agentlog.capture.sessions import MAX_LABEL_CHARS
from agentlog.capture.spans import span_reader
from agentlog.capture.spans.span_kinds import first, first_text, kind_of
from agentlog.journal.reader import UNDECODABLE
from agentlog.journal.records import Closed, End, Session
from agentlog.trace_import import ai_sdk
from agentlog.trace_import.redacted_spans import (
    Evidence,
    ReceivedSpan,
    SessionMention,
    SpanRecords,
    combined,
    digest,
    is_own_id,
    session_key,
    trace_key,
)
from agentlog.trace_import.span_failures import read_failure
from agentlog.trace_import.spans import Attributes, Batch, Span, hex_id
from agentlog.values import content, redact_command, redact_data, redact_text, settled
from agentlog.wire.loose import count, parsed

MAX_STEP = 10**15

Redactor = Callable[[str, bytes], Raw]
Progress = Callable[[Sequence[Span]], Iterable[Span]]

# What `agentlog export` says of a session, and that holds on another machine too.
_DESCRIBING = (
    "started",
    "pid",
    "parent_span",
    "is_request",
    "agent",
    "task",
    "cwd",
    "folder",
    "python",
    "git",
)
_UNENDED = ("running", "incomplete")
_CANCELLATIONS = ("CancelledError", "GeneratorExit")

_PREVIEWED_CALL = re.compile(r"([\w.-]+)\((.*)\)")


def read_evidence(batch: Batch, progress: Progress = iter) -> Evidence:
    def read() -> Evidence:
        found = Evidence(sessions=list(filter(None, map(_exported_session, batch.resources))))
        redact = functools.cache(lambda key, raw: Raw(model_content.request_part(key, raw)))
        for span in progress(batch.spans):
            session, number = _session_of(span)
            found.sessions.append(session)
            if names.SESSION_KIND in span.attributes:
                _add_outline(session, span)
            else:
                found.spans.append(_received_span(span, session, number, redact))
        return found

    # One span may give away a secret that appears without its name in an earlier one.
    return combined(settled(read))


def _session_of(span: Span) -> tuple[SessionMention, int]:
    """With the span's step number in that session, or 0."""
    stated = first(span.attributes, names.SESSION_IDS) or first(span.resource, names.SESSION_IDS)
    name = str(stated) if type(stated) in (str, int) else ""
    root, parent = (first_text(span.attributes, (key,)) for key in (names.JOURNAL, names.PARENT_SESSION))
    if root and not parent and not is_own_id(name):
        name = root  # The program gave the span a session id of its own, and we numbered it in the root.
    service = first_text(span.resource, (names.SERVICE_NAME,))
    process = first(span.resource, names.PROCESS_IDS)
    mention = SessionMention(
        key=session_key(name) if name else trace_key(span.trace),
        parent=session_key(parent) if name and parent else None,
        root=session_key(root) if name and root else None,
        label=None if is_own_id(name) else _label(name or span.trace),
        agent=_label(first_text(span.attributes, (names.SESSION_AGENT,))) or None,
        service=None if service.startswith("unknown_service") else _label(service) or None,
        process=None if process is None else digest(str(process)),
    )
    number = count(span.attributes.get(names.STEP)) or 0
    return mention, number if is_own_id(name) and number < MAX_STEP else 0


def _add_outline(session: SessionMention, span: Span) -> None:
    """A session's own span is no step."""
    kind, task = (first_text(span.attributes, (key,)) for key in (names.SESSION_KIND, names.SESSION_TASK))
    session.outline = info = Session(id="", started=span.started, process="", pid=0)
    info.task = content(task)[:MAX_LABEL_CHARS] if task else None
    info.is_request, info.is_test = kind == "request", kind == "test"
    code, status = (count(span.attributes.get(key)) for key in (names.EXIT_CODE, names.HTTP_STATUS))
    session.ending = Closed(at=span.ended, exit_code=code, http_status=status)


def _parent_step(span: Span) -> str | None:
    """None under a session's span, whether or not that has arrived."""
    named = (
        first_text(span.attributes, (key,)) for key in (names.SESSION_ID, names.PARENT_SESSION, names.JOURNAL)
    )
    of_sessions = [f"{span_id_of(int(span.trace, 16), name):016x}" for name in named if name]
    return None if span.parent in of_sessions else span.parent


def _label(text: str) -> str:
    return redact_text(text)[:MAX_LABEL_CHARS]


def _exported_session(resource: Attributes) -> SessionMention | None:
    try:
        given = msgspec.json.decode(str(resource[names.SESSION_INFO]), type=Session)
        ending = msgspec.json.decode(str(resource.get(names.SESSION_CLOSED, "null")), type=Closed | None)
    except UNDECODABLE:
        return None
    if not 0 < given.started < 2**63:
        return None
    described = {key: value for key, value in msgspec.to_builtins(given).items() if key in _DESCRIBING}
    described = {key: redact_data(value) for key, value in described.items()}
    info = msgspec.convert(described | {"id": "", "process": ""}, Session)
    info.command, info.shapes_only = redact_command(given.command), given.shapes_only
    if settings.current().shapes_only:
        info.command, info.task, info.git = info.command[:1], info.task and content(info.task), None
    if ending and ending.signal:
        ending.signal = _label(ending.signal)
    return SessionMention(
        key=session_key(given.id),
        parent=given.parent and session_key(given.parent),
        process=digest(given.process),
        info=info,
        closed=ending,
    )


def _received_span(span: Span, session: SessionMention, number: int, redact: Redactor) -> ReceivedSpan:
    attributes = span.attributes
    is_ours = names.TAG in attributes and names.NAME in attributes
    is_unended = attributes.get(names.STATUS) in _UNENDED
    reading = _reading(span, is_ours, redact)
    is_exported = names.SESSION_INFO in span.resource
    return ReceivedSpan(
        trace=span.trace,
        span=span.id,
        # An export links a step to a parent in another trace.
        parent=_parent_step(span) or (span.link if is_exported else None),
        session=None if session.key == trace_key(span.trace) else session.key,
        number=number,
        same_as=hex_id(attributes.get(names.SAME_AS), 16),
        source=digest(span.source)[:6],
        subject=(subject := kind_of(span.name, attributes).subject) and digest(subject)[:8],
        is_ours=is_ours,
        is_unended=is_unended,
        score=4 * (not is_unended) + 2 * bool(reading.request) + (is_exported or span.has_logs),
        reading=reading,
    )


def _reading(span: Span, is_ours: bool, redact: Redactor) -> SpanRecords:
    raised = [found for name, found in span.events if name == names.EXCEPTION_EVENT]
    has_failed = span.status == "ERROR" or (bool(raised) and span.status != "OK")
    end = End(
        step=0,
        tag="span",
        name="",
        trace=span.trace,
        span=span.id,
        at=span.started,
        ended=span.ended,
        status="error" if has_failed else "ok",
    )
    attributes = _with_previewed_calls(span.attributes) if is_ours else ai_sdk.with_messages(span.attributes)
    exchange = span_reader.read_end(end, span.name, attributes, span.events)
    reading = SpanRecords(end=end)
    if exchange is not None:
        reading.set_request(exchange.request, redact)
    if raised or end.status == "error":
        reading.failure = read_failure(end, span, raised[-1] if raised else {}, is_ours=is_ours)
        if not is_ours and reading.failure.error.type in _CANCELLATIONS:
            reading.failure, end.status = None, "cancelled"
    fields = {redact_text(key): value for key, value in (end.fields or {}).items() if value is not None}
    if is_ours and end.tag == "error":
        # Such a span is named for the exception and for how it surfaced.
        kind = first_text(span.attributes, (names.NAME,))
        how = span.name.removeprefix(kind).removesuffix(kind).strip()
        fields.setdefault("how", _label(how) or "logged")
    end.fields = fields or None
    return reading


def _with_previewed_calls(attributes: Attributes) -> Attributes:
    """Without content capture a reply travels as a preview, which ends in a line for each tool call."""
    if names.OUTPUT_MESSAGES in attributes or "tool" not in str(attributes.get(names.FINISH_REASONS)):
        return attributes
    lines, calls = first_text(attributes, (names.OUTPUT_VALUE,)).split("\n"), list[Attributes]()
    while lines and (match := _PREVIEWED_CALL.fullmatch(lines[-1])):
        calls.insert(0, {"type": "tool_call", "name": match[1], "arguments": parsed(match[2])})
        lines.pop()
    said = [{"type": "text", "content": "\n".join(lines)}] if any(lines) else []
    return attributes | {names.OUTPUT_MESSAGES: [{"role": "assistant", "parts": [*said, *calls]}]}
