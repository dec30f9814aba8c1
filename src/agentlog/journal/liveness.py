"""Whether a process still lives, told by a file lock: a pid can be reused, a lock dies with its holder."""

from __future__ import annotations

import contextlib
import fcntl
import os
from pathlib import Path

from agentlog.journal.store import open_private


class Presence:
    """This process's lock in a launch folder."""

    def __init__(self, launch: Path) -> None:
        self.name = f"{os.getpid()}-{os.urandom(3).hex()}"
        self._path = _lock_path(launch, self.name)
        self._held: tuple[int, os.stat_result] | None = None

    def is_held(self) -> bool:
        return self._held is not None and self._path.exists()

    def hold(self) -> None:
        if self.is_held():
            return
        self.let_go()
        descriptor = open_private(self._path, os.O_CREAT | os.O_WRONLY)
        self._held = descriptor, os.fstat(descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)

    def let_go(self) -> None:
        """After a fork this drops only the child's share; the parent keeps the lock."""
        held, self._held = self._held, None
        if held is not None:
            close_if_same(*held)

    def leave(self) -> None:
        if self._held is not None:
            self._path.unlink(missing_ok=True)
            self.let_go()


def is_alive(launch: Path, process: str) -> bool:
    return is_held(_lock_path(launch, process))


def hold(descriptor: int) -> None:
    """Shows that a segment is being written. Without file locks it is merely not spared."""
    with contextlib.suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def is_held(path: Path) -> bool:
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (OSError, ValueError):
        pass
    return False


def close_if_same(descriptor: int, opened: os.stat_result) -> None:
    """A daemonising program closes every descriptor, and ours may by now be one of its own."""
    try:
        if os.path.samestat(os.fstat(descriptor), opened):
            os.close(descriptor)
    except OSError:
        pass


def _lock_path(launch: Path, process: str) -> Path:
    return launch / f"{os.path.basename(process)}.lock"
