"""Rewrites a segment with only its failed sessions, a piece at a time, in whichever process is sweeping."""

from __future__ import annotations

from msgspec import Struct

from agentlog.journal import line_scan, segments, store
from agentlog.journal.segments import Segment
from agentlog.originals import os

PIECE_BYTES = 200_000
DRAFT = ".draft"


class Compaction(Struct):
    """Goes forwards for the sessions' records, and then backwards for the parts that their requests need."""

    name: str
    failures: int
    """How many were listed when it began."""
    offset: int = 0
    written: int = 0
    is_going_back: bool = False
    wanted: dict[int, int] = {}

    def advance(self, segment: Segment) -> bool:
        """Copies one piece, and says whether that was the last."""
        if not self.is_going_back:
            piece = _piece_after(segment, self.offset)
            failed = {session.encode() for session, _ in segment.failures()[: self.failures]}
            kept = line_scan.of_sessions(piece, failed)
            line_scan.wanted_parts(kept, self.wanted)
            self._copy(segment, kept if self.written else [segments.HEADER, *kept])
            self.offset += len(piece)
            self.is_going_back = not piece
            return False
        piece = _piece_before(segment, self.offset) if self.wanted else b""
        self._copy(segment, list(line_scan.parts_in(b"\n" + piece, self.wanted)))
        self.offset -= len(piece)
        return not piece

    def finish(self, segment: Segment, before: os.stat_result) -> bool:
        """False if another process finished first, or if one more of its sessions has failed meanwhile."""
        draft = segment.beside(DRAFT)
        if len(segment.failures()) != self.failures or os.lstat(draft).st_size != self.written:
            os.unlink(draft)
            return False
        os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
        os.replace(draft, segment.path)
        os.replace(segment.beside(segments.FAILED), segment.beside(segments.KEPT))
        return True

    def _copy(self, segment: Segment, kept: list[bytes]) -> None:
        """To a fixed place, so two processes that take the same turn write the same bytes."""
        data = b"".join(line if line.endswith(b"\n") else line + b"\n" for line in kept)
        flags = os.O_WRONLY | os.O_NOFOLLOW | (0 if self.written else os.O_CREAT)
        draft = store.open_private(segment.beside(DRAFT), flags)
        try:
            while data:
                count = os.pwrite(draft, data, self.written)
                self.written, data = self.written + count, data[count:]
        finally:
            os.close(draft)


def _piece_after(segment: Segment, offset: int) -> bytes:
    """Whole lines, and at least one."""
    size = PIECE_BYTES
    while len(data := store.read_bytes(segment.path, offset, size)) == size:
        if end := data.rfind(b"\n") + 1:
            return data[:end]
        size *= 4
    return data


def _piece_before(segment: Segment, offset: int) -> bytes:
    size = PIECE_BYTES
    while size < offset:
        data = store.read_bytes(segment.path, offset - size, size)
        if start := data.find(b"\n", 0, -1) + 1:
            return data[start:]
        size *= 4
    return store.read_bytes(segment.path, 0, offset)
