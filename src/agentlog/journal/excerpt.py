"""Chooses a bounded part of a launch to read: its newest records, and the failures before them."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentlog.journal import store

NEWEST_BYTES = 4_000_000
SKIMMED_BYTES = 64_000_000
FAILURE_BYTES = 4_000_000
REPEAT_BYTES = 12_000_000
MAX_SEGMENTS = 2_000
LINES_BEFORE_FAILURE = 40

_ALWAYS = (b'{"r":"part"', b'{"r":"fact"', b'{"r":"notice"', b'{"r":"closed"')
_START, _END, _FAILURE = b'{"r":"start"', b'{"r":"end"', b'{"r":"failure"'


class Excerpt:
    def __init__(self, launch: Path, scale: int = 1) -> None:
        """`scale` multiplies how much is read whole, and how much is skimmed."""
        self.scale = scale
        self.is_partial = False
        self._failure_room, self._repeat_room = FAILURE_BYTES, REPEAT_BYTES
        self._whole_from: dict[Path, int] = {}
        """The segments to read, each with the offset before which it is only skimmed."""
        self._with_parts: set[Path] = set()
        self._kinds: set[int] = set()
        self.segments = store.group_segments(launch, self._choose(launch))

    def _choose(self, launch: Path) -> list[str]:
        failed, root = set(store.failed_segments(launch)), store.root_id(launch)
        newest: dict[bool, list[tuple[int, int, str, int, bool]]] = {False: [], True: []}
        anchor = 0, ""
        for session, number, name, status in store.each_segment(launch):
            has_failed = (session, number) in failed
            heapq.heappush(newest[has_failed], (status.st_mtime_ns, number, name, status.st_size, has_failed))
            if len(newest[has_failed]) > MAX_SEGMENTS:
                heapq.heappop(newest[has_failed])
                self.is_partial = True
            if session == root:
                anchor = max(anchor, (number, name))
        room, skim_room = NEWEST_BYTES * self.scale, SKIMMED_BYTES * self.scale
        for _, _, name, size, has_failed in sorted(newest[False] + newest[True], reverse=True):
            older = max(0, size - room)
            self.is_partial |= older > 0
            if room or (has_failed and skim_room > 0):
                self._whole_from[launch / name] = older
                skim_room -= older
            if room:
                self._with_parts.add(launch / name)
            room -= size - older
        if anchor[0]:
            self._whole_from.setdefault(launch / anchor[1], store.MAX_FILE_OFFSET)
        return [path.name for path in self._whole_from]

    def lines(self, segment: Path, lines: Iterable[bytes]) -> Iterator[bytes]:
        rest = iter(lines)
        if older := self._whole_from[segment]:
            yield from self._skim(rest, older, _ALWAYS if segment in self._with_parts else _ALWAYS[1:])
        yield from rest

    def _skim(self, lines: Iterator[bytes], size: int, always: tuple[bytes, ...]) -> Iterator[bytes]:
        """Failures, the steps just before them and those still in flight, told apart without decoding."""
        before: deque[bytes] = deque(maxlen=LINES_BEFORE_FAILURE)
        in_flight: dict[bytes, bytes] = {}
        wanted: set[bytes] = set()
        for line in lines:
            if line.startswith(_START):
                in_flight[_text_of(b'"span":"', line)] = line
            elif line.startswith(_END):
                start = in_flight.pop(_text_of(b'"span":"', line), b"")
                if b'"status":"error"' not in line:
                    before.append(start + line)
                elif _text_of(b'"failure":"', line) in wanted:
                    self._failure_room -= len(start) + len(line)
                    yield from filter(None, (start, line))
                elif self._repeat_room > 0:
                    self._repeat_room -= len(line)
                    yield line
            elif line.startswith(_FAILURE):
                if b'"like":"' not in line[-40:] and self._failure_room > 0 and self._is_new(line):
                    wanted.add(_text_of(b'"id":"', line))
                    kept = [*b"".join(before).splitlines(keepends=True), line]
                    before.clear()
                    self._failure_room -= sum(map(len, kept))
                    yield from kept
                elif self._repeat_room > 0:
                    self._repeat_room -= len(line)
                    yield line
            elif line.startswith(always):
                yield line
            size -= len(line)
            if size <= 0:
                break
        yield from in_flight.values()

    def _is_new(self, failure: bytes) -> bool:
        place = _text_of(b'"type":"', failure), _text_of(b'"code":"', failure)
        kind = hash((*place, _text_of(b'"message":"', failure).translate(None, b"0123456789")))
        is_new = kind not in self._kinds
        self._kinds.add(kind)
        return is_new


def _text_of(key: bytes, line: bytes) -> bytes:
    start = line.find(key) + len(key)
    return line[start : line.find(b'"', start)]
