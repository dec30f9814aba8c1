"""Lists the store's sessions, and finds the session or step that a user means."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path

import msgspec

from agentlog.journal import excerpt, reader, results, segments, threads
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Session
from agentlog.journal.store import deleted_latest, launches, root_id
from agentlog.journal.suites import is_test_named

LATEST = "latest"
MAX_SESSIONS_FOR_A_HINT = 5_000
_LATEST = re.compile(r"latest(?:~(\d{0,9}))?", re.IGNORECASE)
_QUALIFIED = re.compile(r"(?P<name>.*?)(?P<failed>@failed)?(?P<back>~\d{0,9})?", re.IGNORECASE | re.DOTALL)
_STEP = re.compile(r"(?:(.+):)?\s*(-?\d{1,18})")
_HINT = "(agentlog sessions lists them)"

Entry = tuple[Path, Session]
"""A session, and the run folder that holds it."""


def entries(store: Path, mentioning: str = "") -> Iterator[Entry]:
    """Newest run first, and within it the newest session first."""
    for launch in launches(store):
        yield from ((launch, info) for info in reversed(reader.sessions_in(launch, mentioning).values()))


def newest(store: Path, count: int) -> Iterator[Recording]:
    """The newest runs; of a large one, only an excerpt."""
    readable = islice(filter(reader.root_of, launches(store)), count)
    return (reader.read_bounded(launch, root_id(launch), excerpt.USUAL) for launch in readable)


def recordings(store: Path, progress: Callable[[list[Path]], Iterable[Path]] = iter) -> Iterator[Recording]:
    """Each run, the newest first, one in memory at a time."""
    return (reader.read(launch) for launch in progress(launches(store)) if reader.root_of(launch))


def originals(store: Path, progress: Callable[[list[Path]], Iterable[Path]] = iter) -> Iterator[Recording]:
    """Without the replays, which would give a run's steps and its cost again."""
    roots = ((launch, reader.root_of(launch)) for launch in progress(launches(store)))
    return (reader.read(launch) for launch, info in roots if info and not info.replay_of)


def require_runs(store: Path) -> list[Path]:
    """The run folders, newest first, with that of the newest run even if it has been deleted."""
    if folders := launches(store):
        return sorted([*folders, *deleted_latest(store)], reverse=True)
    raise JournalError(f"no sessions in {_shown(store)}; record one with: agentlog run -- python app.py")


def unreadable(store: Path) -> list[str]:
    """A sentence for each run that is newer than the newest one that can be read."""
    folders = require_runs(store) if launches(store) else []
    return [_damage(launch) for launch in takewhile(lambda launch: not reader.root_of(launch), folders)]


def load(store: Path, name: str = LATEST) -> Recording:
    launch, info = find(store, name)
    return reader.read(launch, info.id)


def find(store: Path, name: str) -> Entry:
    """`name` is an id, a unique prefix, an agent, task or thread (its newest session), or `latest[~N]`.

    `NAME~N` is the Nth before the newest, and `NAME@failed` the newest that failed.
    Only an id finds a session of a replay.
    """
    name = name.strip()
    folders = require_runs(store)
    if latest := _LATEST.fullmatch(name):
        return _latest(folders, int(latest[1] or "~" in name), name, store)
    for launch in folders:
        if root_id(launch) == name:
            return launch, _root(launch)
    known = []
    is_replay = functools.cache(_is_replay)
    for launch, info in entries(store, _as_stored(name)):
        if name == info.id or (name and name in (info.agent, info.task) and not is_replay(launch)):
            return launch, info
        known.append((launch, info))
    if tests := [entry for entry in known if is_test_named(entry[1], name) and not is_replay(entry[0])]:
        # Of one run's parameters, the one that failed is the one meant.
        failed = segments.failed_sessions(tests[0][0])
        return next((entry for entry in tests if entry[1].id in failed), tests[0])
    for found in threads.find(folders, name):
        holder = reader.sessions_in(found.launch, found.session).get(found.session)
        if holder and not is_replay(found.launch):
            return found.launch, holder
    if (qualified := _QUALIFIED.fullmatch(name)) and qualified["name"] != name:
        return _qualified(store, qualified)
    by_prefix = [entry for entry in known if name and entry[1].id.startswith((name, f"sess_{name}"))]
    if len(by_prefix) == 1:
        return by_prefix[0]
    if by_prefix:
        some = ", ".join(info.id for _, info in by_prefix[:3])
        raise JournalError(
            f'"{name}" is a prefix of {len(by_prefix)} sessions, such as {some}; give more of the id'
        )
    known = list(islice(entries(store), MAX_SESSIONS_FOR_A_HINT))
    labels = {label for _, info in known for label in (info.id, info.agent, info.task) if label}
    labels |= {info.task.rpartition("::")[2] for _, info in known if info.is_test and info.task}
    raise JournalError(f'no session "{name}" in {_shown(store)}{nearest(name, {*labels, LATEST})} {_HINT}')


def find_step(recording: Recording, label: str) -> Step:
    """By its number, or as SESSION:NUMBER. A child's id may be cut short, or be its agent's name."""
    named = _STEP.fullmatch(label.strip())
    if named is None:
        raise JournalError(f'"{label}" is not a step; give its number, or SESSION_ID:NUMBER for a child\'s')
    if named[1] is None:
        return _numbered(int(named[2]), recording.steps, recording.session)
    log = _child(recording, named[1].strip())
    return _numbered(int(named[2]), [step for step in recording.steps if step.session is log], log)


def nearest(name: str, known: set[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), n=1)
    return f'; did you mean "{close[0]}"?' if close else ""


def _qualified(store: Path, given: re.Match[str]) -> Entry:
    name, back = given["name"].strip() or LATEST, int(given["back"][1:] or 1) if given["back"] else 0
    is_run = name.lower() == LATEST
    is_replay = functools.cache(_is_replay)
    failed_in = functools.lru_cache(1)(lambda launch: results.failed_sessions(reader.read(launch)))
    if is_run:
        named: Iterable[Entry] = ((one, info) for one in launches(store) if (info := reader.root_of(one)))
    else:
        likely = entries(store, _as_stored(name))
        named = (one for one in likely if name in (one[1].agent, one[1].task) or is_test_named(one[1], name))
    count, is_known = 0, is_run
    for launch, info in (entry for entry in named if not is_replay(entry[0])):
        is_known = True
        # A run counts as failed if any of its tasks did.
        if not given["failed"] or (failed_in(launch) if is_run else info.id in failed_in(launch)):
            if count == back:
                return launch, info
            count += 1
    if not is_known:
        find(store, name)  # Its error names the nearest.
        raise JournalError(f'no session "{given[0]}": ~N and @failed follow a name or "latest", not an id')
    what = ("failed " if given["failed"] else "") + ("run" if is_run else "session") + "s" * (count != 1)
    holds = f"{_shown(store)} holds {count} {what}" + ("" if is_run else " of that name")
    raise JournalError(f'no session "{given[0]}": {holds} {_HINT}')


def _is_replay(launch: Path) -> bool:
    root = reader.root_of(launch)
    return root is not None and root.replay_of is not None


def _as_stored(name: str) -> str:
    """A text that the record of every session that `name` can mean is sure to have."""
    storable = name.removeprefix("./").encode(errors="replace").decode()
    return msgspec.json.encode(storable).decode()[1:-1]


def _child(recording: Recording, name: str) -> SessionLog:
    logs = recording.sessions
    exact = [log for log in logs.values() if name in (log.info.id, log.info.agent, log.info.task)][-1:]
    found = exact or [log for each, log in logs.items() if each.startswith((name, f"sess_{name}"))]
    if len(found) > 1:
        raise JournalError(f'"{name}" is a prefix of {len(found)} sessions; give more of the id')
    if not found:
        known = {*logs, *(log.info.agent for log in logs.values() if log.info.agent)}
        raise JournalError(f'no session "{name}" in {recording.session.info.id}{nearest(name, known)}')
    return found[0]


def _numbered(number: int, steps: list[Step], home: SessionLog) -> Step:
    """A step of the session itself; or of a child, where only one has that number."""
    found = [step for step in steps if step.number == number]
    own = [step for step in found if step.session is home]
    if own or len(found) == 1:
        return (own or found)[0]
    if found:
        some = ", ".join(step.session.info.id for step in found[:3])
        raise JournalError(
            f"step {number} is in {len(found)} children of {home.info.id}; name one, such as {some}"
        )
    closest = min((step.number for step in steps), key=lambda n: abs(n - number), default=None)
    hint = "it has no steps" if closest is None else f"the nearest is {closest} (agentlog steps lists them)"
    raise JournalError(f"no step {number} in {home.info.id}; {hint}")


def _latest(folders: list[Path], back: int, name: str, store: Path) -> Entry:
    count = 0
    for launch in folders:
        # A run that cannot be read keeps its place, or the one before would pass for it.
        if (info := reader.root_of(launch)) is None or not info.replay_of:
            if count == back:
                return launch, info or _root(launch, f'; "latest~{back + 1}" is the run before it')
            count += 1
    raise JournalError(f'no session "{name}": {_shown(store)} holds {count} runs {_HINT}')


def _root(launch: Path, hint: str = "") -> Session:
    if info := reader.root_of(launch):
        return info
    raise JournalError(_damage(launch) + hint)


def _damage(launch: Path) -> str:
    return f"the journal of run {root_id(launch)} is missing or damaged ({_shown(launch)})"


def _shown(store: Path) -> Path:
    return store.relative_to(Path.cwd()) if store.is_relative_to(Path.cwd()) else store
