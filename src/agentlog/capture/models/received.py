"""A response's body, kept as it passes on its way to the program, up to a limit."""

from __future__ import annotations

import contextlib
import importlib
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from agentlog.capture.models import open_replies
from agentlog.capture.progress import LiveOutput
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import time, time_ns
from agentlog.wire.conversation import Problem

MAX_BYTES = 32_000_000

_DONE = b"[DONE]\n\n"
_ANY_HEADER = 32 + zlib.MAX_WBITS
_SLICE_BYTES = 1024


class Received:
    """It holds no object of the HTTP library's."""

    def __init__(self, headers: Mapping[str, str], decode: Callable[[bytes], bytes] = bytes) -> None:
        # No defaults on the class, which Python is slower to read, since `add` runs for each chunk.
        self.headers = headers
        """By lower-case name."""
        self._decode = decode
        self._data = bytearray()
        self.size = self.first_at = self._first_tick = self._last_tick = 0
        self.content: bytes | None = None
        """The whole body, where the library has read and decompressed it already."""
        self.error: BaseException | Problem | None = None
        self.is_exhausted = self.is_closed = self.closes_when_done = False
        self.on_close: Callable[[], None] | None = None
        self.live: LiveOutput | None = None

    @property
    def last_at(self) -> int:
        return self.first_at + self._last_tick - self._first_tick

    def add(self, chunk: bytes) -> None:
        self._last_tick = time.perf_counter_ns()  # The true time takes three times as long to read.
        if not self.first_at:
            self.first_at, self._first_tick = time_ns(), self._last_tick
        if self.size <= MAX_BYTES and not self.is_closed:
            self._data += chunk
            if live := self.live:
                live.changed()
        self.size += len(chunk)
        if self.closes_when_done and chunk.endswith(_DONE):
            self.close()

    def start(self, size: int) -> bytes:
        """For another thread, while more comes."""
        return self._decode(bytes(self._data[:size]))[:size]

    def take(self) -> tuple[bytes, bool]:
        """The body, and whether more of it came than was kept."""
        if (content := self.content) is not None:
            self.content, self._data = None, bytearray()
            return content, False
        raw, self._data = bytes(self._data), bytearray()
        body = self._decode(raw)
        return body, max(self.size, len(body)) > MAX_BYTES

    @atomic
    def close(self, error: BaseException | Problem | None = None) -> None:
        if self.is_closed:
            return
        self.is_closed, self.error = True, error
        on_close, self.on_close = self.on_close, None
        if on_close is not None:
            with contained("recording the end of a stream"):
                open_replies.end(on_close)


def decompress(encoding: str | None, httpx: Any, raw: bytes) -> bytes:
    """Gives what it can of a body that was cut off, and stops just past the limit."""
    if not encoding:
        return raw
    if encoding.lower() in ("gzip", "x-gzip", "deflate"):
        for window in (_ANY_HEADER, -zlib.MAX_WBITS):
            with contextlib.suppress(zlib.error):
                return zlib.decompressobj(window).decompress(raw, MAX_BYTES + 1)
        return b""
    httpx = httpx or importlib.import_module("httpx2")
    slices = (raw[start : start + _SLICE_BYTES] for start in range(0, len(raw), _SLICE_BYTES))
    body = bytearray()
    with contextlib.suppress(httpx.DecodingError):
        for piece in httpx.Response(200, headers={"content-encoding": encoding}, content=slices).iter_bytes():
            body += piece
            if len(body) > MAX_BYTES:
                break
    return bytes(body)
