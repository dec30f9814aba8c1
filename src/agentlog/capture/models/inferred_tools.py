"""A tool that nobody wrapped still shows: a reply asked for it, and a later request carries its result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Raw
from opentelemetry import trace
from opentelemetry.context import Context

from agentlog.capture import steps
from agentlog.capture.state import recorder
from agentlog.capture.state.captured_failure import Captured
from agentlog.capture.state.tool_requests import ToolRequest
from agentlog.capture.texts import kept_message
from agentlog.capture.tools import calls
from agentlog.values import Value, capture, capture_all, redact_text, settled, step_result_name
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Message, ToolCall, ToolResult
from agentlog.wire.loose import parsed

MAX_MESSAGES_BACK = 32
"""How far a result may lie behind the end of the history, or behind the next result."""


def record(form: Format, history: Sequence[Raw], prompt_mark: int, within: Context, at: int) -> None:
    """When such a tool ran is not known, so its step takes no time, at the moment its result was sent."""
    newest_first = (form.read_message(parsed(bytes(item))) for item in reversed(history))
    for request, result in reversed(list(_answered(newest_first, prompt_mark))):
        if not request.is_claimed:
            _write(request, result, _around(request, within), at)


def _answered(newest_first: Iterator[Message], prompt_mark: int) -> Iterator[tuple[ToolRequest, ToolResult]]:
    """Stops where the old history begins, so that the work follows what is new."""
    answered: set[str] = set()
    passed: set[str] = set()
    distance = 0
    for message in newest_first:
        distance += 1
        for part in reversed(message.parts):
            if isinstance(part, ToolCall):
                if part.id not in answered and not recorder.state.tool_requests.find(
                    redact_text(part.id), part.name
                ):
                    return
                passed.add(part.id)
            elif isinstance(part, ToolResult):
                if part.id in passed:
                    return  # An earlier turn, from a server that uses its ids again.
                distance = 0
                if request := _take(part, prompt_mark):
                    answered.add(part.id)
                    yield request, part
        if distance > MAX_MESSAGES_BACK:
            return


def _take(result: ToolResult, prompt_mark: int) -> ToolRequest | None:
    # The request that led to a call cannot also hold its result.
    found = recorder.state.tool_requests.find(redact_text(result.id), result.name)
    found = [request for request in found if request.prompt_mark != prompt_mark]
    # Results are met last to first, so among one reply's calls that share an id, the last is next.
    same_reply = [request for request in found if request.asked_by == found[0].asked_by]
    return same_reply[-1] if same_reply and recorder.state.tool_requests.forget(same_reply[-1]) else None


def _around(request: ToolRequest, within: Context) -> Context:
    """A step that began after the reply, such as a wrapper of the next model call, may not hold the tool."""
    step = innermost = steps.current(within)
    while step is not None and step.start.at > request.at:
        step = step.parent
    if step is innermost:
        return within
    if step is None:
        return trace.set_span_in_context(trace.INVALID_SPAN, within)
    flags = trace.get_current_span(within).get_span_context().trace_flags
    ids = trace.SpanContext(int(step.start.trace, 16), int(step.start.span, 16), False, flags)
    return steps.context_with(step, ids, within)


def _write(request: ToolRequest, result: ToolResult, within: Context, at: int) -> None:
    asked = request.call.arguments
    named = asked if isinstance(asked, dict) else {"input": asked}

    def captured() -> tuple[dict[str, Value], Value]:
        args = capture_all(named.items())
        return args, capture(result.response, step_result_name(request.call.name, args))

    args, response = settled(captured)
    fields = {"inferred": True, **request.link}
    step = calls.begin("tool", request.call.name, args, fields, within=within, at=at)
    complaint = recorder.state.server_errors.take(request.call.name, args, request.at)
    complaint = wording([result]) if result.is_error else complaint
    if raised := _raised_by(request, args, result):
        step.fail(raised)
    end = step.ending("ok" if complaint is None and raised is None else "error", at)
    end.result = response
    if complaint is not None and raised is None:
        step.report(end, "ToolError", kept_message(complaint))
    calls.finish(step, end)


def _raised_by(request: ToolRequest, args: Mapping[str, Value], result: ToolResult) -> Captured | None:
    """An exception that left the tool's function, that was logged, and that the model is now told of."""
    for known in reversed(tuple(recorder.state.recent_failures.values())):
        error = known.failure.error
        if known.seen < request.at or request.call.name not in known.functions_left or not error.message:
            continue
        named = (one for one in error.frames if one.function.rpartition(".")[2] == request.call.name)
        if (frame := next(named, None)) and error.message in wording([result]):
            held = frame.values | frame.locals
            if all(held[name].data == value.data for name, value in args.items() if name in held):
                return known
    return None
