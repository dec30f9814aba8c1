"""Gives one request to an app that is its own server, over a pair of sockets."""

from __future__ import annotations

import asyncio
import contextlib
import http.client
import importlib
import inspect
import socket
from collections.abc import AsyncIterator, Callable
from typing import Any


@contextlib.asynccontextmanager
async def _aiohttp(app: Any, connection: socket.socket) -> AsyncIterator[None]:
    runner = importlib.import_module("aiohttp.web").AppRunner(await app if inspect.isawaitable(app) else app)
    await runner.setup()
    try:
        await asyncio.get_running_loop().connect_accepted_socket(runner.server, connection)
        yield
    finally:
        await runner.cleanup()


@contextlib.asynccontextmanager
async def _tornado(app: Any, connection: socket.socket) -> AsyncIterator[None]:
    server = importlib.import_module("tornado.httpserver").HTTPServer(app)
    server.handle_stream(importlib.import_module("tornado.iostream").IOStream(connection), ("127.0.0.1", 0))
    try:
        yield
    finally:
        await server.close_all_connections()


_SERVING: dict[str, Callable[[Any, socket.socket], contextlib.AbstractAsyncContextManager[None]]] = {
    "aiohttp": _aiohttp,
    "tornado": _tornado,
}


async def exchange(
    protocol: str, app: object, start: str, headers: list[tuple[str, str]], body: bytes, limit: int
) -> tuple[int, bytes]:
    """`start` is the method and the target. Gives the response's status, and its body up to the limit."""
    ours, theirs = socket.socketpair()

    def ask() -> tuple[int, bytes]:
        lines = [f"{start} HTTP/1.1", *(f"{name}: {value}" for name, value in headers), "", ""]
        with ours, http.client.HTTPResponse(ours, method=start.split()[0]) as response:
            ours.sendall("\r\n".join(lines).encode("latin-1", "replace") + body)
            response.begin()
            return response.status, response.read(limit)

    async with _SERVING[protocol](app, theirs):
        return await asyncio.to_thread(ask)
