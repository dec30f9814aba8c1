"""Stands in for an httpx response's byte stream. It keeps each chunk as it passes, and never reads ahead."""

from __future__ import annotations

import functools
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from typing import Any

from agentlog.capture.models.received import Received
from agentlog.interrupts import atomic


def tee(library: Any, stream: Any, received: Received, *, is_async: bool) -> Any:
    base = library.AsyncByteStream if is_async else library.SyncByteStream
    return _subclass(_AsyncTee if is_async else _SyncTee, base)(stream, received)


@functools.cache
def _subclass(ours: type, theirs: type) -> type:
    """The library checks a stream's class, and which library it is shows only at run time."""
    return type(ours.__name__, (ours, theirs), {})


class _Tee:
    def __init__(self, stream: Any, received: Received) -> None:
        self._received = received
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        # httpx2 reads `elapsed` from the stream.
        if name in ("_stream", "_received"):
            raise AttributeError(name)
        return getattr(self._stream, name)

    @atomic
    def __del__(self) -> None:
        self._received.close()


class _SyncTee(_Tee):
    def __iter__(self) -> Iterator[bytes]:
        received = self._received
        try:
            for chunk in self._stream:
                received.add(chunk)
                yield chunk
        except GeneratorExit:
            raise
        except BaseException as error:
            received.close(error)
            raise
        received.is_exhausted = True

    def close(self) -> None:
        try:
            self._stream.close()
        finally:
            self._received.close()


class _AsyncTee(_Tee):
    def __aiter__(self) -> AsyncIterator[bytes]:
        return _Chunks(self, self._stream.__aiter__(), self._received)

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._received.close()


class _Chunks(AsyncGenerator[bytes, None]):
    """Not a generator function, which would give the event loop one more generator to finalize."""

    def __init__(self, owner: _AsyncTee, chunks: Any, received: Received) -> None:
        self._owner = owner
        self._chunks = chunks
        self._received = received

    async def __anext__(self) -> bytes:
        try:
            chunk: bytes = await self._chunks.__anext__()
        except StopAsyncIteration:
            self._received.is_exhausted = True
            raise
        except GeneratorExit:
            raise
        except BaseException as error:
            self._received.close(error)
            raise
        self._received.add(chunk)
        return chunk

    async def asend(self, value: None) -> bytes:
        return await self.__anext__()

    async def athrow(self, *thrown: Any) -> bytes:
        chunk: bytes = await self._chunks.athrow(*thrown)
        return chunk

    async def aclose(self) -> None:
        if isinstance(self._chunks, AsyncGenerator):
            await self._chunks.aclose()
