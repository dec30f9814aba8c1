"""Address space, never touched, that is given up so that a MemoryError can be described."""

import contextlib
import mmap

RESERVE_BYTES = 16_000_000

_held: list[mmap.mmap] = []
release = _held.clear
"""Needs no memory itself, not even a frame."""


def set_aside() -> None:
    if not _held:
        with contextlib.suppress(OSError):
            _held.append(mmap.mmap(-1, RESERVE_BYTES, flags=mmap.MAP_PRIVATE))
