"""The arguments and options that commands share."""

from __future__ import annotations

import importlib.util

import click

from agentlog import settings
from agentlog.journal import catalog
from agentlog.journal.recording import Recording

session_argument = click.argument("session", default=catalog.LATEST)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def load(session: str) -> Recording:
    return catalog.load(settings.current().store, session)


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise click.ClickException(f"this needs the {extra} extra; in a clone, run: pip install '.[{extra}]'")
