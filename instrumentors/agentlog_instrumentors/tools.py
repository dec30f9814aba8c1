"""Records the program's own tools."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["ToolsInstrumentor"]


class ToolsInstrumentor(Instrumentor):
    """Turns on `@tool`, `@trace`, `tool_call` and `llm_call`, and wraps what AGENTLOG_TOOLS names."""

    _name = "agentlog_tools"
