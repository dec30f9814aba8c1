"""`show`."""

from __future__ import annotations

import click
import msgspec

from agentlog.cli.console import outline, print_json, print_text
from agentlog.cli.options import json_option, load
from agentlog.journal.lookup import find_step
from agentlog.views.detail import body_of, step_detail
from agentlog.views.listing import Row


@click.command()
@click.argument("session")
@click.argument("step")
@click.option("--request", is_flag=True, help="Print the JSON body that a model call sent.")
@click.option(
    "--response", is_flag=True, help="Print the JSON body of its reply, with a stream joined into one."
)
@json_option
def show(session: str, step: str, request: bool, response: bool, as_json: bool) -> None:
    """Print one step in full.

    A model call comes with its request as the model saw it, its reply, and what changed since the call
    before. STEP is a number, or SESSION_ID:NUMBER for a step of a child session.

    \b
    Example:
      agentlog show latest 2
      agentlog show latest 2 --request
    """
    if request and response:
        raise click.UsageError("give --request or --response, not both")
    recording = load(session)
    found = find_step(recording, step)
    if request or response:
        body = body_of(found, "request" if request else "response")
        print_text(msgspec.json.format(body, indent=-1 if as_json else 2).decode())
    elif as_json:
        print_json(step_detail(found, recording))
    else:
        print_text("\n".join(_lines(step_detail(found, recording))))


def _lines(detail: Row) -> list[str]:
    if detail["tag"] != "llm":
        return list(outline(detail))
    from agentlog.views.model_call_text import SECTIONS, model_call_lines

    said_whole = ("out", "tool_calls", "finish") if "reply" in detail else ()
    facts = {key: item for key, item in detail.items() if key not in (*SECTIONS, *said_whole)}
    return [*outline(facts), *model_call_lines(detail)]
