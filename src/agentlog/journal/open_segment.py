"""The segment that a process is appending to, and what it is known to hold.

A signal handler may raise, or record a step of its own, between any two lines here. So nothing counts as
written until the write has returned, and a record that is written twice does no harm.
"""

from __future__ import annotations

import itertools

from agentlog.journal import liveness, store
from agentlog.journal.os_errors import is_from_system
from agentlog.journal.parts import PartTable
from agentlog.journal.segments import HEADER, Segment
from agentlog.originals import os

GROWTH_FOR_REPEATS = 8
"""Each segment stores a long conversation anew. It may grow by this multiple of it, to make that rare."""


class OpenSegment:
    def __init__(self, segment: Segment, before: OpenSegment | None) -> None:
        self.segment = segment
        self.sessions: set[str] = set()
        self.failed: set[str] = set()
        self.starts: dict[str, tuple[object, ...]] = {}
        """By span, the start record of each unfinished step."""
        self.part_ids = itertools.count(1)
        self.parts: PartTable | None = PartTable(self.part_ids, before.parts if before else None)
        """None while a request uses it, and for good if that one was interrupted."""
        self.largest_request = 0
        self.size = 0
        self._may_be_torn = False
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL
        self._descriptor = store.open_private(segment.path, flags)
        self.status = self._opened = os.fstat(self._descriptor)
        liveness.hold(self._descriptor)

    def is_usable(self) -> bool:
        """The program may have closed our descriptor and reused its number, or the file may be deleted."""
        try:
            now = self.status = os.fstat(self._descriptor)
        except OSError as error:
            if not is_from_system(error):
                raise
            return False
        self.size = now.st_size
        return now.st_nlink > 0 and now.st_ino == self._opened.st_ino and now.st_dev == self._opened.st_dev

    def is_full(self, usual: int, most: int) -> bool:
        if self.size <= usual:
            return False
        repeated = self.parts.repeated_bytes if self.parts else 0
        return self.size > min(most, usual + GROWTH_FOR_REPEATS * repeated) + self.largest_request

    def append(self, data: bytes) -> None:
        if self._may_be_torn:
            data = b"\n" + data
        if not self.size:
            data = HEADER + data
        self._may_be_torn = True
        while (written := os.write(self._descriptor, data)) < len(data):
            data = data[written:]
        self._may_be_torn = False

    def close(self) -> None:
        descriptor, self._descriptor = self._descriptor, -1
        liveness.close_if_same(descriptor, self._opened)
