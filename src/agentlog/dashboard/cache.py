"""Keeps what was read from the store for as long as its journal is unchanged."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from agentlog.dashboard.route_results import Refusal
from agentlog.journal import liveness, lookup, reader, segments, store
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Session
from agentlog.views.listing import Row, session_rows

MAX_RECORDINGS = 4

T = TypeVar("T")


@dataclass(slots=True)
class Run:
    launch: Path
    version: int
    """Changes when the run's journal does, or when one of its processes ends."""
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
        self._rows: dict[Path, tuple[int, list[Row]]] = {}
        self._roots: dict[Path, Session] = {}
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

    def launches(self) -> Iterator[tuple[Path, Callable[[], list[Row]]]]:
        """The newest first, each with a way to get its sessions' rows."""
        present = store.launches(self.store)
        for gone in self._rows.copy().keys() - present:
            self._rows.pop(gone, None)
            self._roots.pop(gone, None)
        return ((launch, functools.partial(self._rows_of, launch)) for launch in present)

    def root_of(self, launch: Path) -> Session | None:
        """A run's first record never changes, so it is read once."""
        if launch not in self._roots and (info := reader.root_of(launch)):
            self._roots[launch] = info
        return self._roots.get(launch)

    def _rows_of(self, launch: Path) -> list[Row]:
        version = _version(launch)
        known = self._rows.get(launch)
        if known is None or known[0] != version:
            try:
                root = store.root_id(launch)
                recording = self._read(launch, root).recording if root in self._runs else reader.read(launch)
                known = self._rows[launch] = version, session_rows(recording)
            except JournalError:
                return []  # It is just starting, or being dropped.
        return known[1]

    def _read(self, launch: Path, session_id: str) -> Run:
        with self._reading:
            # Taken first, so that what is written during the reading counts as a change.
            version = _version(launch)
            run = self._runs.pop(session_id, None)
            if run is None or run.version != version:
                run = Run(launch, version, reader.read(launch, session_id))
            self._runs[session_id] = run
            if len(self._runs) > MAX_RECORDINGS:
                del self._runs[next(iter(self._runs))]
            return run


def _version(launch: Path) -> int:
    names = store.names_in(launch)
    sizes = frozenset((segment.name, segment.size()) for segment in segments.of(launch, names))
    living = frozenset(name for name in names if name.endswith(".lock") and liveness.is_held(launch / name))
    return hash((sizes, living))
