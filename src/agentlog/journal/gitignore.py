"""Hides what agentlog writes from git, without hiding the user's own files or editing any that git tracks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agentlog import checkouts
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.originals import os
from agentlog.paths import Path

IGNORE_FILE = ".gitignore"
_HEADING = b"# Written by agentlog\n"


def hide_folder(folder: Path) -> None:
    """For a folder that holds only our files."""
    with ignoring_os_errors:
        if not os.access(folder / IGNORE_FILE, os.F_OK):
            _append(folder / IGNORE_FILE, b"*\n")


def hide_files(folder: Path, patterns: Iterable[str]) -> None:
    """For a folder that is the user's. The patterns are git's, relative to the folder."""
    with ignoring_os_errors:
        own = _read(folder / IGNORE_FILE)
        if own == b"*\n" or hide_in_checkout(folder, patterns):
            return
        # There is no checkout yet, or none that can be seen from inside a container.
        if not os.access(folder / IGNORE_FILE, os.F_OK) or own.startswith(_HEADING):
            _add_lines(folder / IGNORE_FILE, [f"/{each}" for each in (IGNORE_FILE, *patterns)])


def hide_in_checkout(folder: Path, patterns: Iterable[str]) -> bool:
    """Through the checkout's own list, which is never committed. False if that could not be done."""
    with ignoring_os_errors:
        folder = Path(os.path.realpath(folder))
        if top := checkouts.top_of(folder):
            place = "".join(f"/{literal(name)}" for name in folder.relative_to(top).parts)
            info = checkouts.shared_git_folder(top) / "info"
            info.mkdir(exist_ok=True)
            _add_lines(info / "exclude", [f"{place}/{each}" for each in patterns])
            return True
    return False


def literal(name: str) -> str:
    """The pattern for just this name. No pattern can hold a line break, so one matches any character."""
    return re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[ ]", r"\\\g<0>", name))


def _add_lines(path: Path, lines: list[str]) -> None:
    text = _read(path)
    present = set(text.splitlines())
    if new := b"".join(line + b"\n" for line in map(os.fsencode, lines) if line not in present):
        gap = b"\n" if text and not text.endswith(b"\n") else b""
        _append(path, gap + (b"" if _HEADING in text else _HEADING) + new)


def _read(path: Path) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return b""
    try:
        return os.read(descriptor, os.fstat(descriptor).st_size)
    finally:
        os.close(descriptor)


def _append(path: Path, data: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    try:
        os.write(descriptor, data)
    finally:
        os.close(descriptor)
