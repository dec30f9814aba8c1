"""`mcp`."""

from __future__ import annotations

import click

from agentlog.cli.options import allow_effects_option

OLDEST_MCP = 2
_OWN_ENVIRONMENT = "uv tool install '.[mcp]'"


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
    if problem := missing_sdk():
        raise click.ClickException(problem)
    from agentlog.mcp.stdio_server import serve

    serve(allow_run=allow_run, allow_effects=allow_effects)


def missing_sdk() -> str | None:
    """Several agent frameworks hold the SDK at version 1, so an upgrade is not always the answer."""
    from importlib import metadata

    try:
        version = metadata.version("mcp")
    except metadata.PackageNotFoundError:
        return "the MCP server needs the mcp extra; in a clone, run: pip install '.[mcp]'"
    if int(version.partition(".")[0]) >= OLDEST_MCP:
        return None
    return (
        f"the MCP server needs mcp {OLDEST_MCP}.0 or later, and this environment has {version}; upgrade it,"
        f" or give the server an environment of its own: in a clone, run {_OWN_ENVIRONMENT}"
    )
