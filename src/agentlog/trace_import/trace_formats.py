"""Spans from the JSON of OTLP, Tempo, Jaeger and Phoenix. Pure."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from agentlog import attributes as names
from agentlog.trace_import.spans import Attributes, Batch, Log, Span, StatusCode, hex_id
from agentlog.wire.loose import Object, mapping, objects, string, whole_number

_STATUS_CODES: dict[str, StatusCode] = {"1": "OK", "OK": "OK", "2": "ERROR", "ERROR": "ERROR"}
_NUMBERS: dict[str, Callable[[Any], object]] = {"intValue": int, "int64": int, "doubleValue": float}
# What Jaeger makes of a span's own fields.
_JAEGER_TAGS = ("otel.scope.", "otel.library.", "otel.status_", "internal.span.", "span.kind", "w3c.")
_OPENTRACING_ERROR = {
    "error.kind": names.EXCEPTION_TYPE,
    "message": names.EXCEPTION_MESSAGE,
    "stack": names.EXCEPTION_STACKTRACE,
}
_SEVERITIES = {"TRACE": 1, "DEBUG": 5, "INFO": 9, "WARN": 13, "ERROR": 17, "FATAL": 21}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_document(document: object, batch: Batch) -> None:
    """Adds the spans of an OTLP request, of a backend's reply, or of an array of these."""
    for each in objects(document) or [mapping(document)]:
        # Jaeger's /api/v3 wraps OTLP in "result". Tempo wraps it in "trace", or has an older name for it.
        otlp = mapping(each.get("result") or each.get("trace")) or each
        for resource in objects(otlp.get("resourceSpans") or otlp.get("batches")):
            _read_otlp_resource(resource, batch)
        for resource in objects(otlp.get("resourceLogs")):
            _read_otlp_logs(resource, batch)
        listed = objects(each.get("data"))
        for trace in listed or [each]:
            if "traceID" in trace:
                read_jaeger_trace(trace, batch)
            elif "span_kind" in trace:
                read_phoenix_span(trace, "", batch)
        if listed and "span_kind" in listed[0]:
            batch.pages.add(string(listed[0].get("id")))  # A cursor is the id of a page's first span.
            batch.next_pages.update(filter(None, [string(each.get("next_cursor"))]))


def read_jaeger_trace(trace: Object, batch: Batch) -> None:
    processes = {key: _jaeger_process(each) for key, each in mapping(trace.get("processes")).items()}
    for span in objects(trace.get("spans")):
        resource = processes.get(string(span.get("processID"))) or _jaeger_process(span.get("process"))
        _add(batch, _jaeger_span, span, resource)


def read_phoenix_span(span: Object, project: str, batch: Batch) -> None:
    _add(batch, _phoenix_span, span, {names.SERVICE_NAME: project})


def _add(batch: Batch, read: Callable[..., Span], *given: object) -> None:
    try:
        batch.spans.append(read(*given))
    except (ValueError, TypeError, OverflowError) as error:
        batch.unreadable.append(str(error))


def _read_otlp_resource(found: Object, batch: Batch) -> None:
    resource = _otlp_attributes(mapping(found.get("resource")).get("attributes"))
    if names.SESSION_INFO in resource:
        batch.resources.append(resource)
    for by_scope in objects(found.get("scopeSpans") or found.get("instrumentationLibrarySpans")):
        scope = string(mapping(by_scope.get("scope") or by_scope.get("instrumentationLibrary")).get("name"))
        for span in objects(by_scope.get("spans")):
            _add(batch, _otlp_span, span, scope, resource)


def _read_otlp_logs(found: Object, batch: Batch) -> None:
    for by_scope in objects(found.get("scopeLogs")):
        for record in objects(by_scope.get("logRecords")):
            with contextlib.suppress(ValueError):
                batch.logs += filter(None, [_otlp_log(record)])


def _otlp_log(record: Object) -> Log | None:
    """None unless it holds an exception or a model's messages."""
    attributes = _otlp_attributes(record.get("attributes"))
    name = string(record.get("eventName") or attributes.get("event.name"))
    if names.EXCEPTION_TYPE in attributes or names.EXCEPTION_MESSAGE in attributes:
        name = names.EXCEPTION_EVENT
    elif not name.startswith("gen_ai."):
        return None
    severity = record.get("severityNumber")
    level = str(severity).removeprefix("SEVERITY_NUMBER_").rstrip("234")
    return Log(
        trace=hex_id(_otlp_id(record.get("traceId")), 32),
        span=hex_id(_otlp_id(record.get("spanId")), 16),
        at=whole_number(record.get("timeUnixNano") or record.get("observedTimeUnixNano")) or 0,
        severity=whole_number(severity) or _SEVERITIES.get(level, 0),
        name=name,
        attributes=mapping(_otlp_value(record.get("body"))) | attributes,
    )


def _otlp_span(span: Object, scope: str, resource: Attributes) -> Span:
    status = mapping(span.get("status"))
    return Span(
        trace=_otlp_id(span.get("traceId")),
        id=_otlp_id(span.get("spanId")),
        parent=_otlp_id(span.get("parentSpanId")),
        link=next((_otlp_id(link.get("spanId")) for link in objects(span.get("links"))), None),
        name=string(span.get("name")),
        started=int(span.get("startTimeUnixNano") or 0),
        ended=int(span.get("endTimeUnixNano") or 0),
        attributes=_otlp_attributes(span.get("attributes")),
        events=[
            (string(event.get("name")), _otlp_attributes(event.get("attributes")))
            for event in objects(span.get("events"))
        ],
        status=_status(status.get("code")),
        description=string(status.get("message")),
        source=f"{scope} {span.get('kind')}",
        resource=resource,
    )


def _otlp_id(given: object) -> str:
    """Hex by the specification, but base64 where protobuf's own printer wrote it."""
    text = string(given)
    return base64.b64decode(text).hex() if text.endswith("=") else text


def _otlp_attributes(pairs: object) -> Attributes:
    return {string(pair.get("key")): _otlp_value(pair.get("value")) for pair in objects(pairs)}


def _otlp_value(value: object) -> Any:
    kind, held = next(iter(mapping(value).items()), ("", None))
    if kind == "arrayValue":
        return [_otlp_value(item) for item in objects(mapping(held).get("values"))]
    if kind == "kvlistValue":
        return _otlp_attributes(mapping(held).get("values"))
    return _typed(kind, held)


def _typed(kind: str, value: Any) -> Any:
    try:
        return _NUMBERS[kind](value) if kind in _NUMBERS else value
    except (ValueError, TypeError, OverflowError):
        return value


def _status(code: object) -> StatusCode:
    return _STATUS_CODES.get(str(code).removeprefix("STATUS_CODE_"), "UNSET")


def _jaeger_process(given: object) -> Attributes:
    process = mapping(given)
    return {names.SERVICE_NAME: process.get("serviceName"), **_jaeger_tags(process.get("tags"))}


def _jaeger_tags(tags: object) -> Attributes:
    return {
        string(tag.get("key")): _typed(string(tag.get("type")), tag.get("value")) for tag in objects(tags)
    }


def _jaeger_span(span: Object, resource: Attributes) -> Span:
    tags, started = _jaeger_tags(span.get("tags")), int(span.get("startTime") or 0) * 1000
    named = {
        string(each.get("refType")): each.get("spanID") for each in objects(span.get("references"))[::-1]
    }
    has_failed = tags.pop("error", None) in (True, "true")
    return Span(
        trace=string(span.get("traceID")),
        id=string(span.get("spanID")),
        parent=named.get("CHILD_OF"),
        link=named.get("FOLLOWS_FROM"),
        name=string(span.get("operationName")),
        started=started,
        ended=started + int(span.get("duration") or 0) * 1000,
        attributes={key: value for key, value in tags.items() if not key.startswith(_JAEGER_TAGS)},
        events=[_jaeger_event(_jaeger_tags(log.get("fields"))) for log in objects(span.get("logs"))],
        status="ERROR" if has_failed else _status(tags.get("otel.status_code")),
        description=string(tags.get("otel.status_description")),
        source=f"{tags.get('otel.scope.name') or tags.get('otel.library.name')} {tags.get('span.kind')}",
        resource=resource,
    )


def _jaeger_event(fields: Attributes) -> tuple[str, Attributes]:
    name = string(fields.pop("event", None))
    if name == "error":
        return names.EXCEPTION_EVENT, {_OPENTRACING_ERROR.get(key, key): each for key, each in fields.items()}
    return name, fields


def _phoenix_span(span: Object, resource: Attributes) -> Span:
    ids, kind = mapping(span.get("context")), string(span.get("span_kind"))
    stated = {} if kind in ("", "UNKNOWN") else {names.SPAN_KIND: kind}
    return Span(
        trace=string(ids.get("trace_id")),
        id=string(ids.get("span_id")),
        parent=span.get("parent_id"),
        name=string(span.get("name")),
        started=_nanoseconds(span.get("start_time")),
        ended=_nanoseconds(span.get("end_time")),
        attributes=mapping(span.get("attributes")) | stated,
        events=[
            (string(each.get("name")), mapping(each.get("attributes")))
            for each in objects(span.get("events"))
        ],
        status=_status(span.get("status_code")),
        description=string(span.get("status_message")),
        resource=resource,
    )


def _nanoseconds(moment: object) -> int:
    return (datetime.fromisoformat(string(moment)) - _EPOCH) // timedelta(microseconds=1) * 1000
