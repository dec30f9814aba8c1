"""`transcript`."""

from __future__ import annotations

from pathlib import Path

import click

from agentlog import faults
from agentlog.cli.console import print_json, print_text, with_progress
from agentlog.cli.options import json_option, load, session_argument
from agentlog.short_text import counted
from agentlog_exporters.transcripts import feed
from agentlog_exporters.transcripts.file_tracer import FILE_NAME, FileTracer


@click.command()
@session_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Default: a timestamped folder under logs/.",
)
@json_option
def transcript(session: str, output: Path | None, as_json: bool) -> int:
    """Write a session's prompts, responses and tool calls as text files.

    \b
    Example:
      agentlog transcript latest -o transcript
    """
    recording = load(session)
    if output is not None:
        output = output.expanduser()
        output.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _files_in(output):
            raise click.ClickException(f"{output} already holds a transcript; name another folder")
    tracer = FileTracer(output)
    for step in with_progress(feed.in_order_told(recording.steps), "Writing"):
        feed.feed(step, [tracer])
    if any(text.startswith("cannot write") for text in faults.counts):
        return 2  # The tracer has already printed the cause.
    files = _files_in(tracer.output_dir)
    if as_json:
        print_json({"session": recording.session.info.id, "folder": str(tracer.output_dir), "files": files})
    else:
        print_text(f"{counted(len(files), 'file')} in {tracer.output_dir}")
    return 0


def _files_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir() if FILE_NAME.fullmatch(path.name))
