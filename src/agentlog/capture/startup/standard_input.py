"""Keeps what a run's first process reads from a pipe or a file on standard input, for a replay."""

from __future__ import annotations

import contextlib
import re
import sys

from agentlog.capture import lifecycle
from agentlog.capture.read_copies import ReadCopy
from agentlog.capture.state import recorder
from agentlog.journal.records import Input
from agentlog.originals import open, os
from agentlog.values import capture

_UNUSED = "<redacted:input>"
_WORD = re.compile(rb"[a-z0-9]{4,}")
_LEAST_SECRET_BYTES = 6
_MOST_TYPED_LINES, _MOST_TYPED_BYTES = 4, 1000
_SEARCHED_FILES = 4
_SEARCHED_BYTES = 1_000_000


def follow() -> None:
    """It is written as the process ends, when most is known of its secrets."""
    with contextlib.suppress(AttributeError, ValueError):  # It is closed, or is no file.
        if not sys.stdin.isatty():
            copy = ReadCopy()
            copy.follow(sys.stdin)
            recorder.state.before_close.append(lambda: _write(bytes(copy.data)))


def _write(data: bytes) -> None:
    if not data or not lifecycle.own_session().info.root:
        return
    lines = data.split(b"\n", _MOST_TYPED_LINES)
    if len(lines) <= _MOST_TYPED_LINES and len(data) <= _MOST_TYPED_BYTES:
        known = _start_of_journal()
        lines = [_UNUSED.encode() if _may_be_a_secret(line, known) else line for line in lines]
    safe = b"\n".join(lines)
    try:
        body = capture(safe.decode())
    except UnicodeDecodeError:
        body = capture(safe)
    body.kept = "redacted" if safe != data and body.kept == "exact" else body.kept
    lifecycle.own_session().write(Input(protocol="stdin", body=body))


def _may_be_a_secret(line: bytes, known: bytes) -> bool:
    """A short line of which no step holds a word may be what `--password-stdin` or `getpass` was given."""
    words = _WORD.findall(line.lower())
    is_data = any(mark in line for mark in (b'":', b", ", b"\t"))
    return (
        len(line) >= _LEAST_SECRET_BYTES and bool(words) and not is_data and not any(map(known.count, words))
    )


def _start_of_journal() -> bytes:
    assert recorder.state.journal is not None
    launch, found = recorder.state.journal.launch, []
    for name in sorted(name for name in os.listdir(launch) if name.endswith(".jsonl"))[-_SEARCHED_FILES:]:
        with contextlib.suppress(OSError), open(launch / name, "rb") as file:
            lines = file.read(_SEARCHED_BYTES).splitlines()
            found += [line for line in lines if not line.startswith((b'{"r":"session"', b'{"r":"fact"'))]
    return b"".join(found).lower()
