"""The step of a span that someone else made."""

from __future__ import annotations

import sys

import msgspec
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan

from agentlog import attributes as names
from agentlog.capture import listeners, otel_private, sessions, steps
from agentlog.capture.crashes import failure_capture
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.crashes.exception_processor import OUTCOME_ON_SPAN
from agentlog.capture.spans import span_reader, span_values
from agentlog.capture.spans.span_kinds import Events
from agentlog.capture.spans.span_reader import Exchange
from agentlog.capture.state import recorder, server_errors
from agentlog.capture.state.open_step import OpenStep, SentRequest
from agentlog.capture.tools.calls import NO_RESULT, add_function_end
from agentlog.capture.tools.tool_reports import ToolReport
from agentlog.journal.records import End, Outcome, Request
from agentlog.originals import is_time_travelling, time_ns
from agentlog.values import Value, capture, redact_text, step_result_name


class ForeignStep(OpenStep):
    is_replaceable = True
    report: ToolReport | None = None
    _inner_args: dict[str, Value] | None = None
    _inner_result: Value | None = None

    def __init__(self, span: ReadableSpan, parent: OpenStep | None, *, is_live: bool) -> None:
        """A live step begins and ends when its span does. Any other is made later, in an exporter."""
        assert span.context is not None
        self.is_live = is_live
        start = steps.start_record(span.context, parent, 0, "span", "", self.true_time(span.start_time))
        super().__init__(sessions.current(), start, parent)
        self.subject = span_reader.read_start(start, span.name, span.attributes or {}).subject
        self.sources = (source_of(span),)
        if start.tag == "llm":
            self.model = start.name if start.name != span.name else ""
            named = ((span.attributes or {}).get(key) for key in names.PROVIDERS)
            self.providers = frozenset(one.lower() for one in named if type(one) is str and one)
        self._held: list[tuple[ForeignStep, End]] = []
        self._flags = span.context.trace_flags

    def true_time(self, of_span: int | None) -> int:
        """The SDK reads the program's clock, which a test may have frozen."""
        is_faked = self.is_live and (otel_private.is_sdk_clock_replaced() or is_time_travelling())
        return time_ns() if is_faked else of_span or 0

    def take_number(self) -> None:
        if not self.start.step:
            self.start.step = self.session.next_step()
            self.session.write(self.start)

    def link(self) -> None:
        """Ties a tool to the model call that asked for it, whose reply also knows the arguments."""
        start, fields = self.start, self.start.fields or {}
        if "asked_by" in fields:
            return
        if link := recorder.state.tool_requests.claim(start.name, start.args, fields.get("call_id")):
            start.fields = fields | link
            if start.args is None and link["call_id"] == fields.get("call_id"):
                asked = [
                    each for each in recorder.state.tool_requests.find(link["call_id"]) if each.link == link
                ]
                start.args = span_values.named_arguments(asked[0].call.arguments) if asked else None

    def close(self, span: ReadableSpan, *, is_repeat: bool = False) -> None:
        """A span that repeats a model call is kept as a plain one."""
        attributes, events = (
            span.attributes or {},
            [(each.name, each.attributes or {}) for each in span.events],
        )
        status = self._status(span, events)
        description = (self.report and self.report.complaint) or span.status.description
        self._release_held()
        if self.is_replaced:
            return
        end = self.ending(status, self.true_time(span.end_time))
        exchange = span_reader.read_end(end, span.name, attributes, events)
        if is_repeat:
            end.tag, end.name, end.answer = "span", redact_text(span.name), None
        elif exchange is not None:
            self._note_exchange(end, exchange)
        elif end.tag == "tool":
            self._complete_tool(end)
            complaint = recorder.state.server_errors.take(end.name, end.args, self.began)
            if complaint is not None and end.status == "ok":
                end.status, description = "error", complaint
                attributes = {**attributes, names.ERROR_TYPE: server_errors.KIND}
        end.step = self.start.step = self.start.step or self.session.next_step()
        if end.status == "error" and end.failure is None:
            failure = span_reader.read_failure(end, attributes, events, description)
            end.failure, self.reported = failure.id, failure
            self.session.write(failure)
        if not self._hold(end):
            listeners.end_step(self, end)

    def _hold(self, end: End) -> bool:
        """A tool's span may leave out its result, which the agent's next request then carries."""
        fields, agent = end.fields or {}, self.parent
        lacks_result = end.status == "ok" and end.result is None and self.report is None
        if not (lacks_result and "asked_by" in fields and isinstance(agent, ForeignStep)):
            return False
        if agent.is_finished or not fields["call_id"]:
            return False
        self.ended_at = end.ended
        recorder.state.tool_requests.set_claimed(self.start.fields, False)
        recorder.state.awaiting_result[fields["asked_by"], fields["call_id"]] = self
        agent._held = [(step, held) for step, held in agent._held if not step.is_replaced] + [(self, end)]
        return True

    def _release_held(self) -> None:
        while self._held:
            step, end = self._held.pop()
            if not step.is_replaced:
                fields = end.fields or {}
                recorder.state.awaiting_result.pop((fields["asked_by"], fields["call_id"]), None)
                recorder.state.tool_requests.set_claimed(step.start.fields, True)
                listeners.end_step(step, end)

    def note_inner(self, report: ToolReport, span: ReadableSpan) -> None:
        """Of the same call: from the client that this span wraps, or a server within this process."""
        if self.report is None:
            self._inner_args = span_values.named_arguments(report.arguments)
            if report.result is not NO_RESULT:
                self._inner_result = capture(
                    report.result, step_result_name(self.start.name, self._inner_args)
                )
        if report.error is not None and outcome_of(report.error) == "error" and span.context is not None:
            self.note_failure(
                failure_capture.captured(report.error, span_started=self.start.at), span.context
            )

    def _status(self, span: ReadableSpan, events: Events) -> Outcome:
        raised = [found.get(names.EXCEPTION_TYPE) for name, found in events if name == names.EXCEPTION_EVENT]
        code = span.status.status_code.name
        has_failed = code == "ERROR" or (bool(raised or (self.report and self.report.error)) and code != "OK")
        if self.failure is not None:
            return "error" if has_failed else "ok"
        if steered := getattr(span, OUTCOME_ON_SPAN, None):
            return steered  # type: ignore[no-any-return]
        # With content off, libraries only name the exception. It is still in flight as their span ends.
        error = self.report.error if self.report else sys.exception()
        named = {
            str(each).rpartition(".")[2] for each in (*raised, (span.attributes or {}).get(names.ERROR_TYPE))
        }
        if error is not None and (self.report or type(error).__name__ in named):
            if (outcome := outcome_of(error)) != "error":
                return outcome
            if has_failed and span.context is not None and self.is_live:
                self.note_failure(failure_capture.captured(error, span_started=self.start.at), span.context)
        return "error" if has_failed else "ok"

    def _complete_tool(self, end: End) -> None:
        start = self.start
        if start.tag != "tool":  # The span said what it was only after it had started.
            start.name, start.args, start.fields = end.name, end.args, end.fields
            self.link()
        end.fields = {**(end.fields or {}), **(start.fields or {})} or None
        end.args = start.args if self.report else end.args or start.args or self._inner_args
        end.result = end.result or self._inner_result
        if self.report is not None and self.report.result is not NO_RESULT:
            end.result = capture(self.report.result, step_result_name(end.name, end.args))
        add_function_end(self, end, self.report.result if self.report else NO_RESULT)

    def _note_exchange(self, end: End, exchange: Exchange) -> None:
        from agentlog.capture.models import inferred_tools, model_content
        from agentlog.wire.formats import GEN_AI
        from agentlog.wire.loose import parsed

        history = parsed(bytes(exchange.request["messages"])) if exchange.request else []
        mark = hash(bytes(exchange.request.get("messages", b"")))
        if history and recorder.state.tool_requests.any_waiting():
            items = [msgspec.Raw(msgspec.json.encode(item)) for item in history]
            inferred_tools.record(GEN_AI, items, mark, self._outside(), end.at - 1)
        self.note_model_call(self.subject or "chat")
        self.start.tag, self.start.name = end.tag, end.name
        self.take_number()
        if exchange.request and recorder.state.listeners:
            self.sent = SentRequest(GEN_AI.name, exchange.request, model_content.request_part)
        if exchange.request and sessions.is_of_this_process(self.session) and (writer := self.session.writer):
            request = Request(span=end.span, format=GEN_AI.name)
            writer.write_request(request, exchange.request, model_content.request_part)
        if end.status != "error":
            recorder.state.tool_requests.remember(exchange.reply.tool_calls, end.span, mark)
        recorder.state.overlaps.add_reply(exchange.reply.id, end.at)

    def _outside(self) -> Context:
        """A context for steps beside this one."""
        start = self.start
        if start.parent is None:
            return Context()
        ids = trace.SpanContext(int(start.trace, 16), int(start.parent, 16), False, self._flags)
        return steps.context_with(self.parent, ids, Context())


def source_of(span: ReadableSpan) -> str:
    """With the kind, since one library may make both the client's span and the server's."""
    return f"{span.instrumentation_scope.name if span.instrumentation_scope else ''} {span.kind.name}"
