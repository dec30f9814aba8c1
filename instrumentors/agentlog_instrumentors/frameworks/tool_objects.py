"""Records the tools of frameworks that run each one through a method of its own: CrewAI, smolagents, AutoGen.

All catch a tool's exception and give the model its text, so nothing further out can see that it failed.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

from agentlog.capture import switch
from agentlog.capture.tools.calls import NO_RESULT
from agentlog.capture.tools.framework_functions import ToolFunction
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog_instrumentors.frameworks.runs import Run
from agentlog_instrumentors.patches import Args, Kwargs

Reader = Callable[[Any, Args, Kwargs], tuple[str, Mapping[Any, object]]]
"""Gives the tool's name as the model knows it, and its arguments by name."""

_CODE_ATTRIBUTES = ("func", "_func", "forward", "_run", "run")


class _ToolRun:
    def __init__(self, read: Reader, tool: Any, args: Args, kwargs: Kwargs) -> None:
        self._read, self._given = read, (tool, args, kwargs)
        self._run: Run | None = None
        self.result: object = NO_RESULT

    @atomic
    def __enter__(self) -> _ToolRun:
        if switch.on:
            with contained("recording the start of a tool"):
                self._run = Run(None)
                call_id = self._given[2].get("call_id") if self._read is _read_autogen else None
                self._run.begin("tool", *self._read(*self._given), call_id=call_id)
                self._run.make_current()
        return self

    def function(self, wrapped: Callable[..., Any]) -> ToolFunction:
        code = None
        with contained("finding a tool's function"):
            code = _code_of(self._given[0])
        return ToolFunction(wrapped, code, _unsanitized)

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._run is not None:
            with contained("recording the end of a tool"):
                self._run.problem = _crewai_failure(self.result)
                self._run.finish(self.result, error)


def _sync(read: Reader) -> Callable[..., Any]:
    def run_tool(wrapped: Callable[..., Any], tool: Any, args: Args, kwargs: Kwargs) -> Any:
        with _ToolRun(read, tool, args, kwargs) as run:
            run.result = run.function(wrapped).call(*args, **kwargs)
            return run.result

    return run_tool


def _async(read: Reader) -> Callable[..., Any]:
    async def run_tool(wrapped: Callable[..., Any], tool: Any, args: Args, kwargs: Kwargs) -> Any:
        with _ToolRun(read, tool, args, kwargs) as run:
            run.result = await run.function(wrapped).call_async(*args, **kwargs)
            return run.result

    return run_tool


def _code_of(tool: Any) -> object:
    return next(filter(None, (getattr(tool, name, None) for name in _CODE_ATTRIBUTES)), None)


def _unsanitized(result: Any) -> object:
    """smolagents turns text into a subclass with state of its own, and then back into text."""
    return result.to_raw() if type(result).__name__ == "AgentText" else result


def _by_name(parameters: Mapping[str, object], args: Args, kwargs: Kwargs) -> dict[str, object]:
    extra = {"args": args[len(parameters) :]} if len(args) > len(parameters) else {}
    return {**dict(zip(parameters, args, strict=False)), **extra, **kwargs}


def _read_smolagents(tool: Any, args: Args, kwargs: Kwargs) -> tuple[str, Mapping[Any, object]]:
    kwargs = {key: value for key, value in kwargs.items() if key != "sanitize_inputs_outputs"}
    if len(args) == 1 and not kwargs and type(args[0]) is dict and args[0].keys() <= tool.inputs.keys():
        return str(tool.name), args[0]
    return str(tool.name), _by_name(tool.inputs, args, kwargs)


def _read_autogen(tool: Any, args: Args, kwargs: Kwargs) -> tuple[str, Mapping[Any, object]]:
    return str(tool.name), args[0] if args else kwargs["args"]


def _read_crewai_run(tool: Any, args: Args, kwargs: Kwargs) -> tuple[str, Mapping[Any, object]]:
    return _crewai_name(tool), _by_name(getattr(tool.args_schema, "model_fields", {}), args, kwargs)


def _read_crewai_invoke(tool: Any, args: Args, kwargs: Kwargs) -> tuple[str, Mapping[Any, object]]:
    given = args[0] if args else kwargs.get("input")
    return _crewai_name(tool), given if type(given) is dict else {"input": given}


def _crewai_name(tool: Any) -> str:
    """CrewAI offers "Stock Level" to the model as "stock_level"."""
    sanitize = getattr(sys.modules.get("crewai.utilities.string_utils"), "sanitize_tool_name", str)
    return str(sanitize(tool.name))


def _crewai_failure(result: Any) -> tuple[str, str] | None:
    """A CrewAI tool may return its failure instead of raising it."""
    failure = getattr(sys.modules.get("crewai.tools.tool_failure"), "ToolFailure", None)
    return ("ToolFailure", result.message) if failure and issubclass(type(result), failure) else None


def smolagents_call(wrapped: Callable[..., Any], tool: Any, args: Args, kwargs: Kwargs) -> Any:
    """The final answer is the model's own, and passing it on has no effect."""
    with _ToolRun(_read_smolagents, tool, args, kwargs) as run:
        is_final = type(tool).__name__ == "FinalAnswerTool"
        run.result = (wrapped if is_final else run.function(wrapped).call)(*args, **kwargs)
        return run.result


autogen_run = _async(_read_autogen)
crewai_run, crewai_arun = _sync(_read_crewai_run), _async(_read_crewai_run)
crewai_invoke, crewai_ainvoke = _sync(_read_crewai_invoke), _async(_read_crewai_invoke)
