"""Turns LangChain's callbacks into steps."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks.base import BaseCallbackHandler

from agentlog.capture import steps, switch
from agentlog.faults import contained
from agentlog_instrumentors.frameworks import graph_threads, langchain_functions, langchain_messages
from agentlog_instrumentors.frameworks.framework_integration import FrameworkIntegration
from agentlog_instrumentors.frameworks.langchain_batches import Links
from agentlog_instrumentors.frameworks.langchain_messages import simplified
from agentlog_instrumentors.frameworks.model_runs import ModelRun
from agentlog_instrumentors.frameworks.runs import Run

FRAMEWORK = "langchain"

# Shared by every handler, so that a run is recorded by the first that hears of it.
_runs: dict[UUID, Run] = {}
_links: dict[UUID, Links] = {}
"""For a run that is a link of a sequence."""
_tool: ContextVar[Run | None] = ContextVar("agentlog_langchain_tool", default=None)


class _Chain(Run):
    task: object = None
    """Names the task of a graph that this run is, or is part of."""
    turn: graph_threads.OpenTurn | None = None

    @functools.cached_property
    def links(self) -> Links:
        return Links()


def _starts(open_run: Callable[..., Run]) -> Any:
    @functools.wraps(open_run)
    def on_start(
        self: AgentlogCallbackHandler, serialized: Any, given: Any, *, run_id: UUID, **details: Any
    ) -> None:
        if self._is_on() and run_id not in _runs:
            with contained("recording the start of a LangChain run"):
                details["name"] = details.get("name") or (serialized or {}).get("name")
                parent = _runs.get(details.get("parent_run_id"))  # type: ignore[arg-type]
                _runs[run_id] = open_run(self, parent, given, details)
                is_a_link = any(str(tag).startswith("seq:step:") for tag in details.get("tags") or ())
                if is_a_link and isinstance(parent, _Chain) and parent.step:
                    _links[run_id] = parent.links

    return on_start


def _ends(close_run: Callable[..., None]) -> Any:
    @functools.wraps(close_run)
    def on_end(self: AgentlogCallbackHandler, outcome: Any, *, run_id: UUID, **details: Any) -> None:
        if (links := _links.pop(run_id, None)) and isinstance(outcome, Exception):
            links.failed(outcome)
        if (run := _runs.pop(run_id, None)) is not None:
            with contained("recording the end of a LangChain run"):
                close_run(self, run, outcome, details)

    return on_end


class AgentlogCallbackHandler(BaseCallbackHandler):
    """A LangChain callback handler. It records the runs that it is passed to, while agentlog is on."""

    run_inline = True  # In the run's own task, so that its step can be made current there.

    def _is_on(self) -> bool:
        return switch.on

    @_starts
    def on_chain_start(self, parent: Run | None, inputs: Any, details: dict[str, Any]) -> Run:
        run = _Chain(parent)
        run.task = (details.get("metadata") or {}).get("langgraph_checkpoint_ns")
        kind = _kind_of_chain(parent, run, details)
        if kind:
            args = {"input": simplified(inputs)}
            run.begin("span", details["name"] or "chain", args, framework=FRAMEWORK, kind=kind)
        metadata = details.get("metadata") or {}
        if isinstance(parent, _Chain) and parent.turn and kind == "node":
            parent.turn.first_node(metadata)
            parent.turn = None
        elif run.step and kind != "node" and run.task is None and metadata.get("thread_id") is not None:
            run.turn = graph_threads.OpenTurn(run.step, metadata["thread_id"], inputs)
        # A chain may be a generator, and the code that reads from it is no part of it.
        outside = _running_config()
        run.make_current(None if kind == "node" else lambda: _running_config() is not outside)
        return run

    @_ends
    def on_chain_end(self, run: Run, outputs: Any, details: dict[str, Any]) -> None:
        run.finish(simplified(outputs) if run.step else None, args=_streamed_input(run, details))

    @_starts
    def on_tool_start(self, parent: Run | None, text: str, details: dict[str, Any]) -> Run:
        run, inputs = Run(parent), details.get("inputs")
        args = inputs if isinstance(inputs, dict) else {"input": text}
        run.begin(
            "tool", details["name"] or "tool", args, framework=FRAMEWORK, call_id=details.get("tool_call_id")
        )
        run.make_current()
        _tool.set(run)
        return run

    @_ends
    def on_tool_end(self, run: Run, output: Any, details: dict[str, Any]) -> None:
        if getattr(type(output), "__name__", "") == "ToolMessage":
            if output.status == "error":
                run.problem = "ToolError", str(output.content)
            output = output.content
        run.finish(simplified(output))

    @_starts
    def on_retriever_start(self, parent: Run | None, query: str, details: dict[str, Any]) -> Run:
        run = Run(parent)
        run.begin(
            "tool", details["name"] or "retriever", {"query": query}, framework=FRAMEWORK, kind="retriever"
        )
        run.make_current()
        return run

    @_ends
    def on_retriever_end(self, run: Run, documents: Any, details: dict[str, Any]) -> None:
        run.finish(simplified(documents))

    @_starts
    def on_chat_model_start(self, parent: Run | None, batch: list[list[Any]], details: dict[str, Any]) -> Run:
        return _model_run(parent, list(batch[0]), details)

    @_starts
    def on_llm_start(self, parent: Run | None, prompts: list[str], details: dict[str, Any]) -> Run:
        return _model_run(parent, list(prompts), details)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **details: Any) -> None:
        # The request has gone, and what runs next may be the code that reads the stream.
        if (run := _runs.get(run_id)) is not None:
            run.leave()

    @_ends
    def on_llm_end(self, run: ModelRun, result: Any, details: dict[str, Any]) -> None:
        if langchain_messages.is_from_cache(result):
            run.leave()
        else:
            run.answer(lambda: langchain_messages.reply(result))

    @_ends
    def on_llm_error(self, run: ModelRun, error: BaseException, details: dict[str, Any]) -> None:
        run.answer(None, error)

    @_ends
    def on_chain_error(self, run: Run, error: BaseException, details: dict[str, Any]) -> None:
        error = run.links.ending(error) if isinstance(run, _Chain) else error
        run.finish(error=error, args=_streamed_input(run, details))

    on_tool_error = on_retriever_error = on_chain_error


class _Automatic(AgentlogCallbackHandler):
    integration: FrameworkIntegration

    def _is_on(self) -> bool:
        return switch.on and self.integration.is_attached


def join_runs(integration: FrameworkIntegration) -> None:
    _Automatic.integration = integration
    everywhere = ContextVar("agentlog_langchain_handler", default=_Automatic())  # noqa: B039
    sys.modules["langchain_core.tracers.context"].register_configure_hook(everywhere, inheritable=True)


def join_tools(integration: FrameworkIntegration) -> None:
    """Callbacks get a tool's result, and an exception that the tool handles, only as the model's text."""
    integration.wrap("langchain_core.tools.base", "_format_output", _keep_result)
    integration.wrap("langchain_core.tools.base", "_handle_tool_error", _keep_error)
    integration.wrap("langchain_core.tools.base", "_handle_validation_error", _keep_error)
    langchain_functions.join_tools(integration)


def _keep_result(wrapped: Any, _: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    with contained("recording a tool's result"):
        if args and (run := _running_tool()) and type(args[0]).__name__ not in ("ToolMessage", "Command"):
            run.result = args[0]
    return wrapped(*args, **kwargs)


def _keep_error(wrapped: Any, _: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    with contained("recording a tool's exception"):
        if args and (run := _running_tool()):
            run.error = args[0]
    return wrapped(*args, **kwargs)


def _running_tool() -> Run | None:
    run = _tool.get()
    return run if run and run.step and not run.step.is_finished else None


def _kind_of_chain(parent: Run | None, run: _Chain, details: dict[str, Any]) -> str | None:
    """None for plumbing: the links of a chain, and a graph's edges and channels."""
    tags, name = details.get("tags") or (), details["name"]
    metadata = details.get("metadata") or {}
    if "langsmith:hidden" in tags or details.get("run_type") in ("prompt", "parser"):
        return None
    if name == metadata.get("langgraph_node") and isinstance(parent, _Chain) and run.task != parent.task:
        return None if name == "__start__" else "node"
    around = steps.current(run.context)
    is_outermost = parent is None or (parent.step is not None and parent.step.start.tag == "tool")
    if name is not None and name == metadata.get("lc_agent_name"):
        return "agent" if is_outermost or around is None or around.start.name != name else None
    return "chain" if is_outermost else None


def _model_run(parent: Run | None, messages: list[Any], details: dict[str, Any]) -> ModelRun:
    metadata, parameters = details.get("metadata") or {}, details.get("invocation_params") or {}
    names = (metadata.get("ls_model_name"), *map(parameters.get, ("model", "model_name", "model_id")))
    model = next(filter(None, names), details["name"] or parameters.get("_type"))
    run = ModelRun(
        parent, model, metadata.get("ls_provider"), lambda: langchain_messages.request(messages, parameters)
    )
    run.make_current()
    return run


def _streamed_input(run: Run, details: dict[str, Any]) -> dict[str, Any] | None:
    inputs = details.get("inputs")
    return {"input": simplified(inputs)} if run.step and inputs is not None else None


def _running_config() -> object:
    """LangChain sets this around the code of a run, and nowhere else."""
    return sys.modules["langchain_core.runnables.config"].var_child_runnable_config.get()
