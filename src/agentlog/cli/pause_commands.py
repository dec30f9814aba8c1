"""`pause`, `resume` and `step`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from agentlog import settings
from agentlog.cli.console import print_json, print_text
from agentlog.cli.options import json_option
from agentlog.journal import lookup
from agentlog.journal.holds import Held
from agentlog.short_text import counted
from agentlog.supervisor import pause as pausing

MAX_STEPS_NAMED = 5

running_argument = click.argument("session", required=False)


@click.command()
@running_argument
@json_option
def pause(session: str | None, as_json: bool) -> None:
    """Pause a running program before its next model call.

    SESSION is the newest running one by default. Run this again to see which calls are waiting.

    \b
    Example:
      agentlog pause
      agentlog steps
    """
    state = pausing.pause(_launch(session))
    if state.held:
        first = _label(state.held[0], state)
        text = (
            f"is paused at {_steps(state.held, state)}; see agentlog show {state.session} {first} --request"
        )
    elif state.passes:
        text = _will_hold(state)
    else:
        text = "will pause before its next model call; calls already in progress continue"
    _report(state, text, as_json)


@click.command()
@running_argument
@json_option
def resume(session: str | None, as_json: bool) -> None:
    """Resume a paused program.

    \b
    Example:
      agentlog resume
    """
    launch = _launch(session)
    before = pausing.state(launch)
    text = f"resumed from {_steps(before.held, before)}" if before.held else "resumed"
    _report(pausing.resume(launch), text if before.paused else "was not paused", as_json)


@click.command()
@running_argument
@json_option
def step(session: str | None, as_json: bool) -> None:
    """Send one model call of a paused program, then pause again.

    That is the call that has waited longest, or else the next one that the program makes.

    \b
    Example:
      agentlog step
    """
    launch = _launch(session)
    before = pausing.state(launch)
    state = pausing.step(launch)
    gone = [held for held in before.held if held not in state.held]
    text = f"sends {_steps(gone, state)}, and stays paused" if gone else "sends one call, and stays paused"
    _report(
        state,
        _will_hold(state) if state.passes else text,
        as_json,
    )


def _launch(session: str | None) -> Path:
    folder = settings.current().store
    return pausing.newest_running(folder) if session is None else lookup.find(folder, session)[0]


def _report(state: pausing.State, text: str, as_json: bool) -> None:
    if as_json:
        print_json(state.as_json())
    else:
        print_text(f"{state.session} {text}")
        for fork in state.waits_for:
            print_text(f"It is sending the fork {fork}, and waits until that ends or is cancelled.")


def _steps(found: Sequence[Held], state: pausing.State) -> str:
    named = ", ".join(_label(held, state) for held in found[:MAX_STEPS_NAMED])
    more = f" and {len(found) - MAX_STEPS_NAMED} more" if len(found) > MAX_STEPS_NAMED else ""
    return f"step{'s' * (len(found) > 1)} {named}{more}"


def _label(held: Held, state: pausing.State) -> str:
    return str(held.step) if held.session == state.session else f"{held.session}:{held.step}"


def _will_hold(state: pausing.State) -> str:
    return f"will pause after {counted(state.passes, 'more model call')}"
