"""`serve`."""

from __future__ import annotations

import click

from agentlog import dashboard
from agentlog.cli.options import require_extra


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=dashboard.DEFAULT_PORT,
    show_default=True,
    help="The port on 127.0.0.1; 0 takes any free one.",
)
def serve(port: int) -> None:
    """Serve the dashboard and its HTTP API.

    The printed link signs a browser in. Other clients send its token as "Authorization: Bearer TOKEN".
    AGENTLOG_TOKEN sets the token.

    \b
    Example:
      agentlog serve
    """
    require_extra("dashboard", *dashboard.NEEDS)
    from agentlog.dashboard.http_server import Server

    server = Server(port)
    click.echo(f"Dashboard: {server.link}\nToken: {server.token}\nPress Ctrl-C to stop.")
    server.read_ahead()
    server.run()
