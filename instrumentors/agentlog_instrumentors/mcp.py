"""Records the tool calls of MCP clients and servers."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["MCPInstrumentor"]


class MCPInstrumentor(Instrumentor):
    """Records the arguments, results and exceptions of MCP tool calls. The mcp package makes the spans."""

    _name = "agentlog_mcp"
