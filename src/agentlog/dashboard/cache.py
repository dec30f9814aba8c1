"""Keeps what was read from the store for as long as its journal is unchanged."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from agentlog.dashboard.route_results import Refusal
from agentlog.dashboard.stored_run import StoredRun, version_of
from agentlog.journal import lookup, reader, store
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step

MAX_RECORDINGS = 4

T = TypeVar("T")


@dataclass(slots=True)
class Run:
    launch: Path
    version: int
    recording: Recording
    _views: dict[object, Any] = field(default_factory=dict)

    def view(self, render: Callable[[Recording], T]) -> T:
        if render not in self._views:
            self._views[render] = render(self.recording)
        found: T = self._views[render]
        return found

    def step(self, name: str) -> Step:
        """By its span id, or as `agentlog show` takes it."""
        wanted = name.strip().lower()
        if found := next((step for step in self.recording.steps if step.first.span == wanted), None):
            return found
        try:
            return lookup.find_step(self.recording, name)
        except JournalError as error:
            is_label = ":" in name or (wanted.isdigit() and len(wanted) < 16)
            cause = str(error) if is_label else f'no span "{name}" in {self.recording.session.info.id}'
            raise Refusal(404, cause) from None


class RunCache:
    def __init__(self, folder: Path) -> None:
        self.store = folder
        self._stored: dict[str, StoredRun] = {}
        self._listing = threading.Lock()
        self._runs: dict[str, Run] = {}
        # A page asks for several views at once, and one reading serves them all.
        self._reading = threading.Lock()

    def find(self, name: str) -> lookup.Entry:
        try:
            return lookup.find(self.store, name)
        except JournalError as error:
            raise Refusal(404, str(error)) from None

    def run(self, name: str) -> Run:
        known = self._runs.get(name)
        if known and known.launch.is_dir():
            return self._read(known.launch, name)
        launch, info = self.find(name)
        return self._read(launch, info.id)

    def stored(self) -> list[StoredRun]:
        """The newest first."""
        folder = self.store / store.SESSIONS
        names = filter(store.LAUNCH_NAME.fullmatch, sorted(store.names_in(folder), reverse=True))
        with self._listing:
            known = self._stored
            self._stored = {name: known.get(name) or StoredRun(folder / name, self._whole) for name in names}
            return list(self._stored.values())

    def _whole(self, launch: Path) -> Recording:
        root = store.root_id(launch)
        return self._read(launch, root).recording if root in self._runs else reader.read(launch)

    def _read(self, launch: Path, session_id: str) -> Run:
        with self._reading:
            # Taken first, so that what is written during the reading counts as a change.
            version = version_of(launch)
            run = self._runs.pop(session_id, None)
            if run is None or run.version != version:
                run = Run(launch, version, reader.read(launch, session_id))
            self._runs[session_id] = run
            if len(self._runs) > MAX_RECORDINGS:
                del self._runs[next(iter(self._runs))]
            return run
