"""Records the tool calls of MCP clients and servers."""

from agentlog_instrumentors.frameworks.patched import PatchedFrameworkInstrumentor

__all__ = ["MCPInstrumentor"]


class MCPInstrumentor(PatchedFrameworkInstrumentor):
    """The mcp package makes the spans. This gives the journal their arguments, results and exceptions."""

    _distribution = "mcp"
    _targets = {  # noqa: RUF012
        "mcp.client.session": {"ClientSession.call_tool": "mcp_tools:call_tool"},
        "mcp.server._otel": {"OpenTelemetryMiddleware.__call__": "mcp_tools:serve"},
        "mcp.server.mcpserver.server": {"MCPServer.call_tool": "mcp_tools:run_tool"},
    }
