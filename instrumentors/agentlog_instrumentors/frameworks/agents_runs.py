"""Turns the runs of the OpenAI Agents SDK into steps.

A tracing processor would not do. It hears nothing once the program turns the SDK's tracing off or sets
processors of its own, and it is never given an agent's input, its output or an exception.
"""

from __future__ import annotations

import copy
import sys
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from agentlog.capture import switch
from agentlog.capture.tools.framework_functions import ToolFunction
from agentlog.faults import contained
from agentlog.wire.loose import parsed
from agentlog_instrumentors.frameworks.framework_integration import FrameworkIntegration
from agentlog_instrumentors.frameworks.runs import Run

FRAMEWORK = "openai-agents"
_INVOKER = "_FailureHandlingFunctionToolInvoker"

Args = tuple[Any, ...]
Kwargs = dict[str, Any]


@dataclass(slots=True)
class _Relay:
    """One call of the runner, in which agents take over from one another."""

    input: object
    handled: BaseException | None = None
    """What the program was handling when the agent began, which is not the agent's failure."""
    handed_by: str | None = None
    span: object = None
    agent: Run | None = None
    has_output: bool = False


_relay: ContextVar[_Relay | None] = ContextVar("agentlog_agents_relay", default=None)
_tool: ContextVar[Run | None] = ContextVar("agentlog_agents_tool", default=None)


def join(integration: FrameworkIntegration) -> None:
    if "agents.tracing.spans" not in sys.modules:
        return  # The program has a package of its own by this name.
    for module, target, wrapper in (
        ("run", "AgentRunner.run", _run),
        ("run", "AgentRunner.run_streamed", _run_streamed),
        *(
            ("tracing.spans", f"{kind}.{method}", wrapper)
            for kind in ("SpanImpl", "NoOpSpan")
            for method, wrapper in (("start", _start), ("finish", _finish), ("set_error", _set_error))
        ),
        ("run_internal.turn_resolution", "run_final_output_hooks", _final_output),
        ("run_internal.turn_resolution", "execute_handoffs", _hand_off),
        ("run_internal.tool_execution", "_invoke_function_tool_with_metadata", _invoke_tool),
        ("tool", "maybe_invoke_function_tool_failure_error_function", _swallow),
        ("tool", f"{_INVOKER}.__call__", _invoke_function),
    ):
        integration.wrap(f"agents.{module}", target, wrapper)


def _new_relay(args: Args, kwargs: Kwargs) -> _Relay | None:
    given = args[1] if len(args) > 1 else kwargs.get("input")
    return _Relay(given if isinstance(given, str | list) else type(given).__name__) if switch.on else None


async def _run(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    outer = _relay.get()
    _relay.set(_new_relay(args, kwargs))
    try:
        return await wrapped(*args, **kwargs)
    finally:
        _relay.set(outer)


def _run_streamed(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    token = _relay.set(_new_relay(args, kwargs))
    try:
        return wrapped(*args, **kwargs)
    finally:
        _relay.reset(token)


def _start(wrapped: Any, span: Any, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording the start of an agent"):
        if (relay := _relay.get()) and relay.agent is None and span.span_data.type == "agent":
            run = Run(None)
            facts = {"framework": FRAMEWORK, "kind": "agent", "handed_by": relay.handed_by}
            run.begin("span", span.span_data.name, {"input": relay.input}, **facts)
            run.make_current()
            relay.span, relay.agent, relay.handled, relay.has_output = span, run, sys.exception(), False
    return wrapped(*args, **kwargs)


def _finish(wrapped: Any, span: Any, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording the end of an agent"):
        if (relay := _relay.get()) and relay.span is span and (run := relay.agent):
            relay.span = relay.agent = None
            if relay.has_output:
                run.problem = None
            # The runner ends an agent's span in a `finally`.
            run.finish(error=None if sys.exception() is relay.handled else sys.exception())
    return wrapped(*args, **kwargs)


def _set_error(wrapped: Any, span: Any, args: Args, kwargs: Kwargs) -> Any:
    """A streamed run that passes its limit of turns raises only in the code that reads it."""
    with contained("recording an agent's error"):
        if (relay := _relay.get()) and relay.span is span and relay.agent and args:
            relay.agent.problem = "AgentError", str(args[0]["message"])
    return wrapped(*args, **kwargs)


def _final_output(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    if (relay := _relay.get()) and relay.agent:
        relay.agent.result = args[3] if len(args) > 3 else kwargs.get("final_output")
        relay.has_output = True
    return wrapped(*args, **kwargs)


async def _hand_off(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    run = None
    with contained("recording a handoff"):
        call = kwargs["run_handoffs"][0].tool_call
        run = _begin_tool(call.name, call.arguments, call.call_id, kind="handoff")
    turn = await _running(run, wrapped(*args, **kwargs))
    with contained("recording a handoff"):
        if run and (receiver := getattr(turn.next_step, "new_agent", None)):
            run.finish({"assistant": receiver.name})
            if (relay := _relay.get()) and relay.agent:
                relay.input, relay.handed_by = turn.original_input, kwargs["public_agent"].name
                relay.agent.result = {"handoff": receiver.name, "arguments": _arguments(call.arguments)}
                relay.has_output = True
        elif run:
            run.problem = "HandoffError", "the handoff failed, and the same agent goes on"
            run.finish()
    return turn


async def _invoke_tool(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    run = None
    with contained("recording the start of a tool"):
        run = _begin_tool(kwargs["function_tool"].name, kwargs["arguments"], kwargs["context"].tool_call_id)
    _tool.set(run)  # Each tool has a task of its own.
    invoke = getattr(kwargs.get("function_tool"), "on_invoke_tool", None)
    if type(invoke).__name__ != _INVOKER:  # The program made the tool by hand.
        wrapped = ToolFunction(wrapped, invoke).call_async
    invocation = await _running(run, wrapped(*args, **kwargs))
    with contained("recording the end of a tool"):
        if run:
            if invocation.is_sdk_generated_error:
                run.problem = "ToolError", str(invocation.output)
            run.finish(invocation.output)
    return invocation


def _invoke_function(wrapped: Any, invoker: Any, args: Args, kwargs: Kwargs) -> Any:
    """The invoker turns an exception into text, so the tool's code is reached through a copy of it."""
    with contained("recording a tool's function"):
        inner, code = invoker._invoke_tool_impl, invoker._get_wrapped_callable()
        twin = copy.copy(invoker)
        twin._invoke_tool_impl = ToolFunction(inner, code if callable(code) else inner).call_async
        wrapped = wrapped.__func__.__get__(twin)
    return wrapped(*args, **kwargs)


def _swallow(wrapped: Any, _: object, args: Args, kwargs: Kwargs) -> Any:
    if (run := _tool.get()) and run.step and not run.step.is_finished:
        run.error = kwargs.get("error")
    return wrapped(*args, **kwargs)


def _begin_tool(name: str, arguments: str, call_id: str, kind: str | None = None) -> Run | None:
    if not switch.on:
        return None
    run = Run(None)
    run.begin("tool", name, _arguments(arguments), framework=FRAMEWORK, call_id=call_id, kind=kind)
    run.make_current()
    return run


async def _running(run: Run | None, work: Any) -> Any:
    try:
        return await work
    except BaseException as error:
        with contained("recording a tool's exception"):
            if run:
                run.finish(error=error)
        raise


def _arguments(text: str) -> dict[str, Any]:
    found = parsed(text) if text else {}
    return found if isinstance(found, dict) else {"input": found}
