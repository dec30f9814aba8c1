"""Lists the store's sessions, and finds the one that a user means."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from agentlog.journal import reader
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Session
from agentlog.journal.store import failed_segments, launches, root_id
from agentlog.journal.suites import is_test_named

LATEST = "latest"
_LATEST = re.compile(r"latest(?:~(\d{0,9}))?", re.IGNORECASE)
_HINT = "(agentlog sessions lists them)"

Entry = tuple[Path, Session]
"""A session, and the launch folder that holds it."""


def entries(store: Path) -> Iterator[Entry]:
    """Newest launch first, and within it the newest session first."""
    for launch in launches(store):
        yield from ((launch, info) for info in reversed(reader.sessions_in(launch).values()))


def recordings(store: Path, progress: Callable[[list[Path]], Iterable[Path]] = iter) -> Iterator[Recording]:
    """Each launch, the newest first, one in memory at a time."""
    return (reader.read(launch) for launch in progress(launches(store)) if reader.root_of(launch))


def load(store: Path, name: str = LATEST) -> Recording:
    launch, info = find(store, name)
    return reader.read(launch, info.id)


def find(store: Path, name: str) -> Entry:
    """`name` is an id, a unique prefix, an agent or task name (its newest session), or `latest[~N]`."""
    name = name.strip()
    folders = launches(store)
    if not folders:
        raise JournalError(f"no sessions in {_shown(store)}; record one with: agentlog run -- python app.py")
    if latest := _LATEST.fullmatch(name):
        return _latest(folders, int(latest[1] or "~" in name), name, store)
    for launch in folders:
        if root_id(launch) == name and (info := reader.root_of(launch)):
            return launch, info
    known = list(entries(store))
    for launch, info in known:
        if name and name in (info.id, info.agent, info.task):
            return launch, info
    if tests := [entry for entry in known if is_test_named(entry[1], name)]:
        # Of one run's parameters, the one that failed is the one meant.
        failed = {session_id for session_id, _ in failed_segments(tests[0][0])}
        return next((entry for entry in tests if entry[1].id in failed), tests[0])
    by_prefix = [entry for entry in known if name and entry[1].id.startswith((name, f"sess_{name}"))]
    if len(by_prefix) == 1:
        return by_prefix[0]
    if by_prefix:
        some = ", ".join(info.id for _, info in by_prefix[:3])
        raise JournalError(f'"{name}" starts {len(by_prefix)} sessions, such as {some}; give more of the id')
    labels = {label for _, info in known for label in (info.id, info.agent, info.task) if label}
    labels |= {info.task.rpartition("::")[2] for _, info in known if info.is_test and info.task}
    raise JournalError(f'no session "{name}" in {_shown(store)}{nearest(name, {*labels, LATEST})} {_HINT}')


def find_step(recording: Recording, number: int) -> Step:
    """A step of the session itself; or of a child, where only one has that number."""
    found = [step for step in recording.steps if step.number == number]
    own = [step for step in found if step.session is recording.session]
    if own or len(found) == 1:
        return (own or found)[0]
    session = recording.session.info.id
    if found:
        some = ", ".join(step.session.info.id for step in found[:3])
        raise JournalError(
            f"step {number} is in {len(found)} children of {session}; name one, such as {some}"
        )
    closest = min((step.number for step in recording.steps), key=lambda n: abs(n - number), default=None)
    hint = "it has no steps" if closest is None else f"the nearest is {closest} (agentlog steps lists them)"
    raise JournalError(f"no step {number} in {session}; {hint}")


def nearest(name: str, known: set[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), n=1)
    return f'; did you mean "{close[0]}"?' if close else ""


def _latest(folders: list[Path], back: int, name: str, store: Path) -> Entry:
    count = 0
    for launch in folders:
        if (info := reader.root_of(launch)) and not info.replay_of:
            if count == back:
                return launch, info
            count += 1
    raise JournalError(f'no session "{name}": {_shown(store)} holds {count} runs {_HINT}')


def _shown(store: Path) -> Path:
    return store.relative_to(Path.cwd()) if store.is_relative_to(Path.cwd()) else store
