"""A recording as OTLP JSON, with the attributes that its live spans had: what `span_reader` reads. Pure."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from agentlog import attributes as names
from agentlog.capture import outcomes
from agentlog.capture.crashes import error_steps, failure_capture
from agentlog.capture.models import model_attributes, model_steps
from agentlog.capture.spans import trace_roots
from agentlog.capture.state import captured_failure, tool_requests
from agentlog.capture.texts import json_text
from agentlog.capture.tools import calls
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Closed, Failure, headline
from agentlog.journal.results import verdict_in
from agentlog.wire.content_blocks import wording
from agentlog.wire.formats import FORMATS, GEN_AI, read_reply, read_request
from agentlog.wire.loose import mapping, parsed

Object = dict[str, Any]

MAX_REQUEST_BYTES = 8_000_000
"""A request grows past this only to hold one larger span."""

_INTERNAL, _CLIENT = 1, 3
_STATUS_ERROR = 2
_LINKS = ("call_id", "asked_by", "inferred")


def otlp_requests(recording: Recording, steps: Iterable[Step]) -> Iterator[Object]:
    """Export requests, made as `steps` are read. The first has a resource for every session."""
    spans: dict[SessionLog, list[msgspec.Raw]] = {log: [] for log in recording.sessions.values()}
    roots = list(trace_roots.roots(recording))
    rooted = {(root.trace, root.session) for root in roots}
    crashes = {step.session: step.failure for step in recording.steps if step.tag == "error" and step.failure}
    size = 0
    for session, span in itertools.chain(
        ((step.session, _span(step, (step.first.trace, step.session) in rooted)) for step in steps),
        ((root.session, _root_span(root, crashes.get(root.session))) for root in roots),
    ):
        encoded = msgspec.Raw(msgspec.json.encode(span))
        if size and size + len(encoded) > MAX_REQUEST_BYTES:
            yield _request(spans)
            spans, size = {}, 0
        spans.setdefault(session, []).append(encoded)
        size += len(encoded)
    yield _request(spans)


def _request(spans: dict[SessionLog, list[msgspec.Raw]]) -> Object:
    return {
        "resourceSpans": [
            {
                "resource": {"attributes": _encoded(_of_session(log))},
                "scopeSpans": [{"scope": {"name": names.SCOPE}, "spans": own}],
            }
            for log, own in spans.items()
        ]
    }


def _of_session(log: SessionLog) -> Object:
    return {
        names.SERVICE_NAME: names.SCOPE,
        names.SESSION_ID: log.info.id,
        names.SESSION_INFO: json_text(log.info),
        names.SESSION_CLOSED: log.closed and json_text(log.closed),
    }


def _root_span(root: trace_roots.Root, crash: Failure | None) -> Object:
    info, closed = root.session.info, root.session.closed or Closed(at=0)
    attributes = {
        names.SESSION_ID: info.id,
        names.PARENT_SESSION: info.parent,
        names.SESSION_AGENT: info.agent or None,
        names.SESSION_KIND: root.kind,
        names.SESSION_TASK: info.task or None,
        names.SPAN_KIND: "CHAIN",
        names.EXIT_CODE: closed.exit_code,
        names.HTTP_STATUS: closed.http_status,
    }
    span: Object = {
        "traceId": root.trace,
        "spanId": trace_roots.span_id(root.trace, root.session),
        "name": root.name,
        "kind": _INTERNAL,
        "startTimeUnixNano": str(root.started),
        "endTimeUnixNano": str(root.ended),
        "attributes": _encoded(attributes),
    }
    if root.parent:
        span["parentSpanId"] = trace_roots.span_id(root.trace, root.parent)
    if closed.exit_code or closed.signal or (closed.http_status or 0) >= 500:
        span["status"] = {
            "code": _STATUS_ERROR,
            "message": headline(crash.error) if crash else "",
        }
    return span


def _span(step: Step, has_root: bool) -> Object:
    """A step that never ended takes no time, and its status attribute says so."""
    info, first = step.session.info, step.first
    own = _of_model_call(step) if step.tag == "llm" else _of_call(step)
    attributes = {
        **{key: data for key, data in step.fields.items() if key not in _LINKS},
        names.SESSION_ID: info.id,
        names.PARENT_SESSION: info.parent,
        names.SESSION_AGENT: info.agent or None,
        names.STEP: step.number,
        names.TAG: step.tag,
        names.NAME: step.name,
        names.STATUS: step.status,
        names.ERROR_TYPE: step.failure and step.failure.error.type,
        **own,
    }
    if step.failure:
        attributes |= captured_failure.span_attributes(_of_failure(step.failure))
    verdict = verdict_in(step.end if step.end and step.end.fields else first)
    evaluation = outcomes.evaluation_attributes(verdict.passed, verdict.score) if verdict else {}
    attributes |= evaluation or outcomes.of_failure(step.fields.get("how"))
    ended = step.end.ended if step.end else step.started
    span: Object = {
        "traceId": first.trace,
        "spanId": first.span,
        "name": _span_name(step, own.get(names.OPERATION)),
        "kind": _CLIENT if step.tag == "llm" else _INTERNAL,
        "startTimeUnixNano": str(step.started),
        "endTimeUnixNano": str(ended),
        "attributes": _encoded(attributes),
    }
    parent = step.parent.first if step.parent else None
    if parent and parent.trace != first.trace:
        span["links"] = [{"traceId": parent.trace, "spanId": parent.span}]
    elif parent or first.parent:
        span["parentSpanId"] = parent.span if parent else first.parent
    if has_root and trace_roots.has_no_parent_span(step):
        span["parentSpanId"] = trace_roots.span_id(first.trace, step.session)
    if step.failure:
        event = _encoded(_of_failure(step.failure))
        span["events"] = [{"timeUnixNano": str(ended), "name": names.EXCEPTION_EVENT, "attributes": event}]
    elif evaluation:
        event = _encoded(evaluation)
        span["events"] = [{"timeUnixNano": str(ended), "name": names.EVALUATION_EVENT, "attributes": event}]
    if step.status == "error":
        reason = headline(step.failure.error) if step.failure else ""
        span["status"] = {"code": _STATUS_ERROR, "message": reason}
    return span


def _span_name(step: Step, operation: str | None) -> str:
    how = step.fields.get("how") if step.tag == "error" else None
    if type(how) is str:
        return error_steps.span_name(step.name, how)
    return f"{operation} {step.name}" if operation else step.name or step.tag


def _of_call(step: Step) -> Object:
    found: Object = {}
    # Another instrumentation's plain span has no arguments, and stands for no agent.
    is_call = step.tag == "tool" or (
        step.tag == "span" and (step.first.args is not None or bool(step.result))
    )
    if is_call or step.args or step.tag in ("log", "vars"):
        found[names.ARGS] = json_text({name: value.d for name, value in step.args.items()})
    if not is_call:
        return found
    found[names.INPUT_VALUE] = found[names.ARGS]
    if step.tag == "tool":
        found |= {names.OPERATION: "execute_tool", names.TOOL_NAME: step.name}
        found |= tool_requests.span_attributes(step.fields)
        found[names.TOOL_ARGUMENTS] = json_text(
            {name: calls.whole_value(value) for name, value in step.args.items()}
        )
        found[names.TOOL_RESULT] = step.result and json_text(calls.whole_value(step.result))
    else:
        found |= {names.OPERATION: "invoke_agent", names.AGENT_NAME: step.name}
    if step.result:
        found[names.RESULT] = found[names.OUTPUT_VALUE] = json_text(step.result.d)
    if step.end:
        found[names.SUCCESS] = step.status == "ok"
        found |= {names.STDOUT: step.end.stdout or None, names.STDERR: step.end.stderr or None}
    return found


def _of_model_call(step: Step) -> Object:
    request, answer = step.request, step.answer
    record = answer or request
    form = FORMATS.get(record.format, GEN_AI) if record else GEN_AI
    found: Object = {names.OPERATION: form.operation, names.REQUEST_MODEL: step.name}
    if request and request.url:
        found |= model_steps.split_address(request.url)[1]
    if body := step.request_body():
        prompt = read_request(form.name, body)
        found |= model_attributes.of_settings(prompt.settings) | model_attributes.whole_prompt(prompt)
        found |= model_attributes.of_media(each for each in prompt.media if each.sha256)
        found[names.TOOL_FORCED] = bool(form.forced_choice(mapping(parsed(body)))) or None
        if prompt.messages:
            found[names.INPUT_VALUE] = model_attributes.preview(wording(prompt.messages[-1].parts))
    if answer:
        reply = read_reply(answer.format, answer.body)
        found |= model_attributes.of_answer(answer, reply) | model_attributes.whole_reply(reply)
        found[names.PROVIDER] = answer.provider
        if reply.choices:
            found[names.OUTPUT_VALUE] = model_attributes.preview(wording(reply.choices[0].parts))
    return found


def _of_failure(failure: Failure) -> Object:
    # The journal has the type's name without its module.
    return failure_capture.event_attributes(Exception(), failure) | {names.EXCEPTION_TYPE: failure.error.type}


def _encoded(attributes: Object) -> list[Object]:
    return [{"key": key, "value": _any_value(data)} for key, data in attributes.items() if data is not None]


def _any_value(data: Any) -> Object:
    if type(data) is bool:
        return {"boolValue": data}
    if type(data) is int and -(2**63) <= data < 2**63:
        return {"intValue": str(data)}
    if type(data) is float and math.isfinite(data):
        return {"doubleValue": data}
    if type(data) is list:
        return {"arrayValue": {"values": [_any_value(item) for item in data]}}
    return {"stringValue": data if type(data) is str else json_text(data)}
