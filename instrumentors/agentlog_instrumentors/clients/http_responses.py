"""Watches and makes the responses of `http.client`, which urllib and urllib3 both read from."""

from __future__ import annotations

import http.client
import io
from collections.abc import Iterator
from typing import Any

from agentlog import faults
from agentlog.capture.models.interception import Respond
from agentlog.capture.models.received import Received, decompress
from agentlog.wire.conversation import Problem

_LAST_CHUNK = b"0\r\n\r\n"


def watch(response: Any) -> Received:
    if not isinstance(response, http.client.HTTPResponse):
        faults.notice("a model's response was not of http.client's own class, so its body is missing")
        received = Received({})
        received.is_closed = True
        return received
    headers: dict[str, str] = {}
    for name, value in response.headers.items():
        key = name.lower()
        headers[key] = f"{headers[key]}, {value}" if key in headers else value
    is_chunked, encoding = bool(response.chunked), headers.get("content-encoding")
    received = Received(
        headers, lambda raw: decompress(encoding, None, _unchunked(raw) if is_chunked else raw)
    )
    if response.fp is not None:
        response.fp = _Tee(response.fp, received, response.length, is_chunked=is_chunked)  # type: ignore[assignment]
    return received


def head(respond: Respond, *, is_chunked: bool = False) -> bytes:
    headers = {**respond.headers, **({"transfer-encoding": "chunked"} if is_chunked else {})}
    lines = [f"HTTP/1.1 {respond.status} {http.client.responses.get(respond.status, '')}"]
    lines += (" ".join(f"{name}: {value}".splitlines()) for name, value in headers.items())
    return "\r\n".join((*lines, "", "")).encode("latin-1", errors="replace")


def made(respond: Respond) -> http.client.HTTPResponse:
    """By the real parser, so that it reads as any other does."""
    response = http.client.HTTPResponse(_Recorded(respond), method="POST")  # type: ignore[arg-type]
    response.begin()
    return response


class _Tee:
    """Stands in for the socket's file, which every way of reading a body goes through."""

    def __init__(self, file: Any, received: Received, length: int | None, *, is_chunked: bool) -> None:
        self._file, self._received, self._length, self._is_chunked = file, received, length, is_chunked
        self._has_ended = False
        self._tail = b""

    def __getattr__(self, name: str) -> Any:
        if name == "_file":
            raise AttributeError(name)
        return getattr(self._file, name)

    def read(self, size: int | None = -1) -> bytes:
        data: bytes = self._keep(self._file.read, size)
        self._has_ended |= size is None or size < 0 or len(data) < size
        return data

    def read1(self, size: int = -1) -> bytes:
        return self._keep(self._file.read1, size)

    def readline(self, size: int = -1) -> bytes:
        return self._keep(self._file.readline, size)

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)

    def close(self) -> None:
        received = self._received
        try:
            self._file.close()
        finally:
            if self._is_chunked:
                received.is_exhausted = self._tail == _LAST_CHUNK
            else:
                received.is_exhausted = (
                    self._has_ended if self._length is None else received.size >= self._length
                )
            if self._has_ended and not received.is_exhausted:
                received.close(Problem("IncompleteRead", "the connection ended before the reply did"))
            received.close()

    def _keep(self, read: Any, size: int | None) -> bytes:
        try:
            data: bytes = read(size)
        except BaseException as error:
            self._received.close(error)
            raise
        if data:
            self._tail = (self._tail + data[-5:])[-5:]
            self._received.add(data)
        elif size != 0:
            self._has_ended = True
        return data


def _unchunked(raw: bytes) -> bytes:
    pieces, start = [], 0
    while (end := raw.find(b"\n", start)) >= 0:
        try:
            size = int(raw[start:end].partition(b";")[0], 16)
        except ValueError:
            break
        if size <= 0:
            break
        pieces.append(raw[end + 1 : end + 1 + size])
        start = end + size + 3
    return b"".join(pieces)


class _Recorded(io.RawIOBase):
    """A socket, and its file, that gives one chunk for each read."""

    def __init__(self, respond: Respond) -> None:
        self._pieces = self._sent(respond)
        self._rest = memoryview(b"")

    def makefile(self, *_: object) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    @staticmethod
    def _sent(respond: Respond) -> Iterator[bytes]:
        is_chunked = "transfer-encoding" in respond.headers or respond.failure is not None
        yield head(respond, is_chunked=is_chunked)
        for chunk in filter(None, respond.chunks):
            yield b"%x\r\n%s\r\n" % (len(chunk), chunk) if is_chunked else chunk
        if respond.stall is not None:
            respond.stall.blocking()
        if respond.failure is None:
            yield _LAST_CHUNK * is_chunked
        elif "timeout" in respond.failure.type.lower():
            raise TimeoutError(respond.failure.message)
        elif respond.failure.type == "ConnectionResetError":
            raise ConnectionResetError(respond.failure.message)
