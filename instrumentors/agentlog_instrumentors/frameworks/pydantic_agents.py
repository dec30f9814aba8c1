"""Turns Pydantic AI's own spans on, and reports its tools' arguments and results."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from opentelemetry.metrics import NoOpMeterProvider

from agentlog import settings
from agentlog.capture import switch
from agentlog.capture.tools.framework_functions import ToolFunction
from agentlog.capture.tools.tool_reports import ToolReport
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def choose_settings(wrapped: Callable[..., Any], agent: Any, args: Args, kwargs: Kwargs) -> Any:
    """The program's own choice stands, also where it turned one agent's spans off."""
    chosen = wrapped(*args, **kwargs)
    if chosen is None and switch.on:
        with contained("switching on Pydantic AI's spans"):
            return None if agent.instrument is False else _our_settings()
    return chosen


async def run_tool(wrapped: Callable[..., Any], capability: Any, args: Args, kwargs: Kwargs) -> Any:
    with contained("finding a tool's function"):
        if "handler" in kwargs:
            code = _code_of(args[0] if args else kwargs["ctx"], kwargs["call"].tool_name)
            kwargs = {**kwargs, "handler": ToolFunction(kwargs["handler"], code).call_async}
    with ToolReport(kwargs.get("args")) as report:
        report.result = await wrapped(*args, **kwargs)
        return report.result


def _code_of(run: Any, name: str) -> object:
    tool = (getattr(run.tool_manager, "tools", None) or {}).get(name)
    while hasattr(tool, "source_tool"):
        tool = tool.source_tool  # type: ignore[union-attr]
    schema = getattr(getattr(tool, "call_func", None), "__self__", None)
    return getattr(schema, "function", None)


@functools.cache
def _our_settings() -> Any:
    return sys.modules["pydantic_ai.models.instrumented"].InstrumentationSettings(
        meter_provider=NoOpMeterProvider(),
        include_content=settings.current().content_on_spans,
        include_binary_content=False,
        include_model_request_parameters=False,
    )
