"""Lets a replayed program read over HTTP, and stops every other use of the network."""

from __future__ import annotations

import contextlib
import errno
import functools
import socket
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import ModuleType
from typing import Any

import wrapt

from agentlog.originals import os
from agentlog.replay.playback.effects.guard import Guard, is_called_from
from agentlog_instrumentors.patches import Args, Kwargs

READING_METHODS = ("GET", "HEAD", "OPTIONS")
EVENTS = ("socket.connect", "socket.sendto", "socket.sendmsg")
# A replay is exported like any run.
EXPORTERS = ("opentelemetry.exporter", "agentlog.capture.export")
# They would report a recorded failure again. They expect a server to be down, so the replay can go on.
REPORTERS = (
    "agents.tracing.processors", "datadog", "ddtrace.internal.writer", "langfuse._task_manager",
    "langsmith._internal._background_thread", "logging.handlers", "django.utils.log", "posthog",
    "sentry_sdk.transport", "statsd",
)  # fmt: skip
# These connect from C, where no audit event is raised.
DRIVERS = (
    ("psycopg2", "connect"), ("psycopg", "connect"), ("psycopg", "Connection.connect"),
    ("psycopg", "AsyncConnection.connect"), ("MySQLdb.connections", "Connection.__init__"),
    ("mysql.connector", "connect"), ("pyodbc", "connect"), ("pymssql", "connect"), ("oracledb", "connect"),
)  # fmt: skip
_DNS_PORT = 53
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::", "")

Request = tuple[str, Any, Any, str]
"""Its method, host, port and path."""


class Connections:
    def __init__(self, guard: Guard, is_exempt: Callable[[], bool]) -> None:
        self._guard, self._is_exempt = guard, is_exempt
        self._in_request: ContextVar[bool] = ContextVar("agentlog_in_checked_request", default=False)

    def install(self) -> None:
        """At each client's lowest level, which a recorded model call or a test client never reaches."""
        for module in ("httpcore", "httpcore2"):
            wrap(module, "ConnectionPool.handle_request", self._sync(_of_httpcore))
            wrap(module, "AsyncConnectionPool.handle_async_request", self._async(_of_httpcore))
        wrap("aiohttp.connector", "BaseConnector.connect", self._async(_of_aiohttp))
        wrap("urllib3.connectionpool", "HTTPConnectionPool._make_request", self._sync(_of_method_and_path(1)))
        wrap("http.client", "HTTPConnection.putrequest", self._sync(_of_method_and_path(0)))
        for target in ("Loop.create_connection", "Loop.create_unix_connection"):
            wrap("uvloop", target, self._connect_by_uvloop)
        for module, target in DRIVERS:
            wrap(module, target, functools.partial(self._connect_by_driver, module.partition(".")[0]))
        socket.socket.listen = self._listening(socket.socket.listen)  # type: ignore[method-assign]

    def on_event(self, event: str, args: tuple[Any, ...]) -> None:
        sock, address = args
        is_datagram = sock.type == socket.SOCK_DGRAM
        # Connecting a datagram socket sends nothing, and is how programs learn their own address.
        if address is None or (is_datagram and (event == "socket.connect" or address[1:2] == (_DNS_PORT,))):
            return
        self._connecting(address, "sent data to" if is_datagram else "connected to")

    def _connecting(self, address: Any, verb: str = "connected to") -> None:
        if not (self._in_request.get() or is_called_from("http.client", "urllib3")):
            self._check(address, f"{verb} {_shown(address)}")

    def _check(self, address: Any, effect: str) -> None:
        if is_export_thread() or is_called_from(*EXPORTERS) or self._is_exempt() or self._is_own(address):
            return
        if is_called_from(*REPORTERS) and not self._guard.allows():
            raise ConnectionRefusedError(errno.ECONNREFUSED, "agentlog sends no reports from a replay")
        self._guard.check(effect)

    @contextlib.contextmanager
    def _sending(self, request: Request) -> Iterator[None]:
        method, host, port, path = request
        may_read = (trial := self._guard.trial()) is None or trial.may_read
        if not self._in_request.get() and not (may_read and method.upper() in READING_METHODS):
            self._check((host, port), f"sent {method} {path.partition('?')[0]} to {_shown((host, port))}")
        token = self._in_request.set(True)
        try:
            yield
        finally:
            self._in_request.reset(token)

    def _sync(self, read: Callable[[Any, Args, Kwargs], Request]) -> Callable[..., Any]:
        def send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
            with self._sending(read(client, args, kwargs)):
                return wrapped(*args, **kwargs)

        return send

    def _async(self, read: Callable[[Any, Args, Kwargs], Request]) -> Callable[..., Any]:
        async def send(wrapped: Callable[..., Any], client: Any, args: Args, kwargs: Kwargs) -> Any:
            with self._sending(read(client, args, kwargs)):
                return await wrapped(*args, **kwargs)

        return send

    def _connect_by_uvloop(self, wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
        given = [*args[1:3], *(kwargs[key] for key in ("host", "port", "path") if key in kwargs)]
        if any(given):
            self._connecting(given[0] if len(given) == 1 else tuple(given))
        return wrapped(*args, **kwargs)

    def _connect_by_driver(
        self, driver: str, wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs
    ) -> Any:
        self._guard.check(f"connected to a database server with {driver}")
        return wrapped(*args, **kwargs)

    def _listening(self, listen: Callable[..., None]) -> Callable[..., None]:
        """A server that the replay itself runs is guarded like the rest of it."""

        def listen_and_note(sock: socket.socket, /, *args: Any) -> None:
            listen(sock, *args)
            self._guard.player.shared.report("listening", _port_or_path(sock.getsockname()))

        return listen_and_note

    def _is_own(self, address: Any) -> bool:
        if type(address) is tuple and address[0] not in _THIS_MACHINE:
            return False
        own = self._guard.player.shared.reported("listening")
        return _port_or_path(address) in own


def is_export_thread() -> bool:
    return threading.current_thread().name.lower().startswith(("agentlog", "otel"))


def wrap(module: str, target: str, wrapper: Callable[..., Any]) -> None:
    def on_import(loaded: ModuleType) -> None:
        with contextlib.suppress(AttributeError):  # Then its connections are stopped, whatever they are for.
            wrapt.wrap_function_wrapper(loaded, target, wrapper)

    wrapt.register_post_import_hook(on_import, module)


def _of_httpcore(_: object, args: Args, kwargs: Kwargs) -> Request:
    request = args[0] if args else kwargs["request"]
    origin = request.url.origin
    is_upgrade = any(name.lower() == b"upgrade" for name, _ in request.headers)
    method = "a WebSocket request for" if is_upgrade else request.method.decode()
    return method, origin.host.decode(), origin.port, request.url.target.decode(errors="replace")


def _of_aiohttp(_: object, args: Args, kwargs: Kwargs) -> Request:
    request = args[0] if args else kwargs["req"]
    method = "a WebSocket request for" if "upgrade" in request.headers else request.method
    return method, request.url.host, request.url.port, request.url.path


def _of_method_and_path(first: int) -> Callable[[Any, Args, Kwargs], Request]:
    def read(client: Any, args: Args, kwargs: Kwargs) -> Request:
        given = dict(zip(("method", "url"), args[first:], strict=False)) | kwargs
        return str(given.get("method")), client.host, client.port, str(given.get("url"))

    return read


def _port_or_path(address: Any) -> str:
    return str(address[1]) if type(address) is tuple else ascii(os.fsdecode(address))


def _shown(address: Any) -> str:
    return f"{address[0]}:{address[1]}" if type(address) is tuple else str(address)
