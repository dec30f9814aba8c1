"""Adds evidence to the store. A run is written aside and then moved in, so none is ever half there."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agentlog.journal import lookup, store
from agentlog.journal.quota import BLOCK_BYTES, Quota
from agentlog.journal.records import Fact
from agentlog.trace_import import imported_segments
from agentlog.trace_import.redacted_spans import Evidence, SpanKey, combined, digest
from agentlog.trace_import.session_builder import Assembled, assemble
from agentlog.trace_import.session_groups import Family, families
from agentlog.trace_import.spans import ImportRefused

STAGING_DIR = ".importing"
MAX_SHARE_OF_STORE = 0.5
MAX_SWEEP_TURNS = 10_000


@dataclass(slots=True)
class Imported:
    """One run that the evidence was about."""

    launch: Path
    sessions: list[Assembled]
    new_spans: int
    files: dict[Path, bytes] = field(default_factory=dict)
    """What is to be written in it; nothing if it is there already."""


@dataclass(slots=True)
class _Earlier:
    """The runs already in the store that new spans belong to."""

    launches: dict[Path, Evidence] = field(default_factory=dict)
    facts: dict[str, list[Fact]] = field(default_factory=dict)
    taken_ids: set[str] = field(default_factory=set)


def add_evidence(evidence: Evidence, folder: Path, max_bytes: int) -> list[Imported]:
    """Oldest first. A run that gains anything becomes the store's latest."""
    if not evidence.sessions:
        raise ImportRefused("there is no span to import, and no session that can be read")
    with only_import(folder) as aside:
        earlier = _earlier(folder, evidence)
        found = list(_plan(evidence, earlier, folder))
        size = move_in({each.launch: each.files for each in found if each.files}, aside, max_bytes)
        # If we are killed before this, the next import would merge the old run with the new.
        for launch in earlier.launches.keys() - {each.launch for each in found}:
            launch.rename(aside / launch.name)
    make_room(size, folder, max_bytes)
    return found


def move_in(runs: dict[Path, dict[Path, bytes]], aside: Path, max_bytes: int) -> int:
    """Returns the room that they take."""
    size = sum(len(data) + BLOCK_BYTES for files in runs.values() for data in files.values())
    if size > max_bytes * MAX_SHARE_OF_STORE:
        raise ImportRefused(
            f"this would take {size / 1e6:.1f} MB, more than half of AGENTLOG_MAX_MB; raise that"
        )
    for launch, files in runs.items():
        (aside / launch.name).mkdir(mode=0o700)
        for path, data in files.items():
            with open(aside / launch.name / path.name, "xb", opener=store.open_private) as file:
                file.write(data)
    for launch in runs:
        (aside / launch.name).rename(launch)
    return size


def make_room(size: int, folder: Path, max_bytes: int) -> None:
    if size:
        quota = Quota(folder, max_bytes)
        quota.spend(size)
        quota.catch_up(MAX_SWEEP_TURNS)


@contextlib.contextmanager
def only_import(folder: Path) -> Iterator[Path]:
    """Waits for any other import, and gives an empty folder that readers do not look in."""
    sessions = folder / store.SESSIONS
    store.create_folder(sessions)
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, lock := os.open(sessions, os.O_RDONLY))
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(sessions / STAGING_DIR, ignore_errors=True)
        (sessions / STAGING_DIR).mkdir(mode=0o700)
        stack.callback(shutil.rmtree, sessions / STAGING_DIR, ignore_errors=True)
        yield sessions / STAGING_DIR


def _earlier(folder: Path, evidence: Evidence) -> _Earlier:
    entries = list(lookup.entries(folder))
    others = {
        launch: imported_segments.stored_outline(launch).names()
        for launch, info in entries
        if info.root and info.imported
    }
    found, names = _Earlier(taken_ids={info.id for _, info in entries}), evidence.names()
    while related := [launch for launch, theirs in others.items() if not names.isdisjoint(theirs)]:
        for launch in related:
            names |= others.pop(launch)
            found.launches[launch], facts = imported_segments.stored_evidence(launch)
            found.facts = facts | found.facts
    return found


def _plan(evidence: Evidence, earlier: _Earlier, folder: Path) -> Iterator[Imported]:
    stored = combined(*earlier.launches.values())
    known = {each.key for each in stored.spans}
    as_they_are = {store.root_id(launch): launch for launch in earlier.launches}
    now = time.time_ns()
    for place, family in enumerate(families(combined(stored, evidence))):
        ids = {key: each.id or _free_id(key, earlier.taken_ids) for key, each in family.sessions.items()}
        sessions = assemble(family, ids)
        launch = as_they_are.get(ids[family.root])
        if launch and _is_unchanged(family, earlier.launches[launch]):
            yield Imported(launch, sessions, 0)
            continue
        launch = store.launch_folder(folder, ids[family.root], now + place * 1000)
        new_spans = sum(each.key not in known for each in family.spans)
        yield Imported(
            launch,
            sessions,
            new_spans,
            dict(imported_segments.files(launch, family, sessions, earlier.facts)),
        )


def _free_id(key: str, taken: set[str]) -> str:
    """A session keeps its id, unless another in the store has it."""
    while key in taken:
        key = "sess_" + digest(key)
    taken.add(key)
    return key


def _is_unchanged(family: Family, stored: Evidence) -> bool:
    def scores(evidence: Family | Evidence) -> dict[SpanKey, int]:
        return {each.key: each.score for each in evidence.spans}

    return scores(family) == scores(stored) and family.sessions == {
        each.key: each for each in stored.sessions
    }
