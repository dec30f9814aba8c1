"""One run of a tool, an agent or a stage."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

from opentelemetry import context, trace
from opentelemetry.context import Context

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture import finalizers, steps
from agentlog.capture.crashes import failure_capture, reserve
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.own_step import OwnStep
from agentlog.capture.state import recorder, tool_requests
from agentlog.capture.state.open_step import OpenStep
from agentlog.capture.texts import json_text
from agentlog.capture.tools import fingerprints, output, raised
from agentlog.capture.tools.yields import Yields
from agentlog.faults import contained
from agentlog.interrupts import atomic, deliver
from agentlog.journal.records import End, FunctionEnd, Tag
from agentlog.values import Value, capture, capture_all, learn_from_result, plain, settled, step_result_name

MAX_OUTPUT_ON_SPAN = 2_000

NO_RESULT: Any = object()

ToolKind = Literal["plain", "coroutine", "generator", "async generator"]
Function = Callable[..., Any]

interceptors: list[Callable[[OpenStep, str, Function, ToolKind], Function | None]] = []
"""Where replay steps in. Each is shown a tool's open step, and the fingerprint of its code, and may return a
function to run instead. What it raises reaches the program."""


class Call:
    """Enter it around each stretch of the function's own code, and finish it once."""

    fingerprint: str | None = None
    """Of the code, if this is a wrapped tool."""
    returns: str | None = None
    """What a plain function gave back in place of its result, such as a coroutine."""
    _function: Function | None = None
    release_reserve = staticmethod(reserve.release)

    def __init__(
        self, tag: Tag, name: str, args: Mapping[str, object], fields: dict[str, Any] | None
    ) -> None:
        captured = capture_all(args.items())
        opened = _opened_by_framework(name, args) if tag == "tool" else None
        self.step = opened or begin(tag, name, captured, fields)
        self._context = self.step.context
        self._output = output.Output()
        self._output.step = self.step
        self._sink: output.Output | None = self._output
        self._yields: Yields | None = None

    @atomic
    def __enter__(self) -> None:
        self._is_entered = not finalizers.may_interrupt_c()
        if not self._is_entered:
            return
        self._outer_span = trace.get_current_span()
        self._tokens = context.attach(self._context), output.sink.set(self._sink)
        output.streams.listen()

    @atomic
    def __exit__(self, *_: object) -> None:
        if not self._is_entered:
            return
        output.streams.stop_listening()
        if finalizers.may_interrupt_c() or (not self.step.is_running_call and steps.is_displaced(self.step)):
            self.step.left_behind_under = self._outer_span
            return
        # A generator may yield inside a span or block of its own, and must find it there when resumed.
        self._context, self._sink = context.get_current(), output.sink.get()
        try:
            output.sink.reset(self._tokens[1])
        except ValueError:  # Closed by the collector or another task, whose context was never ours.
            self.step.left_behind_under = self._outer_span
            return
        context.detach(self._tokens[0])

    def choose(self, function: Function, kind: ToolKind) -> Function:
        """What to run: the wrapped function, unless an interceptor stands in for it."""
        self.step.is_running_call, self._function = True, function
        if self.step.start.tag != "tool" or self.step.is_answerable or self.returns is not None:
            return function
        self.step.is_answerable = True
        self.fingerprint = fingerprints.note(self.step.session, self.step.start.name, function)
        return stand_in(self.step, self.fingerprint, function, kind)

    def expect_items(self) -> None:
        self._yields = Yields(step_result_name(self.step.start.name, self.step.start.args))

    def yielded(self, item: object) -> None:
        with contained("recording a yielded item"):
            assert self._yields is not None
            self._yields.add(item)

    @atomic
    def finish(self, result: object = NO_RESULT, error: BaseException | None = None) -> None:
        if self.step.is_finished or self.step.function is not None:
            return  # A framework's function around this one has not ended yet.
        with contained("recording the end of a call"):
            end = self.step.ending(failure_capture.step_outcome(self.step, error))
            settled(lambda: self._fill(end, result))
            if error is not None and end.status != "cancelled" and self.fingerprint is not None:
                end.raised = raised.for_step(self.step, error)
            if self.returns:
                end.fields = {**(end.fields or {}), "returns": self.returns}
            finish(self.step, end)
        deliver()

    def _fill(self, end: End, result: object) -> None:
        """Runs again once it has learned a secret. The output goes first, so that the result is read once."""
        if self._output:
            end.stdout, end.stderr = (
                self._output[name].text() if name in self._output else "" for name in ("stdout", "stderr")
            )
        if self._yields is not None:
            end.result = self._yields.value()
            if result is not NO_RESULT and result is not None:
                end.returned = capture(result)
        elif result is not NO_RESULT and end.result is None:
            learn_from_result(self._function, result)
            end.result = capture(result, step_result_name(self.step.start.name, self.step.start.args))


def stand_in(step: OpenStep, fingerprint: str, function: Function, kind: ToolKind) -> Function:
    for interceptor in interceptors:
        if found := interceptor(step, fingerprint, function, kind):
            return found
    return function


def add_function_end(step: OpenStep, end: End, shown: object = NO_RESULT) -> None:
    """`shown` is the object that `end.result` was captured from."""
    run, step.function = step.function, None
    if run is None:
        return
    if not run.has_ended or outcome_of(run.error) == "cancelled":
        end.function = FunctionEnd(status="cancelled")
    elif run.error is not None:
        end.function = FunctionEnd(status="error", raised=raised.for_step(step, run.error))
    else:
        name = step_result_name(end.name, step.start.args)
        result = end.result if run.result is shown else settled(lambda: capture(run.result, name))
        end.function = FunctionEnd(status="ok", result=None if result == end.result else result)


def begin(
    tag: Tag,
    name: str,
    args: dict[str, Value],
    fields: dict[str, Any] | None = None,
    *,
    within: Context | None = None,
    at: int | None = None,
) -> OwnStep:
    """Opens the step of a tool, or for any other tag of an agent."""
    operation, name_key = (
        ("execute_tool", names.TOOL_NAME) if tag == "tool" else ("invoke_agent", names.AGENT_NAME)
    )
    described = json_text({key: value.d for key, value in args.items()})
    attributes = {
        names.OPERATION: operation,
        name_key: name,
        names.ARGS: described,
        names.INPUT_VALUE: described,
    }
    if tag == "tool":
        given = fields or {}
        is_linked = "asked_by" in given or "by_provider" in given
        if not is_linked and (link := recorder.state.tool_requests.claim(name, args, given.get("call_id"))):
            fields = given | link
        if fields:
            attributes.update(tool_requests.span_attributes(fields))
    if settings.current().content_on_spans and tag == "tool":
        attributes[names.TOOL_ARGUMENTS] = json_text({key: whole_value(value) for key, value in args.items()})
    new = steps.NewStep(
        tag, name, f"{operation} {name}", attributes=attributes, args=args, fields=fields, at=at
    )
    return steps.begin(new, within)


def finish(step: OwnStep, end: End) -> None:
    attributes: dict[str, Any] = {names.SUCCESS: end.status == "ok"}
    if end.result is not None:
        attributes[names.RESULT] = attributes[names.OUTPUT_VALUE] = json_text(end.result.d)
        if settings.current().content_on_spans and end.tag == "tool":
            attributes[names.TOOL_RESULT] = json_text(whole_value(end.result))
    if end.stdout:
        attributes[names.STDOUT] = end.stdout[-MAX_OUTPUT_ON_SPAN:]
    if end.stderr:
        attributes[names.STDERR] = end.stderr[-MAX_OUTPUT_ON_SPAN:]
    step.finish(end, attributes)


def _opened_by_framework(name: str, args: Mapping[str, object]) -> OwnStep | None:
    """A framework's tool whose function is wrapped too is one step, which the wrapper takes over."""
    step = steps.current() if recorder.state.awaiting_function else None
    if not isinstance(step, OwnStep) or step.is_finished:
        return None
    is_its_function = recorder.state.awaiting_function.get(step)
    if is_its_function and is_its_function(name, args) and recorder.state.awaiting_function.pop(step, None):
        return step
    return None


def whole_value(value: Value) -> object:
    return value.d if value.data is None and value.kept == "opaque" else plain(value.data)
