"""A run's segments: their names, their bytes in the current format, and the lists of their failures."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentlog.journal import format1, liveness, store
from agentlog.journal.records import FORMAT, Header
from agentlog.originals import os

FAILED, KEPT = ".failed", ".kept"
"""Suffixes of a segment's list of failures. It is `.kept` once the segment holds only failed sessions."""
HEADER = msgspec.json.encode(Header(format=FORMAT)) + b"\n"

_NAME = re.compile(rf"({store.WRITER_NAME})\.(\d+)\.jsonl")
_VERSION = re.compile(rb'\{"r":"header","format":(\d{1,9})[,}]')
_LISTED = re.compile(rb"(\S+) (\d{1,18})\n")


class JournalError(Exception):
    """What was asked for cannot be read; the message is for the user."""


class Segment(NamedTuple):
    """Sorts in the order of reading: the root file, format 1, and then by when each writer began."""

    is_shared: bool
    writer: str
    """Unless the segment is shared, this is its one session."""
    number: int
    launch: Path
    process: str = ""

    @property
    def path(self) -> Path:
        return self.launch / self.name

    @property
    def name(self) -> str:
        return f"{self.writer}.{self.number}.jsonl" if self.writer else store.ROOT_FILE

    @property
    def is_format_1(self) -> bool:
        return bool(self.writer) and not self.is_shared

    def beside(self, suffix: str) -> Path:
        return self.path.with_suffix(suffix)

    def size(self) -> int:
        status = store.status_of(f"{self.launch}/{self.name}")
        return status.st_size if status else 0

    def read(self, size: int | None = None) -> bytes:
        """All of it, or its first bytes; nothing if it is gone."""
        data = store.read_bytes(self.path, 0, size)
        if (version := _VERSION.match(data)) and int(version[1]) > FORMAT:
            problem = f"{self.path} has journal format {int(version[1])}; upgrade agentlog to read it"
            raise JournalError(problem)
        return format1.migrated(data, self.writer, self.number) if self.is_format_1 else data

    def failures(self) -> list[tuple[str, int]]:
        """The failed sessions in it, each with the offset of a failure, or 0 if that is elsewhere."""
        if self.is_format_1:
            return [(self.writer, 0)] if os.access(self.beside(FAILED), os.F_OK) else []
        listed = store.read_bytes(self.beside(KEPT)) + store.read_bytes(self.beside(FAILED))
        return [(name.decode(errors="replace"), int(offset)) for name, offset in _LISTED.findall(listed)]


def writer_name(started: int, process: str) -> str:
    return f"{started // 1000:016d}-{process}"


def failure_line(session: str, offset: int = 0) -> bytes:
    return b"%s %d\n" % (session.encode(), offset)


def root_file(launch: Path) -> Segment:
    return Segment(False, "", 0, launch)


def named(launch: Path, name: str) -> Segment | None:
    if found := _NAME.fullmatch(name):
        return Segment(True, found[1], int(found[3]), launch, found[2])
    if found := format1.SEGMENT_NAME.fullmatch(name):
        return Segment(False, found[1], int(found[2]), launch)
    return root_file(launch) if name == store.ROOT_FILE else None


def of(launch: Path, names: Iterable[str] | None = None) -> list[Segment]:
    """In the order of reading; all of them, or those among `names`."""
    found = (named(launch, name) for name in (store.names_in(launch) if names is None else names))
    return sorted(filter(None, found))


def with_failures(launch: Path, names: Iterable[str] | None = None) -> list[Segment]:
    parts = (name.rpartition(".") for name in (store.names_in(launch) if names is None else names))
    found = of(launch, {f"{stem}.jsonl" for stem, dot, suffix in parts if dot + suffix in (FAILED, KEPT)})
    return [segment for segment in found if segment.writer]


def failed_sessions(launch: Path) -> set[str]:
    """From the lists of failures alone."""
    return {session for segment in with_failures(launch) for session, _ in segment.failures()}


def opening(launch: Path) -> Segment | None:
    """The segment whose first session is the root."""
    root = store.root_id(launch)
    for name in (store.ROOT_FILE, format1.segment_path(launch, root, 1).name):
        if os.access(launch / name, os.F_OK):
            return named(launch, name)
    return None


def lacks_a_failure(launch: Path) -> bool:
    """Whether a list of failures has outlived its segment's records."""
    return any(not segment.size() and segment.failures() for segment in with_failures(launch))


def ends_in_an_empty_one(segments: list[Segment]) -> bool:
    """As a power cut leaves a writer's last. An earlier one may be empty since a signal interrupted it."""
    last = {one.writer: one for one in segments if one.is_shared}.values()
    return any(not (one.size() or liveness.is_alive(one.launch, one.process)) for one in last)


def has_gap(segments: list[Segment]) -> bool:
    """Whether a writer's numbers, which count from 1, lack one."""
    present = {(segment.writer, segment.number) for segment in segments}
    return any(number > 1 and (writer, number - 1) not in present for writer, number in present)
