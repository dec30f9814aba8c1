"""Under `agentlog run`, leaves every thread's stack in a file when the process hangs or is killed.

`faulthandler` writes it, since that works from a signal handler and without the GIL. But reading the stack
of a thread that is running can crash. At SIGTERM that would change the exit status, so other threads are
read only in the supervisor's own child, whose status it puts right.
"""

from __future__ import annotations

import contextlib
import faulthandler
import signal
from pathlib import Path

from agentlog.journal.store import open_private, read_bytes
from agentlog.journal.writer import Journal
from agentlog.originals import os

SUPERVISED_FILE = "supervised"
"""Holds the supervisor's pid."""
SUFFIX = ".stacks"
DUMP_SIGNAL = signal.SIGURG
"""Ignored by default, so that it harms no process that does not expect it."""


class StackFile:
    def __init__(self) -> None:
        self._path: Path | None = None
        self._has_fatal_signals = False

    def arm(self, journal: Journal) -> None:
        if not os.path.exists(journal.launch / SUPERVISED_FILE):
            return
        # ValueError: not the main thread. Either way the program continues without this.
        with contextlib.suppress(OSError, ValueError):
            journal.presence.hold()
            self._path = journal.launch / f"{journal.presence.name}{SUFFIX}"
            file = open_private(self._path, os.O_CREAT | os.O_WRONLY | os.O_APPEND)
            if self._has_fatal_signals or not faulthandler.is_enabled():
                self._has_fatal_signals = True
                faulthandler.enable(file)
            if signal.getsignal(DUMP_SIGNAL) == signal.SIG_DFL:
                faulthandler.register(DUMP_SIGNAL, file)
            if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                is_its_child = read_bytes(journal.launch / SUPERVISED_FILE) == b"%d" % os.getppid()
                faulthandler.register(signal.SIGTERM, file, all_threads=is_its_child, chain=True)

    def discard(self, journal: Journal) -> None:
        """The process is ending in good order."""
        if self._path is not None:
            self._path.unlink(missing_ok=True)
            if not journal.has_written:
                journal.presence.leave()
