"""Turns the spans and events of LlamaIndex's dispatcher into steps."""

from __future__ import annotations

import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from inspect import BoundArguments
from types import FrameType
from typing import Any

from llama_index_instrumentation import get_dispatcher
from llama_index_instrumentation.event_handlers import BaseEventHandler
from llama_index_instrumentation.span_handlers import BaseSpanHandler

from agentlog.capture import switch
from agentlog.capture.frame_locals import locals_of
from agentlog.capture.tools import calls
from agentlog.faults import contained
from agentlog_instrumentors.catalog import INTEGRATIONS
from agentlog_instrumentors.frameworks import llamaindex_functions, llamaindex_values
from agentlog_instrumentors.frameworks.framework_integration import FrameworkIntegration
from agentlog_instrumentors.frameworks.llamaindex_values import is_a, simplified
from agentlog_instrumentors.frameworks.model_runs import ModelRun
from agentlog_instrumentors.frameworks.runs import Run

FRAMEWORK = "llamaindex"
MAX_UNREAD_STREAMS = 1024
SDKS = {
    "llama_index.llms.openai.base": INTEGRATIONS["agentlog_openai"],
    "llama_index.llms.anthropic.base": INTEGRATIONS["agentlog_anthropic"],
}

# A base class, the methods of it that are steps, and their tag and kind.
COMPONENTS: tuple[tuple[str, tuple[str, ...], Any, str | None], ...] = (
    ("BaseTool", ("call", "acall", "__call__"), "tool", None),
    ("BaseRetriever", ("retrieve", "aretrieve"), "tool", "retriever"),
    ("BaseQueryEngine", ("query", "aquery"), "span", "engine"),
    ("BaseChatEngine", ("chat", "achat", "stream_chat", "astream_chat"), "span", "engine"),
)


class _Span(Run):
    def __init__(self, parent: _Span | None, instance: object) -> None:
        super().__init__((parent.agent or parent) if parent else None)
        self.instance = instance
        self.recorded: object = parent.recorded if parent else None
        """The component of the nearest step, whose methods call one another."""
        self.call_id: str | None = parent.call_id if parent and parent.step is None else None
        self.is_workflow = False
        self.agent: Run | None = None
        """In a workflow of several agents, the one whose turn it is."""
        self.speaker: Run | None = None
        """The agent whose output this span's result is."""


_spans: dict[str, _Span] = {}
_models: dict[str, ModelRun] = {}
_wanted: list[Callable[[], bool]] = []


def join(integration: FrameworkIntegration) -> None:
    listen(lambda: integration.is_attached)
    integration.wrap("llama_index_instrumentation.dispatcher", "Dispatcher.span", llamaindex_functions.span)


def listen(is_wanted: Callable[[], bool]) -> None:
    if not _wanted:
        get_dispatcher().add_span_handler(_SpanHandler())
        get_dispatcher().add_event_handler(_EventHandler())
    _wanted.append(is_wanted)


def _is_on() -> bool:
    return switch.on and any(is_wanted() for is_wanted in _wanted)


class _SpanHandler(BaseSpanHandler[Any]):
    def new_span(
        self,
        id_: str,
        bound_args: BoundArguments,
        instance: Any = None,
        parent_span_id: str | None = None,
        tags: Any = None,
        **kwargs: Any,
    ) -> None:
        if _is_on():
            with contained("recording the start of a LlamaIndex span"):
                _spans[id_] = _open(
                    id_.partition("-")[0], bound_args, instance, _spans.get(parent_span_id or "")
                )

    def prepare_to_exit_span(
        self, id_: str, bound_args: BoundArguments, instance: Any = None, result: Any = None, **kwargs: Any
    ) -> None:
        if (span := _spans.pop(id_, None)) is None:
            return
        with contained("recording the end of a LlamaIndex span"):
            if span.speaker and result is not None:
                span.speaker.result = simplified(result)
            if span.agent:
                span.agent.finish()
            if is_a(result, "ToolOutput") and result.is_error:
                span.error, span.problem = getattr(result, "exception", None), ("ToolError", result.content)
            is_cancelled = isinstance(span.error, CancelledError)
            span.finish(simplified(result) if span.step and not is_cancelled else calls.NO_RESULT)

    def prepare_to_drop_span(
        self, id_: str, bound_args: BoundArguments, instance: Any = None, err: Any = None, **kwargs: Any
    ) -> None:
        with contained("recording the end of a LlamaIndex span"):
            if model := _models.pop(id_, None):
                model.answer(None, err)
            if span := _spans.pop(id_, None):
                if span.agent:
                    span.agent.finish(error=err)
                span.finish(error=err)


def _open(label: str, bound: BoundArguments, instance: Any, parent: _Span | None) -> _Span:
    owner, _, method = label.rpartition(".")
    if parent and parent.is_workflow:
        return _open_workflow_step(owner, method, bound, parent)
    span = _Span(parent, instance)
    if instance is None or instance is span.recorded or is_a(instance, "BaseToolAsyncAdapter"):
        return span
    if is_a(instance, "Workflow") and method == "run" and "start_event" in bound.arguments:
        is_agent = is_a(instance, "BaseWorkflowAgent")
        args = {"input": _workflow_input(bound.arguments["start_event"])}
        kind = "agent" if is_agent else "workflow"
        span.begin("span", instance.name if is_agent else owner, args, framework=FRAMEWORK, kind=kind)
        span.is_workflow = True
    for base, methods, tag, component in COMPONENTS:
        if method in methods and is_a(instance, base) and span.step is None:
            name, args = owner, _arguments(bound)
            if base == "BaseTool":
                name = instance.metadata.name or owner
            elif args:
                args = {"query": next(iter(args.values()))}
            call_id = span.call_id if base == "BaseTool" else None
            span.begin(tag, name, args, framework=FRAMEWORK, kind=component, call_id=call_id)
            span.recorded = instance
    if span.step:
        span.make_current()
    return span


def _open_workflow_step(owner: str, method: str, bound: BoundArguments, workflow: _Span) -> _Span:
    event = next((value for value in bound.arguments.values() if is_a(value, "Event")), None)
    is_built_in = owner in ("BaseWorkflowAgent", "AgentWorkflow")
    has_agents = is_built_in and is_a(workflow.instance, "AgentWorkflow")
    if has_agents and method == "run_agent_step":
        _give_turn(workflow, event)
    span = _Span(workflow, None)
    if not is_built_in:
        span.begin("span", method, {"input": simplified(event)}, framework=FRAMEWORK, kind="node")
    elif method == "call_tool":
        span.call_id = getattr(event, "tool_id", None)
    elif method == "run_agent_step":
        span.speaker = workflow.agent
    span.make_current()
    return span


def _give_turn(workflow: _Span, setup: Any) -> None:
    before = workflow.agent.step.start.name if workflow.agent and workflow.agent.step else None
    if before == setup.current_agent_name:
        return
    if workflow.agent:
        workflow.agent.result = calls.NO_RESULT
        workflow.agent.finish({"handoff": setup.current_agent_name})
    workflow.agent = Run(workflow)
    args = {"input": simplified(setup.input[-1]) if setup.input else None}
    workflow.agent.begin(
        "span", setup.current_agent_name, args, framework=FRAMEWORK, kind="agent", handed_by=before
    )


def _workflow_input(event: Any) -> Any:
    if is_a(event, "AgentWorkflowStartEvent"):
        return simplified(event.get("user_msg") or event.get("chat_history"))
    return simplified(event)


def _arguments(bound: BoundArguments) -> dict[str, Any]:
    named = dict(bound.arguments)
    positional, keywords = named.pop("args", ()), named.pop("kwargs", {})
    if positional:
        named["input"] = positional[0] if len(positional) == 1 else positional
    return {key: simplified(value) for key, value in (named | keywords).items() if not is_a(value, "Context")}


class _EventHandler(BaseEventHandler):
    def handle(self, event: Any, **kwargs: Any) -> None:
        with contained("recording a LlamaIndex model call"):
            match type(event).__name__:
                case "LLMChatStartEvent" if _is_on():
                    _begin_model(event, list(event.messages))
                case "LLMCompletionStartEvent" if _is_on():
                    _begin_model(event, event.prompt)
                case "LLMChatInProgressEvent" | "LLMCompletionInProgressEvent" if event.span_id in _models:
                    _models[event.span_id].leave()
                case "LLMChatEndEvent" | "LLMCompletionEndEvent" if event.span_id in _models:
                    _end_model(_models.pop(event.span_id), event.response)
                case "SpanCancelledEvent" if event.span_id in _spans:
                    _spans[event.span_id].error = CancelledError()  # Its span ends as if it had returned.
                case "ExceptionEvent" if event.span_id in _models:
                    _models.pop(event.span_id).answer(None, event.exception)


def _begin_model(event: Any, given: str | list[Any]) -> None:
    span_id, facts, options = event.span_id, event.model_dict, event.additional_kwargs
    if span_id in _models or _is_stream_of_an_sdk(span_id):
        return
    name = facts.get("model_name") or facts.get("model")
    name = facts.get("class_name") if name in (None, "unknown") else name
    run = ModelRun(_spans.get(span_id), name, None, lambda: llamaindex_values.request(given, options))
    # A stream sends its request when it is first read, after its span has ended.
    run.make_current(lambda: span_id in _spans or _is_reading(span_id))
    _models[span_id] = run
    if len(_models) > MAX_UNREAD_STREAMS:
        _models.pop(next(iter(_models))).leave()


def _is_stream_of_an_sdk(span_id: str) -> bool:
    """It may be read in any thread, where nothing would tell us that the wire has recorded it."""
    span = _spans.get(span_id)
    if span is None or "stream_" not in span_id:
        return False
    modules = {kind.__module__ for kind in type(span.instance).__mro__}
    return any(SDKS[module].is_attached for module in modules & SDKS.keys())


def _end_model(run: ModelRun, response: Any) -> None:
    run.answer(None if response is None else lambda: llamaindex_values.reply(response))


def _is_reading(span_id: str) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "wrapped_gen" and locals_of(frame).get("span_id") == span_id:
            return True
        frame = frame.f_back
    return False
