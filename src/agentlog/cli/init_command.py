"""`init`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from agentlog import checkouts
from agentlog.agent_setup import project_files
from agentlog.cli.console import print_text, say
from agentlog.cli.mcp_command import missing_sdk


@click.command()
@click.option("--allow-run", is_flag=True, help="Let the MCP server replay and probe, which runs code.")
def init(allow_run: bool) -> int:
    """Set this repository up for coding agents.

    Adds an MCP server to .mcp.json, and writes a skill that teaches context, probe and replay.
    The files can be committed. What they already hold is kept, so it is safe to run again.

    \b
    Example:
      agentlog init
    """
    project, problems = checkouts.project_of(Path.cwd()), []
    for name in project_files.wanted_in(project):
        try:
            done = project_files.set_up(project, name, allow_run=allow_run)
        except project_files.SetupRefused as refusal:
            problems.append(str(refusal))
        except OSError as error:
            problems.append(f"cannot set up {name}: {error.strerror}")
        else:
            print_text(f"{done} {os.path.relpath(project / name)}")
            if done == "kept" and allow_run and name in project_files.MCP_FILES:
                say([f'{name} has the server already; see that its "args" include --allow-run'])
    say(problems)
    say(filter(None, [missing_sdk()]))
    return 2 if problems else 0
