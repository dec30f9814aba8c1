"""`mcp`."""

from __future__ import annotations

import click

from agentlog.cli.options import require_extra


@click.command()
def mcp() -> None:
    """Serve recorded runs to a coding agent, with MCP over stdio.

    \b
    Example, as a command in the agent's MCP settings:
      agentlog mcp
    """
    require_extra("mcp", "mcp")
    from agentlog.mcp.stdio_server import serve

    serve()
