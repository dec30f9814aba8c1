"""Where things are in the store: one folder for each run, holding its processes' segments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from agentlog.journal import gitignore
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.originals import os, time

CONTEXT_FILE = "context.md"
USAGE_FILE = ".agentlog-usage"
LATEST_FILE = ".agentlog-latest"
SESSIONS = "sessions"
ROOT_FILE = "root.jsonl"
ROOT_FAILED_FILE = "root.failed"
DROPPED_FILE = "dropped"
PAUSED_FILE = "paused"
HELD_NAME = r"(sess_[0-9a-f]+)\.(\d+)\.([0-9a-f]+)\.(\d+-[0-9a-f]{6})\.held"
WRITER_NAME = r"\d{16}-(\d+-[0-9a-f]{6})"
LAUNCH_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}-(sess_[0-9a-f]+)")
_OWN_FILE = re.compile(
    rf"({WRITER_NAME}|sess_[0-9a-f]+)\.\d+\.(jsonl|failed|kept|draft)|\d+-[0-9a-f]{{6}}\.(lock|stacks)"
    rf"|root\.(jsonl|failed)|dropped|unclaimed|supervised|export\.told|{PAUSED_FILE}|{HELD_NAME}"
    r"|sess_[0-9a-f]+\.lent|[0-9a-f]{16}\.(progress|draft)"
)
_OWN_IN_STORE = (".agentlog-*", f".{CONTEXT_FILE}.????????", f"{SESSIONS}/????????T??????.??????-sess_*/")


def new_session_id(*, root: bool) -> str:
    # One run of a server may hold millions of children, and their ids must not meet.
    return "sess_" + os.urandom(4 if root else 7).hex()


def launch_folder(store: Path, root_id: str, started: int) -> Path:
    """Named so that sorting the names sorts the runs by time."""
    seconds, nanoseconds = divmod(started, 10**9)
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(seconds))
    return store / SESSIONS / f"{stamp}.{nanoseconds // 1000:06d}-{root_id}"


def store_of(launch: Path) -> Path:
    return launch.parent.parent


def root_id(launch: Path) -> str:
    return launch.name.partition("-")[2]


def launch_named(store: Path, name: str) -> Path | None:
    launch = store / SESSIONS / name
    return launch if LAUNCH_NAME.fullmatch(name) and os.access(launch, os.F_OK) else None


def create_launch(launch: Path, *, with_parents: bool = True) -> None:
    create_folder(launch.parent, with_parents=with_parents)
    launch.mkdir(mode=0o700, exist_ok=True)


def create_folder(folder: Path, *, with_parents: bool = True) -> None:
    """Makes a folder directly inside the store, and the store if need be: private, and hidden from git."""
    store = folder.parent
    above = reversed(store.parents) if with_parents else ()
    missing = [each for each in (*above, store, folder) if not os.access(each, os.F_OK)]
    for each in missing:
        each.mkdir(mode=0o700, exist_ok=True)
    # A folder that was there already may hold the user's own files, which git must go on seeing.
    if store in missing or store.name == ".agentlog":
        gitignore.hide_folder(store)
        return
    if missing:
        gitignore.hide_folder(folder)
    gitignore.hide_files(store, _OWN_IN_STORE)


def note_latest(launch: Path) -> None:
    """So that a program need never list the store, which may hold 100,000 runs."""
    if launch.name > _latest_name(store_of(launch)) or latest(store_of(launch)) is None:
        write_whole(store_of(launch) / LATEST_FILE, launch.name)


def latest(store: Path) -> Path | None:
    """The newest run that was recorded here, replays aside."""
    return launch_named(store, _latest_name(store))


def deleted_latest(store: Path) -> list[Path]:
    """The folder of the newest run that was recorded here, if it is gone."""
    name = _latest_name(store)
    return [store / SESSIONS / name] if LAUNCH_NAME.fullmatch(name) and latest(store) is None else []


def _latest_name(store: Path) -> str:
    return read_bytes(store / LATEST_FILE).decode(errors="replace")


def launches(store: Path) -> list[Path]:
    """Newest first."""
    folder = store / SESSIONS
    return [folder / name for name in sorted(names_in(folder), reverse=True) if LAUNCH_NAME.fullmatch(name)]


def each_launch(store: Path) -> Iterator[Path]:
    """Never through a link."""
    return (launch for launch in launches(store) if not launch.is_symlink())


def mark_dropped(launch: Path, written: int) -> None:
    """An empty file, dated as the newest segment that was dropped."""
    if written > dropped_until(launch):
        append(launch / DROPPED_FILE, b"")
        os.utime(launch / DROPPED_FILE, ns=(written, written))


def dropped_until(launch: Path) -> int:
    status = status_of(launch / DROPPED_FILE)
    return status.st_mtime_ns if status else 0


def is_first_to_tell(launch: Path, topic: str) -> bool:
    """True for only one process of a run, so that a notice is printed once."""
    with ignoring_os_errors:
        try:
            os.close(open_private(launch / f"{topic}.told", os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            return False
    return True


def is_own_file(name: str) -> bool:
    """Whether agentlog makes files of this name in a run folder."""
    return _OWN_FILE.fullmatch(name) is not None


def write_whole(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name.removeprefix('.')}.{os.urandom(4).hex()}")
    try:
        append(draft, text.encode())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


def append(path: Path, data: bytes) -> None:
    descriptor = open_private(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


def read_bytes(path: Path, start: int = 0, size: int | None = None) -> bytes:
    """Nothing if the file is gone: retention may remove one at any time."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    try:
        return os.pread(descriptor, os.fstat(descriptor).st_size if size is None else size, start)
    finally:
        os.close(descriptor)


def status_of(path: str | Path) -> os.stat_result | None:
    """Of a link itself, not of its target."""
    with ignoring_os_errors:
        return os.lstat(path)
    return None


def page_of(folder: Path, position: int = 0) -> tuple[list[str], int | None]:
    """The few hundred names that the system lists at once, and where the next ones are, if there may be any.

    A position holds in any process, so a folder of any size can be listed a little at a time.
    """
    names: list[str] = []
    with ignoring_os_errors:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.lseek(descriptor, position, os.SEEK_SET)
            with os.scandir(descriptor) as entries:
                for entry in entries:
                    reached = os.lseek(descriptor, 0, os.SEEK_CUR)
                    if names and reached != position:
                        return names, position
                    names.append(entry.name)
                    position = reached
        finally:
            os.close(descriptor)
    return names, None


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
