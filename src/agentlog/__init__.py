"""Records what an agent did as OpenTelemetry spans, and tells a coding agent why it failed.

The names in `__all__` are the public interface. Every submodule is internal.
PYTEST_DONT_REWRITE, or pytest warns when a package with a plugin was imported before it.
"""

from agentlog.capture.startup import entry_points as _entry_points
from agentlog.capture.startup.entry_points import disable, enable
from agentlog.capture.switch import is_enabled

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest of this import.
if TYPE_CHECKING:
    from agentlog import dashboard
    from agentlog.api.call_blocks import llm_call, tool_call
    from agentlog.api.decorators import tool, trace
    from agentlog.api.invariants import InvariantError, invariant
    from agentlog.api.jsonl_copy import close_file, to_file
    from agentlog.api.log_entries import log, log_error, log_vars
    from agentlog.api.outcomes import outcome
    from agentlog.api.session_comparison import quick_validate, validate_refactoring
    from agentlog.api.session_scope import end_session, session, start_session
    from agentlog.api.session_views import (
        get_context,
        get_debug_context,
        summary,
        token_summary,
        visualize_agent_flow,
    )
    from agentlog.capture.crashes.exception_processor import ExceptionSpanProcessor
    from agentlog.replay.fix.fix_api import fix_this_crash
    from agentlog.result_types import (
        Decision,
        LLMCallResult,
        StepSummary,
        TokenSummary,
        ToolCallResult,
        Validation,
    )
    from agentlog.values import register_describer
    from agentlog_exporters.transcripts import FileTracer, Tracer, add_tracer

__version__ = "0.1.0"

install = enable
"""Another name for `enable`."""

__all__ = [
    "Decision",
    "ExceptionSpanProcessor",
    "FileTracer",
    "InvariantError",
    "LLMCallResult",
    "StepSummary",
    "TokenSummary",
    "ToolCallResult",
    "Tracer",
    "Validation",
    "add_tracer",
    "close_file",
    "dashboard",
    "disable",
    "enable",
    "end_session",
    "fix_this_crash",
    "get_context",
    "get_debug_context",
    "install",
    "invariant",
    "is_enabled",
    "llm_call",
    "log",
    "log_error",
    "log_vars",
    "outcome",
    "quick_validate",
    "register_describer",
    "session",
    "start_session",
    "summary",
    "to_file",
    "token_summary",
    "tool",
    "tool_call",
    "trace",
    "validate_refactoring",
    "visualize_agent_flow",
]

_LAZY_NAMES = {
    "api.call_blocks": ("llm_call", "tool_call"),
    "api.jsonl_copy": ("close_file", "to_file"),
    "api.decorators": ("tool", "trace"),
    "api.invariants": ("InvariantError", "invariant"),
    "api.log_entries": ("log", "log_error", "log_vars"),
    "api.outcomes": ("outcome",),
    "api.session_views": (
        "get_context",
        "get_debug_context",
        "summary",
        "token_summary",
        "visualize_agent_flow",
    ),
    "api.session_scope": ("end_session", "session", "start_session"),
    "api.session_comparison": ("quick_validate", "validate_refactoring"),
    "capture.crashes.exception_processor": ("ExceptionSpanProcessor",),
    "replay.fix.fix_api": ("fix_this_crash",),
    "result_types": (
        "Decision",
        "LLMCallResult",
        "StepSummary",
        "TokenSummary",
        "ToolCallResult",
        "Validation",
    ),
    "values": ("register_describer",),
    "agentlog_exporters.transcripts": ("FileTracer", "Tracer", "add_tracer"),
}


def _load(name: str) -> object:
    if name == "dashboard":
        return __import__("agentlog.dashboard", fromlist=["start"])
    for place, names in _LAZY_NAMES.items():
        if name in names:
            module = place if place.startswith("agentlog_") else f"agentlog.{place}"
            globals()[name] = getattr(__import__(module, fromlist=[name]), name)
            return globals()[name]
    raise AttributeError(f"module 'agentlog' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # A type checker that saw this would accept any name.
    __getattr__ = _load
del TYPE_CHECKING

_entry_points.enable_at_import()
