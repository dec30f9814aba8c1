"""Where things are in the store: one folder for each launch, holding its sessions' segments."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

CONTEXT_FILE = "context.md"
USAGE_FILE = ".agentlog-usage"
IGNORE_FILE = ".gitignore"
SESSIONS = "sessions"
DROPPED_FILE = "dropped"
PAUSED_FILE = "paused"
HELD_NAME = r"(sess_[0-9a-f]+)\.(\d+)\.([0-9a-f]+)\.(\d+-[0-9a-f]{6})\.held"
MAX_FILE_OFFSET = 2**63
_LAUNCH_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}-(sess_[0-9a-f]+)")
_SEGMENT_NAME = re.compile(r"(sess_[0-9a-f]+)\.(\d+)\.jsonl")
_FAILURE_MARK = re.compile(r"(sess_[0-9a-f]+)\.(\d+)\.failed")
_OWN_FILE = re.compile(
    r"sess_[0-9a-f]+\.\d+\.(jsonl|failed)|\d+-[0-9a-f]{6}\.(lock|stacks)|dropped|unclaimed|supervised|export\.told"
    f"|{PAUSED_FILE}|{HELD_NAME}"
)


def new_session_id(*, root: bool) -> str:
    # One launch of a server may hold millions of children, and their ids must not meet.
    return "sess_" + os.urandom(4 if root else 7).hex()


def launch_folder(store: Path, root_id: str, started: int) -> Path:
    """Named so that sorting the names sorts the launches by time."""
    seconds, nanoseconds = divmod(started, 10**9)
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(seconds))
    return store / SESSIONS / f"{stamp}.{nanoseconds // 1000:06d}-{root_id}"


def store_of(launch: Path) -> Path:
    return launch.parent.parent


def root_id(launch: Path) -> str:
    return launch.name.partition("-")[2]


def launch_named(store: Path, name: str) -> Path | None:
    launch = store / SESSIONS / name
    return launch if _LAUNCH_NAME.fullmatch(name) and os.path.isdir(launch) else None


def create_launch(launch: Path, *, with_parents: bool = True) -> None:
    create_folder(launch.parent, with_parents=with_parents)
    launch.mkdir(mode=0o700, exist_ok=True)


def create_folder(folder: Path, *, with_parents: bool = True) -> None:
    """Makes a folder directly inside the store, and the store if need be: private, and hidden from git."""
    store = folder.parent
    above = reversed(store.parents) if with_parents else ()
    missing = [each for each in (*above, store, folder) if not each.is_dir()]
    for each in missing:
        each.mkdir(mode=0o700, exist_ok=True)
    # A folder that was there already may hold the user's own files, which git must go on seeing.
    ours = store if store in missing or store.name == ".agentlog" else folder if missing else None
    if ours and not (ours / IGNORE_FILE).exists():
        write_whole(ours / IGNORE_FILE, "*\n")


def launches(store: Path) -> list[Path]:
    """Newest first."""
    folder = store / SESSIONS
    return [folder / name for name in sorted(_names(folder), reverse=True) if _LAUNCH_NAME.fullmatch(name)]


def segment_path(launch: Path, session_id: str, number: int) -> Path:
    return launch / f"{session_id}.{number}.jsonl"


def segments(launch: Path) -> dict[str, list[Path]]:
    """Each session's segments, oldest first."""
    return group_segments(launch, _names(launch))


def group_segments(launch: Path, names: Iterable[str]) -> dict[str, list[Path]]:
    matches = filter(None, map(_SEGMENT_NAME.fullmatch, names))
    found: dict[str, list[Path]] = {}
    for match in sorted(matches, key=lambda match: int(match[2])):
        found.setdefault(match[1], []).append(launch / match[0])
    return found


def each_launch(store: Path) -> Iterator[Path]:
    """In no order, and never through a link."""
    for entry in _entries(store / SESSIONS):
        if _LAUNCH_NAME.fullmatch(entry.name) and entry.is_dir(follow_symlinks=False):
            yield Path(entry.path)


def each_segment(launch: Path) -> Iterator[tuple[str, int, str, os.stat_result]]:
    """The session, number, file name and status of each, in no order."""
    for entry in _entries(launch):
        if (match := _SEGMENT_NAME.fullmatch(entry.name)) and entry.is_file(follow_symlinks=False):
            with contextlib.suppress(FileNotFoundError):
                yield match[1], int(match[2]), entry.name, entry.stat()


def failure_mark(segment: Path) -> Path:
    return segment.with_suffix(".failed")


def mark_failed(segment: Path) -> None:
    failure_mark(segment).touch(mode=0o600)


def failed_segments(launch: Path) -> Iterator[tuple[str, int]]:
    marks = (_FAILURE_MARK.fullmatch(entry.name) for entry in _entries(launch))
    return ((mark[1], int(mark[2])) for mark in marks if mark)


def mark_dropped(launch: Path, written: int) -> None:
    """An empty file, dated as the newest segment that was dropped."""
    if written > dropped_until(launch):
        (launch / DROPPED_FILE).touch(mode=0o600)
        os.utime(launch / DROPPED_FILE, ns=(written, written))


def dropped_until(launch: Path) -> int:
    try:
        return (launch / DROPPED_FILE).stat().st_mtime_ns
    except OSError:
        return 0


def is_first_to_tell(launch: Path, topic: str) -> bool:
    """Lets one process of a launch speak for all."""
    try:
        (launch / f"{topic}.told").touch(mode=0o600, exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def is_own_file(name: str) -> bool:
    """Whether agentlog makes files of this name in a launch folder."""
    return _OWN_FILE.fullmatch(name) is not None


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


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        yield from entries


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
