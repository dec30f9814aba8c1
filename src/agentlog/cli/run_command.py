"""`run`."""

from __future__ import annotations

import os
import signal

import click

from agentlog import faults
from agentlog.cli.options import timeout_option
from agentlog.journal.store import root_id
from agentlog.supervisor.traced_process import Ending, supervise

TIMED_OUT, NOT_RUNNABLE, NOT_FOUND, SIGNALLED = 124, 126, 127, 128


@click.command(context_settings={"allow_interspersed_args": False})
@timeout_option
@click.argument("command", nargs=-1, required=True)
def run(timeout: float | None, command: tuple[str, ...]) -> int:
    """Run a command and record it. Exits with the command's status.

    \b
    Example:
      agentlog run --timeout 60 -- python app.py
    """
    try:
        ending = supervise(command, timeout=timeout)
    except OSError as error:
        faults.say(f"cannot run {command[0]!r}: {error.strerror}")
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE
    return report(ending)


def report(ending: Ending) -> int:
    """Says how a failed run ended, and returns the status that a shell would give it."""
    closed = ending.closed
    if closed.timeout:
        status, how = TIMED_OUT, f"timed out after {closed.timeout:g} s"
    elif closed.signal:
        status, how = SIGNALLED + signal.Signals[closed.signal], f"was killed by {closed.signal}"
    else:
        status, how = closed.exit_code or 0, f"exited with {closed.exit_code}"
    if status and ending.context_file:
        faults.say(f"the program {how}; read {os.path.relpath(ending.context_file)}")
    elif status and ending.launch:
        faults.say(f"the program {how}; see agentlog context {root_id(ending.launch)}")
    return status
