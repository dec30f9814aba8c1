"""Reports an MCP tool's arguments and result, in the client and in the server."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.capture import switch
from agentlog.capture.spans.span_values import named_arguments
from agentlog.capture.state import recorder
from agentlog.capture.tools import tool_reports
from agentlog.capture.tools.tool_reports import ToolReport
from agentlog.faults import contained
from agentlog.originals import os
from agentlog.wire.loose import mapping
from agentlog_instrumentors.frameworks import mcp_results
from agentlog_instrumentors.patches import Args, Kwargs

# A traced server needs these to join this run, and to keep no more than this run does.
_FOR_SERVERS = (
    switch.PARENT_VARIABLE,
    "AGENTLOG_DIR",
    "AGENTLOG_MAX_MB",
    "AGENTLOG_REDACT",
    "AGENTLOG_VALUES",
)


def server_environment(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    """The client gives a server that it starts only a few variables, such as PATH."""
    return {
        **{name: os.environ[name] for name in _FOR_SERVERS if name in os.environ},
        **wrapped(*args, **kwargs),
    }


async def call_tool(wrapped: Callable[..., Any], session: Any, args: Args, kwargs: Kwargs) -> Any:
    with ToolReport(args[1] if len(args) > 1 else kwargs.get("arguments")) as report:
        result = _noted(report, await wrapped(*args, **kwargs))
        with contained("recording an MCP tool's error"):
            _tell_its_step(args[0] if args else kwargs["name"], report)
        return result


def _tell_its_step(name: str, report: ToolReport) -> None:
    errors = recorder.state.server_errors
    if report.complaint is not None:
        errors.add(name, named_arguments(report.arguments), report.complaint)
    elif errors.has_any_of(name):
        errors.take(name, named_arguments(report.arguments))  # A retry may have worked.


async def serve(wrapped: Callable[..., Any], middleware: Any, args: Args, kwargs: Kwargs) -> Any:
    request = args[0] if args else kwargs.get("ctx")
    if getattr(request, "method", None) != "tools/call":
        return await wrapped(*args, **kwargs)
    with ToolReport(mapping(getattr(request, "params", None)).get("arguments")) as report:
        return _noted(report, await wrapped(*args, **kwargs))


async def run_tool(wrapped: Callable[..., Any], server: Any, args: Args, kwargs: Kwargs) -> Any:
    """The server turns a tool's exception into a result before its span can see it."""
    try:
        return await wrapped(*args, **kwargs)
    except Exception as error:
        if (report := tool_reports.current()) is not None:
            is_wrapping = type(error).__name__ == "UnexpectedToolError"
            report.error = (error.__cause__ if is_wrapping else None) or error
        raise


def _noted(report: ToolReport, result: Any) -> Any:
    if switch.on:
        with contained("recording an MCP tool's result"):
            dump = getattr(result, "model_dump", None)
            data = mapping(dump(by_alias=True, exclude_none=True, warnings=False) if dump else result)
            if data.get("isError"):
                report.complaint = mcp_results.complaint(data)
            elif "content" in data or "structuredContent" in data:
                report.result = mcp_results.value(data)
    return result
