"""`fix`."""

from __future__ import annotations

import json
import sys

import click

from agentlog.cli.console import print_text
from agentlog.cli.options import (
    TakesCommand,
    allow_effects_option,
    find,
    given_command,
    json_option,
    session_argument,
)


@click.command(cls=TakesCommand)
@session_argument
@click.option("--verify", is_flag=True, help="Apply the patch to a temporary copy, and replay the run there.")
@allow_effects_option
@json_option
def fix(session: str, verify: bool, allow_effects: bool, as_json: bool) -> int:
    """Print a patch for a crash, with the evidence on stderr.

    No file is changed. Exits 1 if there is no sound fix, or if the replay does not confirm it.

    \b
    Example:
      agentlog fix --verify > fix.patch && git apply fix.patch
    """
    from agentlog.replay.fix.fixer import fix_session

    if allow_effects and not verify:
        raise click.UsageError("--allow-effects is for --verify")
    if given_command() and not verify:
        raise click.UsageError("a command is for --verify")
    launch, info = find(session)
    found = fix_session(launch, info.id, verify=verify, allow_effects=allow_effects, command=given_command())
    if as_json:
        row = {"code": found.code, "explanation": found.explanation, "by": found.by, "replay": found.replay}
        print_text(json.dumps({"session": info.id, **row}, separators=(",", ":")))
    else:
        if found.code and sys.stdout.isatty():
            print_text(found.code.replace("\r\n", "\n"))
        else:
            # The file's own bytes, or the patch would not apply.
            click.echo(found.code.encode(errors="surrogateescape"), nl=False)
        click.echo(found.explanation.encode(), err=True)
    return 0 if found.code and found.replay in (None, "verified") else 1
