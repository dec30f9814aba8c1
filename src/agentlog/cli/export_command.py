"""`export`."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from agentlog.cli.console import print_rows, say, with_progress
from agentlog.cli.options import find, json_option, load, session_argument
from agentlog.journal import store
from agentlog.views.fields import export_row


@click.command()
@session_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "otlp-json", "bundle"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="A flat row for each step; the spans with their full messages; or the whole run, for import.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@json_option
def export(session: str, form: str, output: Path | None, as_json: bool) -> None:
    """Write a session for other tools, or a run for another checkout.

    A bundle holds the whole run that the session is part of, redacted, and replays after `import`.
    OTLP JSON has one request of up to 8 MB on each line.

    \b
    Example:
      agentlog export > steps.jsonl    # pandas.read_json("steps.jsonl", lines=True)
      agentlog export latest~1 --format otlp-json > trace.json
      agentlog export --format bundle -o failure.bundle
    """
    if form == "bundle":
        return _export_bundle(session, output)
    recording = load(session)
    steps = with_progress(recording.steps, "Exporting")
    with _printing_to(output):
        if form == "jsonl":
            print_rows(export_row(step, recording) for step in steps)
        else:
            from agentlog.capture.spans.span_writer import otlp_requests

            print_rows(otlp_requests(recording, steps))
    return None


def _export_bundle(session: str, output: Path | None) -> None:
    from agentlog.bundles import bundle_file, packing

    launch, info = find(session)
    data = bundle_file.written(packing.pack(launch, info.id))
    with _printing_to(output):
        if sys.stdout.isatty():
            raise click.UsageError("a bundle is a file; give -o FILE")
        click.echo(data, nl=False)
    what = f"the whole run {store.root_id(launch)}, {len(data) / 1000:,.0f} KB"
    say([f"exported {what}; secrets are redacted, but not personal data in prompts and results"])


@contextlib.contextmanager
def _printing_to(output: Path | None) -> Iterator[None]:
    """The file is as private as the store. An export that fails leaves an earlier file as it was."""
    if output is None or str(output) == "-":
        yield
        return
    path = Path(os.path.realpath(output.expanduser()))
    path.parent.mkdir(parents=True, exist_ok=True)
    is_stream = output.exists() and not output.is_file()
    draft = output if is_stream else path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with (
            open(draft, "w", encoding="utf-8", opener=store.open_private) as file,
            contextlib.redirect_stdout(file),
        ):
            yield
        if not is_stream:
            draft.replace(path)
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)
