"""Where things are in the store: one folder for each launch, holding its sessions' segments."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

CONTEXT_FILE = "context.md"
_LAUNCH_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}-(sess_[0-9a-f]+)")
_SEGMENT_NAME = re.compile(r"(sess_[0-9a-f]+)\.(\d+)\.jsonl")


def new_session_id(*, root: bool) -> str:
    # One launch of a server may hold millions of children, and their ids must not meet.
    return "sess_" + os.urandom(4 if root else 7).hex()


def launch_folder(store: Path, root_id: str, started: int) -> Path:
    """Named so that sorting the names sorts the launches by time."""
    seconds, nanoseconds = divmod(started, 10**9)
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(seconds))
    return store / "sessions" / f"{stamp}.{nanoseconds // 1000:06d}-{root_id}"


def store_of(launch: Path) -> Path:
    return launch.parent.parent


def root_id(launch: Path) -> str:
    return launch.name.partition("-")[2]


def launch_named(store: Path, name: str) -> Path | None:
    launch = store / "sessions" / name
    return launch if _LAUNCH_NAME.fullmatch(name) and os.path.isdir(launch) else None


def create_launch(launch: Path) -> None:
    store = store_of(launch)
    store.parent.mkdir(parents=True, exist_ok=True)
    for folder in (store, launch.parent, launch):
        folder.mkdir(mode=0o700, exist_ok=True)
    ignore = store / ".gitignore"
    if not ignore.exists():
        write_whole(ignore, "*\n")


def launches(store: Path) -> list[Path]:
    """Newest first."""
    folder = store / "sessions"
    return [folder / name for name in sorted(_names(folder), reverse=True) if _LAUNCH_NAME.fullmatch(name)]


def segment_path(launch: Path, session_id: str, number: int) -> Path:
    return launch / f"{session_id}.{number}.jsonl"


def segments(launch: Path) -> dict[str, list[Path]]:
    """Each session's segments, oldest first."""
    matches = filter(None, map(_SEGMENT_NAME.fullmatch, _names(launch)))
    found: dict[str, list[Path]] = {}
    for match in sorted(matches, key=lambda match: int(match[2])):
        found.setdefault(match[1], []).append(launch / match[0])
    return found


def write_whole(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "x", encoding="utf-8", opener=open_private) as file:
            file.write(text)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
