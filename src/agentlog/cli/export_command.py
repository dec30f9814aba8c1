"""`export`."""

from __future__ import annotations

import click

from agentlog.cli.console import print_json, print_rows, with_progress
from agentlog.cli.options import json_option, load, session_argument
from agentlog.views.fields import export_row


@click.command()
@session_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "otlp-json"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="A flat row for each step, or the spans with their full messages.",
)
@json_option
def export(session: str, form: str, as_json: bool) -> None:
    """Write a session to standard output, for other tools.

    \b
    Example:
      agentlog export > steps.jsonl    # pandas.read_json("steps.jsonl", lines=True)
      agentlog export latest~1 --format otlp-json > trace.json
    """
    recording = load(session)
    if form == "jsonl":
        print_rows(export_row(step, recording) for step in with_progress(recording.steps, "Exporting"))
    else:
        from agentlog.capture.spans.span_writer import otlp_json

        print_json(otlp_json(recording))
