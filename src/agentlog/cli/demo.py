"""`demo`."""

from __future__ import annotations

import contextlib
import os
import secrets
import sys
from importlib import resources

import click

from agentlog import faults, settings
from agentlog.cli.printing import print_text
from agentlog.demo import model
from agentlog.journal import store
from agentlog.replay.supervisor import supervise


@click.command()
def demo() -> None:
    """Run a buggy agent and print its context.

    Its model is a built-in stand-in, so it needs no key.

    \b
    Example:
      agentlog demo
    """
    folder = settings.current().store / "demo"
    store.create_folder(folder)
    # A copy, so that it runs as a program of the user's own would, and can be edited and replayed.
    store.write_whole(folder / "app.py", (resources.files("agentlog.demo") / "app.py").read_text("utf-8"))
    faults.say(f"running {os.path.relpath(folder / 'app.py')}, which crashes\n")
    with model.serving() as address, contextlib.chdir(folder):
        variables = {"DEMO_MODEL_ADDRESS": address, "DEMO_API_KEY": f"sk-{secrets.token_hex(24)}"}
        ending = supervise([sys.executable, "app.py"], variables=variables)
    if ending.context_file is None:
        raise click.ClickException("nothing was recorded; agentlog doctor says why")
    click.echo(err=True)
    faults.say(f"the traceback says where; {os.path.relpath(ending.context_file)} says why:\n")
    print_text(ending.context_file.read_text(encoding="utf-8"))
