"""Reads a run, or some of its sessions, into a Recording."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from agentlog.journal import excerpt, line_scan, segments, store, threads
from agentlog.journal.decoder import Assembly
from agentlog.journal.excerpt import Excerpt
from agentlog.journal.line_scan import UNDECODABLE as UNDECODABLE
from agentlog.journal.notices import DELETED, DROPPED
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Session
from agentlog.journal.segments import JournalError as JournalError
from agentlog.journal.segments import Segment

UNREAD = "counts and totals are partial: older steps were not read; `agentlog context` reads them"
NEVER_READ = "counts and totals are partial: older steps were not read; `agentlog search` finds them"

_FILE_TIME_LAG = 20_000_000
MOST_LATER_RUNS = 5
_ROOT_BYTES = 32_000
"""Nearly always enough for a header and a session."""


def read(launch: Path, session_id: str | None = None, among: list[Segment] | None = None) -> Recording:
    """A session of this run, by default its root, with its descendants, sought `among` these or all."""
    session_id = session_id or store.root_id(launch)
    found = segments.of(launch) if among is None else among
    if session_id == store.root_id(launch):
        chosen = ((segment, segment.read()) for segment in found)
        return _recording(launch, session_id, found, chosen)
    family, found = _family(found, session_id)
    recording = _recording(launch, session_id, found, _lines_of(found, family))
    if among is None:
        recording.whole_run = partial(read_bounded, launch, store.root_id(launch))
    if not (recording.session.info.is_request or recording.session.info.is_test):
        recording.steps_outside = partial(_steps_outside, launch, recording, recording.steps_outside)
    return recording


def _steps_outside(launch: Path, recording: Recording, resumed: Callable[[], list[Step]]) -> list[Step]:
    last = recording.steps[-1].started if recording.steps else 0
    steps = read_bounded(launch, store.root_id(launch), excerpt.USUAL).steps
    steps = [step for step in steps if step.started < last and step.session.info.id not in recording.sessions]
    return list({step.first.span: step for step in (*resumed(), *steps)}.values())


def _steps_of_turns(find: Callable[[], list[threads.Found]]) -> list[Step]:
    """What the graph did in each turn, without the rest of that session."""
    steps: list[Step] = []
    spans = {found.turn.span for found in find()}
    for launch, session_id in {(found.launch, found.session) for found in find()}:
        with contextlib.suppress(JournalError, OSError):
            for step in read_bounded(launch, session_id, excerpt.USUAL).steps:
                if step.first.span in spans or step.first.parent in spans:
                    spans.add(step.first.span)
                    steps.append(step)
    return list({step.first.span: step for step in steps}.values())


def read_excerpt(launch: Path, size: excerpt.Size = excerpt.USUAL, own: Iterable[Segment] = ()) -> Recording:
    """The run's newest steps and its failures, in bounded time and memory. `own` are sure to be looked at."""
    part = Excerpt(launch, size, own)
    recording = _recording(launch, store.root_id(launch), part.segments, part.lines(), part.is_listed_whole)
    if part.is_partial:
        recording.unread = True
        recording.notices = {NEVER_READ if size is excerpt.LARGE else UNREAD: 1} | recording.notices
    return recording


def read_bounded(launch: Path, session_id: str, size: excerpt.Size = excerpt.LARGE) -> Recording:
    """As `read`, but of a run that is larger than `size`, only an excerpt."""
    if session_id == store.root_id(launch):
        total = 0
        for segment in segments.of(launch):
            if (total := total + segment.size()) > size.newest:
                return read_excerpt(launch, size)
    return read(launch, session_id)


def sessions_in(launch: Path, mentioning: str = "") -> dict[str, Session]:
    """Oldest first. With a text, only those whose `session` record has it, which is far quicker."""
    found: dict[str, Session] = {}
    for segment in segments.of(launch):
        data = segment.read()
        likely = (
            line_scan.holding(data, [mentioning.encode()])
            if mentioning
            else line_scan.openings(data).values()
        )
        for record in line_scan.opened_in(likely):
            found.setdefault(record.s, record.info)
    return {info.id: info for info in sorted(found.values(), key=_age)}


def root_of(launch: Path) -> Session | None:
    root = store.root_id(launch)
    return quick_root_of(launch) or sessions_in(launch, root).get(root)


def quick_root_of(launch: Path) -> Session | None:
    """Never lists the folder, so it gives None where the run's opening file is gone or damaged."""
    opening = segments.opening(launch)
    for size in (_ROOT_BYTES, 100 * _ROOT_BYTES) if opening else ():
        assert opening is not None
        for record in line_scan.opened_in(opening.read(size).split(b"\n", 2)[1:2]):
            return record.info if record.info.id == store.root_id(launch) else None
    return None


def _recording(
    launch: Path,
    session_id: str,
    found: list[Segment],
    chosen: Iterable[tuple[Segment, bytes]],
    is_listed_whole: bool = True,
) -> Recording:
    assembly = Assembly(launch, found)
    for segment, data in chosen:
        assembly.add(segment, data)
    top = assembly.logs.get(session_id)
    if top is None:
        raise JournalError(f"session {session_id} has no readable journal in {launch}")
    others = sorted((log for log in assembly.logs.values() if log is not top), key=lambda log: _age(log.info))
    logs = {log.info.id: log for log in (top, *others)}

    commands = {log.info.process: log.info.command for log in logs.values() if log.info.command}
    for log in logs.values():
        log.command = commands.get(log.info.process, [])

    last_drop = store.dropped_until(launch)
    if session_id == store.root_id(launch):
        has_gap = is_listed_whole and (
            segments.has_gap(found)
            or segments.lacks_a_failure(launch)
            or segments.ends_in_an_empty_one(found)
        )
        is_whole = False
    else:
        has_gap = any(_lacks_a_segment(assembly, name) for name in logs)
        is_whole = not has_gap and _is_finished_alone(top)
    was_swept = bool(last_drop) and last_drop + _FILE_TIME_LAG > top.info.started
    dropped = has_gap or (was_swept and not is_whole)
    notices = {DROPPED if last_drop else DELETED: 1} if dropped else {}
    recording = Recording(top, logs, assembly.linked_steps(), notices | assembly.notices(), dropped)
    earlier = cache(partial(threads.resumed_by, launch, logs))
    recording.steps_outside = partial(_steps_of_turns, earlier)
    recording.resumes = lambda: {found.turn.id: found.session for found in reversed(earlier())}
    recording.later_runs = partial(_runs_after, launch)
    return recording


def _runs_after(launch: Path) -> Iterator[Recording]:
    newest = store.launches(store.store_of(launch))[:MOST_LATER_RUNS]
    own_root = cache(partial(quick_root_of, launch))
    for later in (one for one in newest if one.name > launch.name):
        with contextlib.suppress(JournalError, OSError):
            root, own = quick_root_of(later), own_root()
            if root and own and root.cwd == own.cwd and not root.replay_of:
                yield read_bounded(later, root.id, excerpt.USUAL)


def _lacks_a_segment(assembly: Assembly, session_id: str) -> bool:
    later = assembly.nths.get(session_id, set())
    return bool(later) and (session_id not in assembly.firsts or max(later) != len(later))


def _is_finished_alone(log: SessionLog) -> bool:
    return log.closed is not None and not log.closed.may_have_children and not log.info.uses


def _age(info: Session) -> tuple[bool, int]:
    return not info.root, info.started


def _family(found: list[Segment], top: str) -> tuple[set[bytes], list[Segment]]:
    """The session, those that it uses and their descendants, and the segments that hold any of them."""
    family, holders = {top}, set()
    unsought = {top}
    while unsought:
        sought, unsought = unsought, set()
        for segment in found:
            data = segment.read()
            is_few = len(sought) <= line_scan.MAX_SEARCHES
            likely = (
                line_scan.holding(data, map(str.encode, sought))
                if is_few
                else line_scan.openings(data).values()
            )
            for record in line_scan.opened_in(likely):
                info = record.info
                relatives = [info.id] if info.parent in family else []
                relatives += info.uses if info.id == top else []
                unsought.update(name for name in relatives if name not in family)
                family.update(relatives)
                if info.id in family:
                    holders.add(segment)
    return set(map(str.encode, family)), sorted(holders)


def _lines_of(found: list[Segment], family: set[bytes]) -> Iterator[tuple[Segment, bytes]]:
    for segment in found:
        data = segment.read()
        yield segment, b"".join(line_scan.with_parts(data, line_scan.of_sessions(data, family)))
