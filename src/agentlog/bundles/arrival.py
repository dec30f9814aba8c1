"""The summary that `import` prints for a bundle, as data and as text."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from agentlog import checkouts
from agentlog.bundles.unpacking import Unpacked
from agentlog.capture import git
from agentlog.journal import reader
from agentlog.short_text import clip, counted
from agentlog.terminal import one_line
from agentlog.views.listing import Row
from agentlog.wire.loose import mapping

MAX_SHOWN_CHARS = 300


def report(unpacked: Unpacked) -> Row:
    recording = reader.read(unpacked.launch)
    info = recording.session.info
    outer = mapping(next(iter(recording.facts("started by")), None)).get("command")
    words = list(map(str, outer if type(outer) is list else info.command))
    return {
        "id": info.id,
        "session": unpacked.session,
        "new": unpacked.is_new,
        "sessions": len(recording.sessions),
        "steps": len(recording.steps),
        "command": shlex.join(map(_in_this_environment, words)) if words else None,
        "folder": info.folder,
        "commit": info.git and info.git.commit,
        "dirty": bool(info.git and info.git.dirty),
    }


def report_lines(row: Row) -> Iterator[str]:
    size = f"{counted(row['sessions'], 'session')}, {counted(row['steps'], 'step')}"
    yield f"Imported {row['id']}: {size}." if row["new"] else f"{row['id']} is in the store already."
    if row["command"]:
        place = f" in {row['folder']}/" if row["folder"] not in (None, ".") else ""
        yield one_line(clip(f"It was recorded{place} as: {row['command']}", MAX_SHOWN_CHARS))
    top = checkouts.top_of(Path.cwd())
    if row["commit"] and top and git.head_of(top) != row["commit"]:
        yield one_line(f"It ran on commit {row['commit'][:12]}, and this checkout is on another.")
    if row["dirty"]:
        yield "Its checkout had uncommitted changes."
    yield f"Next: agentlog context {row['session']}"
    yield f"To replay it, give a command that you trust: agentlog replay {row['session']} -- CMD"


def _in_this_environment(word: str) -> str:
    is_installed = os.path.isabs(word) and os.path.basename(os.path.dirname(word)) == "bin"
    return os.path.basename(word) if is_installed else word
