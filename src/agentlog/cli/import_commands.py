"""`import` and `pull`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, BinaryIO, cast

import click

from agentlog import settings
from agentlog.cli.console import print_json, print_text, say, with_progress
from agentlog.cli.options import json_option

if TYPE_CHECKING:
    from io import BufferedReader

    from agentlog.trace_import.spans import Batch


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb"))
@json_option
def import_(files: tuple[BinaryIO, ...], as_json: bool) -> None:
    """Import a bundle, or traces from files. For a URL, use `pull`.

    FILE is a bundle from `agentlog export`, OTLP JSON or protobuf as the Collector's file exporter writes it,
    or the JSON that Jaeger or Tempo downloads; - is standard input. Traces may be gzipped. The limit is
    200 MB in all, with repeated messages counted once. Spans that are in the store already are skipped, and
    new ones join their sessions. Nothing in a file is run.

    \b
    Example:
      agentlog import traces.jsonl
      agentlog context
    """
    from agentlog.bundles.bundle_file import SIGN_WITHIN, is_bundle
    from agentlog.trace_import.trace_files import read_files

    bundles = [file for file in files if is_bundle(cast("BufferedReader", file).peek(SIGN_WITHIN))]
    if not bundles:
        _store(read_files(files), as_json)
    elif files[1:]:
        raise click.UsageError(f"{bundles[0].name} is a bundle, which must be imported by itself")
    else:
        _store_bundle(bundles[0], as_json)


@click.command()
@click.argument("url")
@click.option("--trace", metavar="ID", help="Fetch this trace.")
@click.option("--session", metavar="ID", help="Fetch this session and its children.")
@click.option("--service", metavar="NAME", help="Search only this service of Jaeger.")
@click.option("--project", metavar="NAME", help="Search only this project of Phoenix.")
@click.option(
    "--days", type=click.IntRange(1, 100_000), metavar="N", help="Search only the last N days in Jaeger."
)
@json_option
def pull(url: str, as_json: bool, **options: str | int | None) -> None:
    """Fetch a trace or a session from Jaeger or Phoenix.

    URL is a link from either UI, or the UI's address with --trace or --session. For a login, set
    AGENTLOG_PULL_HEADER to a header, such as "Authorization: Bearer TOKEN".

    \b
    Example:
      agentlog pull http://localhost:16686/trace/4bf92f3577b34da6a3ce929d0e0e4736
      agentlog pull http://localhost:6006 --session sess_7c01e9d2
    """
    from rich.console import Console

    from agentlog.trace_import.backend_address import HEADER_VARIABLE, Wanted, read_address
    from agentlog.trace_import.backend_client import Client
    from agentlog.trace_import.pull import fetch

    if os.path.isfile(url):
        raise click.ClickException(f"{url} is a file, which agentlog import reads")
    wanted = read_address(url, Wanted(**options))  # type: ignore[arg-type]
    with Console(stderr=True).status("Fetching") as status:
        header = os.environ.get(HEADER_VARIABLE, "")
        client = Client(wanted.base, header, lambda size: status.update(f"Fetching: {size / 1e6:.1f} MB"))
        batch = fetch(client, wanted)
    _store(batch, as_json, is_one_trace=wanted.trace is not None)


def _store_bundle(file: BinaryIO, as_json: bool) -> None:
    from agentlog.bundles import arrival, bundle_file, unpacking
    from agentlog.trace_import.spans import LIMIT, MAX_BYTES
    from agentlog_exporters.context_file import write_context

    if os.fstat(file.fileno()).st_size > MAX_BYTES or len(saved := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise click.ClickException(f"{file.name} is larger than {LIMIT}")
    unpacked = unpacking.unpack(bundle_file.read(saved, file.name), file.name)
    if unpacked.is_new:
        write_context(unpacked.launch, settings.current().max_tokens, is_new=True)
    report = arrival.report(unpacked)
    if as_json:
        print_json(report)
    else:
        print_text("\n".join(arrival.report_lines(report)))


def _store(batch: Batch, as_json: bool, *, is_one_trace: bool = False) -> None:
    from agentlog.trace_import.import_summary import import_report, report_lines
    from agentlog.trace_import.span_redaction import read_evidence
    from agentlog.trace_import.store_update import add_evidence
    from agentlog_exporters.context_file import write_context

    current = settings.current()
    evidence = read_evidence(batch, lambda spans: with_progress(spans, "Reading"))
    imported = add_evidence(evidence, current.store, current.max_bytes)
    if changed := [each.launch for each in imported if each.files]:
        write_context(changed[-1], current.max_tokens, is_new=True)
    report = import_report(batch, imported)
    say(report["warnings"])
    if as_json:
        print_json(report)
    else:
        print_text("\n".join(report_lines(report, is_one_trace=is_one_trace)))
