"""Keeps what a run's first process reads from a pipe or a file on standard input, for a replay."""

from __future__ import annotations

import contextlib
import sys

from agentlog.capture import lifecycle
from agentlog.capture.read_copies import ReadCopy
from agentlog.capture.state import recorder
from agentlog.journal.records import Input
from agentlog.originals import open, os
from agentlog.values import capture

_LEAST_SECRET_CHARS = 6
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
    try:
        text: str | bytes = data.decode()
    except UnicodeDecodeError:
        text = data
    body = capture(text, "password" if _may_be_a_secret(data) else None)
    lifecycle.own_session().write(Input(protocol="stdin", body=body))


def _may_be_a_secret(data: bytes) -> bool:
    """One word, as `--password-stdin` takes it, unless the run's steps hold that word already."""
    word, *others = data.split(maxsplit=1) or [b""]
    if others or len(word) < _LEAST_SECRET_CHARS or word.startswith((b"{", b"[")):
        return False
    assert recorder.state.journal is not None
    launch = recorder.state.journal.launch
    for name in os.listdir(launch):
        with contextlib.suppress(OSError), open(launch / name, "rb") as file:
            if name.endswith(".jsonl") and word in file.read(_SEARCHED_BYTES):
                return False
    return True
