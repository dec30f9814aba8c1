"""commands.md, from each command's `--help`."""

import click

from agentlog.cli import agentlog
from tests.manual.markdown import fenced

INTRODUCTION = """\
`SESSION` is an id, a unique prefix of one, an agent's or task's name (its newest session), `latest` (the
default) or `latest~1` for the run before. `NAME~N` is an earlier session of that name, and `NAME@failed`
the newest that failed; `latest@failed` is the newest run in which anything did.
A session includes its children. `STEP` is the number that
every command prints. Each session counts from 1, so a child's step is `SESSION_ID:N`; the number alone
is enough if only one step has it.

A command that refuses its input prints one line and exits 2."""


def paragraphs():
    root = click.Context(agentlog, info_name="agentlog", terminal_width=100, **agentlog.context_settings)
    yield from ("# Commands", fenced("text", agentlog.get_help(root)), INTRODUCTION)
    for name in agentlog.list_commands(root):
        command = agentlog.get_command(root, name)
        context = click.Context(command, parent=root, info_name=name, help_option_names=[])
        yield from (f"## {name}", fenced("text", command.get_help(context)))
