"""`fork`."""

from __future__ import annotations

import re
import sys
from dataclasses import replace
from typing import Any, BinaryIO

import click

from agentlog import settings
from agentlog.cli.console import print_json, print_text, say
from agentlog.cli.options import (
    TakesCommand,
    allow_effects_option,
    given_command,
    json_option,
    live_tool_option,
    load,
)
from agentlog.cli.run_command import report as report_ending
from agentlog.journal import lookup, reader
from agentlog.replay.fork import paused_fork, resend
from agentlog.replay.fork.continuation import fork_and_continue
from agentlog.replay.fork.edited_messages import MAX_BYTES, read_edit
from agentlog.replay.fork.fork_request import Edit, recorded_call
from agentlog.replay.replay_report import findings
from agentlog.replay.scope import scope_of
from agentlog.replay.shared_state import DIVERGED
from agentlog.short_text import clip
from agentlog.views.comparison.fork_report import fork_report, report_lines
from agentlog.views.listing import Row
from agentlog.wire.loose import parsed

NO_REPLY = 1

_SETTING = re.compile(r"\s*([\w-]+(?:\.[\w-]+){0,9})\s*=\s*(.+?)\s*", re.DOTALL)
_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def _settings(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    found = {}
    for text in given:
        if not (match := _SETTING.fullmatch(text.encode(errors="replace").decode())):
            raise click.BadParameter(f'"{text}" is not NAME=VALUE, such as temperature=0.2')
        # JSON requires a digit before the decimal point, but people type ".5".
        value = re.sub(r"^(-?)\.(?=\d+$)", r"\g<1>0.", match[2])
        found[match[1]] = _PYTHON_WORDS.get(value, parsed(value))
    return found


@click.command(cls=TakesCommand)
@click.argument("session")
@click.argument("step")
@click.option(
    "--messages",
    type=click.File("rb"),
    metavar="FILE",
    help="JSON: an array of messages, or a whole request. - is standard input.",
)
@click.option("--model", metavar="NAME", help="Ask this model instead.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="Change a field of the request; null removes it. May be repeated.",
)
@click.option("--notes", default="", metavar="TEXT", help="What you are trying; kept with the fork.")
@click.option("--expect", metavar="TEXT", help="What the reply should contain, in any letter case.")
@click.option(
    "--samples",
    type=click.IntRange(1, resend.MAX_SAMPLES),
    metavar="N",
    help="Send the original and the edited request N times each, and compare pass rates.",
)
@click.option(
    "--continue", "goes_on", is_flag=True, help="Replay the program up to STEP, and run it live from there."
)
@live_tool_option
@allow_effects_option
@json_option
def fork(
    session: str,
    step: str,
    messages: BinaryIO | None,
    model: str | None,
    changes: dict[str, Any],
    notes: str,
    expect: str | None,
    samples: int | None,
    goes_on: bool,
    live_tools: tuple[str, ...],
    allow_effects: bool,
    as_json: bool,
) -> int:
    """Resend one model call, edited, as a new session.

    This calls the model, through the program's own client while it is paused, and otherwise with the key
    and address in your environment. What you do not edit stays as recorded.
    Exits 1 if the edited request got no reply; with --continue, as the program does.

    \b
    Example:
      agentlog show latest 2 --request > request.json
      agentlog fork latest 2 --messages request.json --expect "refund" --samples 10
    """
    if goes_on and samples:
        raise click.UsageError("give --samples or --continue, not both")
    if not goes_on and (live_tools or allow_effects or given_command()):
        raise click.UsageError("--live-tool, --allow-effects and a command are for --continue")
    parent = load(session)
    found = lookup.find_step(parent, step)
    form = recorded_call(found).form
    edit = read_edit(messages.read(MAX_BYTES + 1), messages.name, form) if messages else Edit()
    edit = replace(edit, settings=changes | ({"model": model} if model else {}))
    if goes_on:
        outcome = fork_and_continue(
            parent := scope_of(load(found.session.info.id)).part,
            found,
            edit,
            notes=notes,
            expected=expect,
            command=given_command(),
            live_tools=live_tools,
            allow_effects=allow_effects,
            output=sys.stderr.buffer if as_json else None,
            say=say,
        )
        say(findings(outcome))
        if not outcome.went_live:
            say([f"the program never reached step {found.number}, so the fork did not run"])
        _print(fork_report(parent, outcome.recording), as_json)
        if outcome.divergence:
            return DIVERGED
        return report_ending(outcome.ending) or (0 if outcome.went_live else DIVERGED)
    home = lookup.find(settings.current().store, parent.session.info.id)[0]
    launch = paused_fork.fork(home, found, edit, notes=notes, expected=expect, samples=samples or 0)
    report = fork_report(parent, reader.read(launch))
    say(report["caveats"])
    if errors := report["errors"]:
        which = f"{len(errors)} of {2 * samples} calls failed; the first" if samples else "the call failed"
        say([f"{which}: {clip(errors[0], 300)}"])
    _print(report, as_json)
    return NO_REPLY if report["reply"] is None else 0


def _print(report: Row, as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        print_text("\n".join(report_lines(report)))
