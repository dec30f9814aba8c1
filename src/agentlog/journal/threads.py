"""Finds the sessions that worked on one thread: a framework's conversation, which any run may resume."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentlog.journal import line_scan, segments, store
from agentlog.journal.recording import SessionLog
from agentlog.journal.records import Data, Fact

FACT = "thread"
MAX_SEGMENTS = 2_000
MAX_BYTES = 100_000_000
"""How far back a link is sought, since that may happen inside a crashing program."""
MAX_THREADS = 3
MAX_TURNS = 10


class Turn(Data, kw_only=True):
    """The value of the fact: one call of a graph."""

    id: str
    span: str
    at: int
    resumes: bool = False
    """It went on from a saved state. Programs reuse an id such as "1" for threads that share nothing."""


class Found(NamedTuple):
    launch: Path
    session: str
    turn: Turn


def turns_in(log: SessionLog) -> list[Turn]:
    return list(filter(None, map(_turn, log.facts)))


def find(launches: Iterable[Path], thread: str, *, is_bounded: bool = False) -> Iterator[Found]:
    """The newest run first, and within it the newest segment."""
    sought = b'"name":"%s","value":{"id":%s' % (
        FACT.encode(),
        msgspec.json.encode(thread.encode(errors="replace").decode()),
    )
    every = ((launch, segment) for launch in launches for segment in reversed(segments.of(launch)))
    size = 0
    for launch, segment in islice(every, MAX_SEGMENTS if is_bounded else None):
        data = segment.read()
        for record in map(line_scan.decoded, reversed(line_scan.holding(data, [sought]))):
            if isinstance(record, Fact) and (turn := _turn(record)):
                yield Found(launch, record.s, turn)
        if is_bounded and (size := size + len(data)) > MAX_BYTES:
            return


def resumed_by(launch: Path, logs: Mapping[str, SessionLog]) -> list[Found]:
    """The turns that led up to these sessions' newest threads, the nearest first."""
    turns = sorted((turn for log in logs.values() for turn in turns_in(log)), key=lambda turn: turn.at)
    newest = list(dict.fromkeys(turn.id for turn in reversed(turns)))[:MAX_THREADS]
    found: list[Found] = []
    for thread in newest:
        own = [turn for turn in turns if turn.id == thread]
        first = max(own, key=lambda turn: (-turn.at, turn.resumes))
        if first.resumes:
            found += islice(_before(first, _originals(launch, first.at)), MAX_TURNS)
    return [each for each in found if each.session not in logs]


def _originals(launch: Path, at: int) -> Iterator[Path]:
    """The runs of this one's store that had begun by then, the newest first, but for other replays."""
    folder = store.store_of(launch)
    newest = store.launch_folder(folder, "~", at)
    for each in (each for each in store.launches(folder) if each <= newest):
        opening = segments.opening(each)
        if each == launch or not (opening and b'"replay_of":' in opening.read(32_000)):
            yield each


def _before(later: Turn, launches: Iterable[Path]) -> Iterator[Found]:
    # A turn is written again once it is known to resume, and so that record is met first.
    for found in find(launches, later.id, is_bounded=True):
        if found.turn.at < later.at:
            yield found
            if not (later := found.turn).resumes:
                return


def _turn(fact: Fact) -> Turn | None:
    try:
        return msgspec.convert(fact.value, Turn) if fact.name == FACT else None
    except msgspec.ValidationError:
        return None
