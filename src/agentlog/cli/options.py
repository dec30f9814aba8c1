"""The arguments and options that commands share."""

from __future__ import annotations

import contextlib
import gc
import importlib.util
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from agentlog import settings
from agentlog.journal import lookup, nearby_stores, reader
from agentlog.journal.recording import Recording

session_argument = click.argument("session", default=lookup.LATEST)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
about_option = click.option(
    "--about", metavar="TEXT", help="A wrong value: show where it was used, and where it first came from."
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="S",
    help="Stop the program after S seconds.",
)
live_tool_option = click.option(
    "--live-tool",
    "live_tools",
    multiple=True,
    metavar="NAME",
    help="Run this tool instead of using its recorded result.",
)
allow_effects_option = click.option(
    "--allow-effects", is_flag=True, help="Let the program write, post and start processes for real."
)

_COMMAND = "agentlog.command"


class TakesCommand(click.Command):
    """Keeps what follows `--` apart, since SESSION may be left out. `given_command` returns it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_COMMAND] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- CMD...]"]


def given_command() -> list[str]:
    return list(click.get_current_context().meta[_COMMAND])


def find(session: str) -> lookup.Entry:
    """An id that this store lacks is looked for in the repository's other stores."""
    try:
        return lookup.find(settings.current().store, session)
    except reader.JournalError:
        for other in nearby_stores.others() if session.strip().startswith("sess_") else ():
            with contextlib.suppress(reader.JournalError):
                found = lookup.find(other, session)
                settings.use_store(other)
                return found
        raise


def load(session: str, read: Callable[[Path, str], Recording] = reader.read) -> Recording:
    launch, info = find(session)
    with without_collection():
        return read(launch, info.id)


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """A command keeps what it reads until it ends, so garbage collection would only waste time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise click.ClickException(f"this needs the {extra} extra; in a clone, run: pip install '.[{extra}]'")
