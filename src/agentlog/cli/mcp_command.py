"""`mcp`."""

from __future__ import annotations

import click

from agentlog.cli.options import allow_effects_option, require_extra


@click.command()
@click.option("--allow-run", is_flag=True, help="Add the tools that run code: replay and probe.")
@allow_effects_option
def mcp(allow_run: bool, allow_effects: bool) -> None:
    """Serve recorded runs to a coding agent, with MCP over stdio.

    Without --allow-run, every tool only reads.

    \b
    Example, as a command in the agent's MCP settings:
      agentlog mcp
    """
    if allow_effects and not allow_run:
        raise click.UsageError("--allow-effects is for the tools that --allow-run adds")
    require_extra("mcp", "mcp")
    from agentlog.mcp.stdio_server import serve

    serve(allow_run=allow_run, allow_effects=allow_effects)
