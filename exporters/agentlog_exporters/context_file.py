"""Keeps `context.md` in step with the journal."""

from __future__ import annotations

import os
import threading
import time
from pathlib import Path

from agentlog import settings
from agentlog.capture import launch
from agentlog.faults import contained
from agentlog.journal import reader, store
from agentlog.journal.writer import report_unwritable
from agentlog.ratelimit import Allowance
from agentlog.views.context import render_context

BURST_SECONDS = 0.25
SHARE_OF_TIME = 0.02


def write_context(folder: Path, max_tokens: int) -> Path | None:
    """Writes this launch's context, unless a later launch has taken the file over or nothing was recorded."""
    path = store.store_of(folder) / store.CONTEXT_FILE
    try:
        if _is_latest(folder, path):
            store.write_whole(path, render_context(reader.read(folder), max_tokens))
            return path
    except reader.JournalError:
        pass  # The writer has already said why there is no journal.
    except OSError as error:
        report_unwritable(path.parent, error)
    return None


def _is_latest(folder: Path, path: Path) -> bool:
    # Listing a large store is slow, so first see whether the file is already this launch's.
    if path.exists():
        with path.open("rb") as file:
            if store.root_id(folder).encode() in file.readline():
                return True
    return store.launches(store.store_of(folder))[:1] == [folder]


class Refresher:
    """Writes at once, except for failures that the program survives: those get a share of its time."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._time = Allowance(burst=BURST_SECONDS, per_second=SHARE_OF_TIME)
        self._timer: threading.Timer | None = None

    def on(self, moment: launch.Moment) -> None:
        if moment == "failed" and self._timer is not None:
            return
        if moment == "failed" and (delay := self._time.wait()):
            self._timer = threading.Timer(delay, self._write_late)
            self._timer.daemon = True
            self._timer.start()
        else:
            self._write()

    def _write_late(self) -> None:
        with contained("writing the context file"):
            self._write()

    def _write(self) -> None:
        with self._lock:
            timer, self._timer = self._timer, None
            if timer is not None:
                timer.cancel()
            began = time.monotonic()
            assert launch.journal is not None
            write_context(launch.journal.launch, settings.current().max_tokens)
            self._time.spend(time.monotonic() - began)
