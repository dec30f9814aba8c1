"""`doctor`."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import click

from agentlog import settings
from agentlog.capture import otel_private, switch
from agentlog.capture.export import otlp
from agentlog.capture.models import unknown_calls
from agentlog.capture.provider import ownership
from agentlog.capture.startup import installation
from agentlog.cli.console import print_rows, print_table
from agentlog.cli.options import json_option
from agentlog.journal import reader, store
from agentlog.short_text import counted
from agentlog.values import redact_text
from agentlog_instrumentors.catalog import INTEGRATIONS


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Show what is instrumented, what is not, and where spans go.

    \b
    Example:
      AGENTLOG_TOOLS='tools:*' agentlog doctor
    """
    rows = [{"check": check, "state": redact_text(state)} for check, state in _findings()]
    if as_json:
        print_rows(rows)
    else:
        print_table(rows, ("check", "state"), whole=True)


def _findings() -> Iterator[tuple[str, str]]:
    current = settings.current()
    yield "agentlog", f"{metadata.version('agentlog-otel')} on Python {sys.version.split()[0]}"
    yield (
        "switch",
        "off: AGENTLOG, OTEL_SDK_DISABLED or OTEL_CONFIG_FILE says so"
        if switch.is_forbidden()
        else "on under agentlog run, opentelemetry-instrument or pytest --agentlog, or after enable()",
    )
    yield from (("setting", problem) for problem in current.problems)
    lacking = "; ".join(f"{need} does not work" for need in otel_private.missing())
    yield "opentelemetry", f"SDK {metadata.version('opentelemetry-sdk')}; {lacking or 'all hooks found'}"
    for name, integration in INTEGRATIONS.items():
        if installation.is_disabled(name):
            yield name, "not patched: OTEL_PYTHON_DISABLED_INSTRUMENTATIONS names it"
        else:
            yield from integration.diagnose()
    yield "store", _store_state(current.store)
    yield "values", "types and sizes only" if current.shapes_only else "recorded, after redaction"
    yield "export", _export_state()
    yield from _of_last_run(current.store)
    yield "messages", "in the store and on spans" if current.content_on_spans else "in full only in the store"
    if current.withheld:
        yield "withheld", f"{', '.join(sorted(current.withheld))} are kept off spans, as your variables ask"


def _of_last_run(folder: Path) -> Iterator[tuple[str, str]]:
    """Only a run can tell which library sets the provider, and which model calls were missed."""
    with contextlib.suppress(OSError, reader.JournalError):
        for launch in store.launches(folder)[:1]:
            for text in reader.read_excerpt(launch).notices:
                if text.startswith(ownership.NOTICE):
                    yield "provider", f"in the last run, {text.removeprefix(ownership.NOTICE)}"
                elif unknown_calls.NOTICE in text:
                    yield "model calls", f"in the last run, {text}"


def _store_state(folder: Path) -> str:
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        return f"{folder}: cannot write to {existing}; set AGENTLOG_DIR"
    return f"{folder}: {counted(len(store.launches(folder)), 'run')}"


def _export_state() -> str:
    names, address = otlp.exporter_names(os.environ), otlp.endpoint(os.environ)
    distro = next((each.module for each in metadata.entry_points(group="opentelemetry_configurator")), None)
    if distro and address and names:
        return f"to {address}; under a launcher, {distro} sends the spans"
    if names:
        return f"{', '.join(names)} to {address or 'its default address'}"
    if distro and not os.environ.get("OTEL_TRACES_EXPORTER"):
        return f"none under agentlog run; under opentelemetry-instrument, {distro} sends OTLP to localhost"
    return "none, unless the program sets a provider; OTEL_EXPORTER_OTLP_ENDPOINT turns it on"
