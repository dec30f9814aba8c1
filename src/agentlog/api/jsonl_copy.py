"""`to_file` and `close_file`: a JSON Lines copy of the steps."""

from __future__ import annotations

import functools

from agentlog import faults
from agentlog.capture import switch
from agentlog.capture.state import recorder
from agentlog.journal import gitignore
from agentlog.journal.recording import Step
from agentlog.journal.store import open_private
from agentlog.originals import open, os
from agentlog.paths import Path
from agentlog.short_text import compact
from agentlog.views.fields import export_row

_path: str | None = None


def to_file(path: str | os.PathLike[str]) -> None:
    """Also append each step that ends from now on to a file, as one line of redacted JSON.

    A second call switches to the new file. A forked child goes on appending to the same file. Nothing is
    written while agentlog is off.

    Args:
        path: The file. If it cannot be written, agentlog says so on standard error and does not raise.

    Example:
        agentlog.to_file("steps.jsonl")
        agentlog.log("copied")
    """
    global _path
    close_file()
    try:
        _path = os.path.abspath(os.path.expanduser(os.fsdecode(path)))
    except (TypeError, OSError) as error:
        if switch.on:
            faults.notice(f"to_file cannot use its path: {error}")
        return
    recorder.state.listeners[_copy] = None
    if switch.on:
        _append(b"")  # So that a bad path is reported now.


def close_file() -> None:
    """Stop copying steps to the file given to `to_file`. It is safe to call any number of times.

    Example:
        agentlog.close_file()
    """
    recorder.state.listeners.pop(_copy, None)


@functools.lru_cache(1)
def _hide_from_git(path: str) -> None:
    folder, name = os.path.split(path)
    gitignore.hide_in_checkout(Path(folder), [gitignore.literal(name)])


def _copy(step: Step) -> None:
    _append(f"{compact(export_row(step, priced=False))}\n".encode())


def _append(line: bytes) -> None:
    """Opens the file each time: a held one could be rotated away, or closed by a daemonising program."""
    path = _path or ""
    try:
        # Without blocking, or a pipe that nobody reads would hang the program.
        descriptor = open_private(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK)
        with open(descriptor, "ab") as file:
            os.set_blocking(descriptor, True)
            file.write(line)
        _hide_from_git(path)
    except (OSError, ValueError) as error:
        faults.notice(f"cannot copy steps to {path}: {getattr(error, 'strerror', error)}", about=path)
