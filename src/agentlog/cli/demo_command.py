"""`demo`."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import click

from agentlog import dashboard, faults, settings
from agentlog.cli.console import print_text
from agentlog.cli.options import require_extra
from agentlog.demo import demo_model
from agentlog.journal import holds, store
from agentlog.supervisor.traced_process import FORWARDED, Ending, supervise

NOTHING_RECORDED = "nothing was recorded; agentlog doctor says why"
TOUR = """\
Dashboard: {link}

The demo agent will pause before its second model call, whose reply would crash it. In the page:
  1. Open the paused call, and add "Never exceed 1." to its prompt.
  2. Fork it, expecting "1.0".
  3. Resume the agent. It sends its own prompt, and crashes.
  4. Compare the two.
Press Ctrl-C to stop."""


@click.command()
@click.option(
    "--dashboard", "is_live", is_flag=True, help="Pause the agent at a model call, and serve the dashboard."
)
def demo(is_live: bool) -> None:
    """Run a buggy agent and print its context.

    Its model is a built-in stand-in, so it needs no key.

    \b
    Example:
      agentlog demo
    """
    if is_live:
        require_extra("dashboard", *dashboard.NEEDS)
    app = settings.current().store / "demo" / "app.py"
    store.create_folder(app.parent)
    # A copy, so that it runs as a program of the user's own would, and can be edited and replayed.
    store.write_whole(app, (resources.files("agentlog.demo") / app.name).read_text("utf-8"))
    with demo_model.serving() as url:
        if is_live:
            _show_dashboard(app, url)
        else:
            _show_context(app, url)


def _show_context(app: Path, url: str) -> None:
    faults.say(f"running {os.path.relpath(app)}, which crashes\n")
    context_file = _run(app, url).context_file
    if context_file is None:
        raise click.ClickException(NOTHING_RECORDED)
    click.echo(err=True)
    faults.say(f"the traceback says where; {os.path.relpath(context_file)} says why:\n")
    print_text(context_file.read_text(encoding="utf-8"))


def _show_dashboard(app: Path, url: str) -> None:
    from agentlog.dashboard.http_server import Server

    # Once the agent has ended, forks are sent by this process.
    os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY=demo_model.new_key())
    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
    server = Server(0)
    threading.Thread(target=server.run, daemon=True).start()

    def begin_paused(launch: Path) -> None:
        with holds.locked_pause(launch, create=True) as mark:
            assert mark is not None
            holds.add_passes(mark, 1)
        click.echo(TOUR.format(link=server.link))

    handlers = {number: signal.getsignal(number) for number in FORWARDED}
    handlers[signal.SIGINT] = signal.default_int_handler  # A shell ignores it for a background job.
    ending = _run(app, url, begin_paused)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if ending.launch is None:
        raise click.ClickException(NOTHING_RECORDED)
    if ending.closed.signal:
        raise click.Abort
    faults.say("the agent has ended; the dashboard stays until Ctrl-C")
    threading.Event().wait()


def _run(app: Path, url: str, before: Callable[[Path], None] | None = None) -> Ending:
    with contextlib.chdir(app.parent):
        return supervise([sys.executable, app.name], variables={demo_model.URL_VARIABLE: url}, before=before)
