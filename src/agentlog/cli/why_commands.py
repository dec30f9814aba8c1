"""`why` and `flow`."""

from __future__ import annotations

import click

from agentlog.cli.console import print_json, print_text
from agentlog.cli.options import about_option, json_option, load, session_argument


@click.command()
@session_argument
@about_option
@json_option
def why(session: str, about: str | None, as_json: bool) -> None:
    """Find the first step that went wrong, and what caused it.

    The cause is in the harness (your code built a bad request), in a tool or in the model, or else it is
    undetermined. If the record does not single out a step, it lists the likeliest.

    \b
    Example:
      agentlog why latest~1
      agentlog why --about 1,200
    """
    from agentlog.views import why as view  # Listing the commands should not load the views.

    verdict = view.why(load(session), about=about)
    if as_json:
        print_json(verdict)
    else:
        print_text(view.why_text(verdict))


@click.command()
@session_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "mermaid"], case_sensitive=False),
    help="Default: text.",
)
@json_option
def flow(session: str, form: str | None, as_json: bool) -> None:
    """Show the data passed between agents, up to the failure.

    \b
    Example:
      agentlog flow --format mermaid > flow.mmd
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"give --json or --format {form}, not both")
    from agentlog.views import flow as view
    from agentlog.views.flow_drawing import flow_mermaid, flow_text

    found = view.flow(load(session))
    if as_json or form == "json":
        print_json(found)
    else:
        print_text(flow_mermaid(found) if form == "mermaid" else flow_text(found))
