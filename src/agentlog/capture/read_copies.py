"""Keeps a copy of what the program reads from a pipe, while its file object stays the same object."""

from __future__ import annotations

import io
import weakref
from collections.abc import Callable
from typing import Any

from agentlog.values.snapshots import MAX_SNAPSHOT_BYTES

_KEPT_BYTES = 2 * MAX_SNAPSHOT_BYTES
"""More than a snapshot holds, so that the snapshot says that it was cut."""


class ReadCopy:
    def __init__(self, on_end: Callable[[], None] = lambda: None) -> None:
        self.data = bytearray()
        self.has_ended = False
        self._on_end = on_end

    def add(self, piece: bytes | memoryview) -> None:
        self.data += piece[: max(_KEPT_BYTES - len(self.data), 0)]

    def end(self) -> None:
        self.has_ended = True
        self._on_end()

    def follow(self, stream: Any) -> None:
        """The buffer looks its raw file's methods up by name, so those on the instance come first."""
        raw = getattr(stream, "buffer", stream)
        raw = getattr(raw, "raw", raw)
        if type(raw) is not io.FileIO:
            return
        file: Any = weakref.ref(raw)  # A cycle would keep the pipe open.

        def readinto(buffer: Any) -> int | None:
            if count := io.FileIO.readinto(file(), buffer):
                self.add(memoryview(buffer).cast("B")[:count])
            elif count == 0:
                self.end()
            return count

        def read(size: int | None = -1) -> bytes:
            piece = io.FileIO.read(file(), size)
            self.add(piece or b"")
            if piece is not None and (size is None or size < 0 or (size and not piece)):
                self.end()
            return piece

        vars(raw).update(readinto=readinto, read=read, readall=lambda: read(-1))
