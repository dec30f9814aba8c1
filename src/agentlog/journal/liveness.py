"""Whether a process is still running. A file lock shows it, because a pid can be reused."""

from __future__ import annotations

import fcntl
from pathlib import Path

from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.journal.store import open_private
from agentlog.originals import os, time

LOCK_TRIES, LOCK_PAUSE_SECONDS = 200, 0.001


class Presence:
    """This process's lock in a run folder."""

    def __init__(self, launch: Path) -> None:
        self.name = f"{os.getpid()}-{os.urandom(3).hex()}"
        self._path = _lock_path(launch, self.name)
        self._held: tuple[int, os.stat_result] | None = None

    def is_held(self) -> bool:
        return self._held is not None and os.access(self._path, os.F_OK)

    def hold(self) -> None:
        if self.is_held():
            return
        self.let_go()
        descriptor = open_private(self._path, os.O_CREAT | os.O_WRONLY)
        # A reader may have the lock for a moment, and a signal handler's step may have taken it for good.
        for _ in range(LOCK_TRIES):
            if self._held is not None:
                os.close(descriptor)
                return
            if hold(descriptor):
                break
            time.sleep(LOCK_PAUSE_SECONDS)
        self._held = descriptor, os.fstat(descriptor)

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
    return process.isprintable() and is_held(_lock_path(launch, process))


def was_killed(launch: Path, process: str) -> bool:
    """A process that exits normally removes its lock."""
    lock = _lock_path(launch, process)
    return process.isprintable() and not is_held(lock) and os.access(lock, os.F_OK)


def hold(descriptor: int) -> bool:
    """Shows that a file is in use. False if someone else has its lock; without file locks, nobody has."""
    with ignoring_os_errors:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def is_held(path: Path) -> bool:
    with ignoring_os_errors:
        lock = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(lock)
    return False


def close_if_same(descriptor: int, opened: os.stat_result) -> None:
    """A daemonising program closes every descriptor, and ours may by now be one of its own."""
    with ignoring_os_errors:
        if os.path.samestat(os.fstat(descriptor), opened):
            os.close(descriptor)


def _lock_path(launch: Path, process: str) -> Path:
    return launch / f"{os.path.basename(process)}.lock"
