"""Records the tool calls of MCP clients and servers."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["MCPInstrumentor"]


class MCPInstrumentor(Instrumentor):
    """The mcp package makes the spans. This gives the journal their arguments, results and exceptions."""

    _name = "agentlog_mcp"
