"""The arguments and options that commands share."""

from __future__ import annotations

import gc
import importlib.util
from collections.abc import Callable
from pathlib import Path

import click

from agentlog import settings
from agentlog.journal import catalog, reader
from agentlog.journal.recording import Recording

session_argument = click.argument("session", default=catalog.LATEST)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def load(session: str, read: Callable[[Path, str], Recording] = reader.read) -> Recording:
    launch, info = catalog.find(settings.current().store, session)
    # A command keeps what it reads until it ends, so the collector would walk it again and again in vain.
    gc.disable()
    try:
        return read(launch, info.id)
    finally:
        gc.freeze()
        gc.enable()


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise click.ClickException(f"this needs the {extra} extra; in a clone, run: pip install '.[{extra}]'")
