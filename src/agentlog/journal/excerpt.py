"""Chooses a bounded part of a run to read: its newest records, and the failures before them."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentlog.journal import line_scan, segments, store
from agentlog.journal.line_scan import CLOSED, END, FAILURE, OPENED, PART, START, session_of, text_of
from agentlog.journal.segments import Segment

LINES_BEFORE_FAILURE = 40
MAX_STARTS_SOUGHT = 20

_SPAN = b'"span":"'
_OUTCOME = b'{"r":"outcome"'
_OF_THE_SESSION = (b'{"r":"fact"', b'{"r":"notice"', _OUTCOME)


class Size(NamedTuple):
    newest: int
    """Bytes that are read whole."""
    skimmed: int
    """Older bytes that are searched for failures."""
    failures: int
    repeats: int
    parts: int
    """Older messages that the requests in it need."""
    segments: int
    loaded: int | None = None
    """Of a segment. With this limit, nothing is done that takes longer in a larger run."""


BRIEF = Size(30_000, 100_000, 40_000, 10_000, 60_000, 8, loaded=2_000_000)
"""For a program that goes on running."""
USUAL = Size(4_000_000, 64_000_000, 4_000_000, 12_000_000, 32_000_000, 2_000)
LARGE = USUAL._replace(newest=100_000_000, skimmed=1_600_000_000)


class Excerpt:
    def __init__(self, launch: Path, size: Size, own: Iterable[Segment] = ()) -> None:
        self._size = size
        self._failure_room, self._repeat_room, self._part_room = size.failures, size.repeats, size.parts
        self._kinds: set[int] = set()
        names, more = store.page_of(launch) if size.loaded else (store.names_in(launch), None)
        listed = {*segments.of(launch, names), *own, *filter(None, [segments.opening(launch)])}
        self.segments = sorted(listed)
        self.is_listed_whole = more is None
        self.is_partial = more is not None
        self._whole_from: dict[Segment, int] = {}
        """The segments to read, each with the offset before which it is only skimmed."""
        self._skim_room: dict[Segment, int] = {}
        self._choose(launch, {*segments.with_failures(launch, names), *own})

    def _choose(self, launch: Path, failed: set[Segment]) -> None:
        size = self._size
        statuses = ((segment, store.status_of(segment.path)) for segment in self.segments)
        dated = [(status.st_mtime_ns, segment, status.st_size) for segment, status in statuses if status]
        # The root is in the root file, or in format 1, in each of its own segments.
        roots = [segment for segment in self.segments if segment.writer in ("", store.root_id(launch))]
        room, skim_room = size.newest, size.skimmed
        whole = skimmed = 0
        for _, segment, length in sorted(dated, reverse=True):
            if not segment.writer:
                self._whole_from[segment] = 0
                continue
            room = room if whole < size.segments else 0
            older = max(0, length - room)
            self.is_partial |= older > 0
            may_skim = skim_room > 0 and skimmed < size.segments and segment in failed
            if room or may_skim or segment in roots[-1:]:
                self._whole_from[segment], self._skim_room[segment] = older, max(skim_room, 0)
                skim_room -= min(older, size.skimmed // 2) if size.loaded else older
                whole, skimmed = whole + bool(room), skimmed + (not room)
            room -= length - older

    def lines(self) -> Iterator[tuple[Segment, bytes]]:
        for segment, older in sorted(self._whole_from.items()):
            if not older:
                yield segment, segment.read()
                continue
            base = max(0, segment.size() - self._size.loaded) if self._size.loaded else 0
            data = store.read_bytes(segment.path, base) if base and segment.is_shared else segment.read()
            older = max(0, older - base) + max(0, len(data) + base - segment.size()) * segment.is_format_1
            border = data.rfind(b"\n", 0, older) + 1
            if self._size.loaded and len(data) - border > 2 * self._size.newest:
                border = data.find(b"\n", border) + 1 or len(data)  # One very long line.
            chosen = [
                *self._skim(self._to_skim(segment, data[:border], base)),
                *line_scan.split(data[border:]),
            ]
            yield segment, b"".join(self._completed(data, chosen))

    def _to_skim(self, segment: Segment, data: bytes, base: int) -> list[bytes]:
        if not self._size.loaded:
            return line_scan.split(data)
        # Only the surroundings of the latest failures, whose places are on record.
        reach = min(self._skim_room[segment], self._size.skimmed // 2) // 2
        spans: list[tuple[int, int]] = []
        for offset in [offset - base for _, offset in segment.failures() if offset > base][-2:]:
            start = data.find(b"\n", max(offset - reach, spans[-1][1] - 1 if spans else 0)) + 1
            if start:
                spans.append((start, max(start, data.rfind(b"\n", 0, offset + 2 * reach) + 1)))
        return line_scan.split(b"".join(data[start:end] for start, end in spans))

    def _completed(self, data: bytes, chosen: list[bytes]) -> list[bytes]:
        """With the earlier lines that these refer to. One that cannot be made whole is left out."""
        openings = line_scan.openings(data)
        kept, started, sought = [], set(), 0
        for line in chosen:
            if line.startswith((OPENED, PART)) or session_of(line) not in openings:
                continue
            if line.startswith(START):
                started.add(text_of(_SPAN, line))
            elif line.startswith(END) and (span := text_of(_SPAN, line)) not in started and _is_brief(line):
                sought += 1
                if self._size.loaded and sought > MAX_STARTS_SOUGHT:
                    continue
                start = line_scan.around(data, max(0, data.find(_SPAN + span)))
                if not start.startswith(START) or (self._size.loaded and len(start) > self._size.newest):
                    continue
                kept.append(start)
            kept.append(line)
        parts = []
        for part in line_scan.parts_in(data, line_scan.wanted_parts(kept, {})):
            self._part_room -= len(part)
            if self._part_room < 0:
                break
            parts.append(part)
        # The first session of a segment may be the root, which is wanted even with no record.
        sessions = dict.fromkeys([*list(openings)[:1], *map(session_of, kept)])
        return [*(openings[session] for session in sessions), *parts, *kept]

    def _skim(self, older: list[bytes]) -> Iterator[bytes]:
        """Failures, the steps just before them and those still in flight, told apart without decoding."""
        before: dict[bytes, deque[bytes]] = defaultdict(lambda: deque(maxlen=LINES_BEFORE_FAILURE))
        in_flight: dict[bytes, bytes] = {}
        wanted: set[bytes] = set()
        shown: set[bytes] = set()
        for line in older:
            kept = b""
            if line.startswith(START):
                in_flight[text_of(_SPAN, line)] = line
            elif line.startswith(END):
                step = in_flight.pop(text_of(_SPAN, line), b"") + line
                if b'"status":"error"' not in line:
                    before[session_of(line)].append(step)
                elif text_of(b'"failure":"', line) in wanted:
                    self._failure_room -= len(kept := step)
                elif self._repeat_room > 0:
                    self._repeat_room -= len(kept := step)
            elif line.startswith(FAILURE):
                if b'"like":"' not in line[-40:] and self._failure_room > 0 and self._is_new(line):
                    wanted.add(text_of(b'"id":"', line))
                    self._failure_room -= len(kept := b"".join(before.pop(session_of(line), ())) + line)
                elif self._repeat_room > 0:
                    self._repeat_room -= len(kept := line)
            elif line.startswith(CLOSED):
                before.pop(session := session_of(line), None)
                kept = line if session in shown else b""
            elif line.startswith(_OUTCOME) and b'"passed":false' in line and self._failure_room > 0:
                self._failure_room -= len(kept := b"".join(before.pop(session_of(line), ())) + line)
            elif line.startswith(_OF_THE_SESSION):
                kept = line
            if kept:
                shown.add(session_of(line))
                yield from line_scan.split(kept)
        if not self._size.loaded:  # Otherwise their ends may lie in what was passed over.
            yield from in_flight.values()

    def _is_new(self, failure: bytes) -> bool:
        place = text_of(b'"type":"', failure), text_of(b'"code":"', failure)
        kind = hash((*place, text_of(b'"message":"', failure).translate(None, b"0123456789")))
        is_new = kind not in self._kinds
        self._kinds.add(kind)
        return is_new


def _is_brief(end: bytes) -> bool:
    return b'"trace":"' not in end[: end.find(_SPAN)]
