"""The hook in the websockets package. Only a connection to a model's route has its messages watched."""

from __future__ import annotations

import contextlib
import inspect
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from agentlog.capture.models import interception, unknown_calls
from agentlog.capture.models.interception import OtherRequest, Outgoing, Respond, Wait
from agentlog.faults import contained
from agentlog.values import learn_from
from agentlog.wire import routes, stream_frames
from agentlog_instrumentors.clients import detours
from agentlog_instrumentors.clients.attempts import as_bytes, hold_without_client
from agentlog_instrumentors.clients.socket_calls import SocketCalls
from agentlog_instrumentors.patches import Args, Kwargs

_OF_THE_NETWORK = ("ssl", "ssl_context", "server_hostname", "host", "port", "proxy", "uri")


def connect(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    url, found, is_for_model = str(args[0] if args else kwargs.get("uri")), None, False
    with contained("watching a WebSocket"):
        found = routes.find(url)
        if found and found.form.socket:
            learn_from(dict(kwargs.get("additional_headers") or ()))
            make = kwargs.get("create_connection") or sys.modules[wrapped.__module__].ClientConnection
            kwargs = {**kwargs, "create_connection": _watching(make, found, url)}
        elif is_for_model := routes.looks_like_model_socket(url.partition("?")[0]):
            unknown_calls.note("a WebSocket to", url)
    if not (found and found.form.socket):
        for interceptor in interception.other_requests:
            interceptor(OtherRequest("GET", url, {}, b"", is_for_model))
    elif interception.is_offline:
        kept = {name: value for name, value in kwargs.items() if name not in _OF_THE_NETWORK}
        args, kwargs = (urlsplit(url)._replace(scheme="ws").geturl(),), {**kept, "sock": _silent_peer()}
    return wrapped(*args, **kwargs)


def _watching(make: Callable[..., Any], found: routes.Found, url: str) -> Callable[..., Any]:
    def create(*args: Any, **kwargs: Any) -> Any:
        connection = make(*args, **kwargs)
        kind = _AsyncTap if inspect.iscoroutinefunction(connection.recv) else _SyncTap
        tap = kind(connection, SocketCalls(found, url))
        connection.send, connection.recv, connection.close = tap.send, tap.recv, tap.close
        return connection

    return create


class _Tap:
    def __init__(self, connection: Any, calls: SocketCalls) -> None:
        self._connection, self._calls = connection, calls
        self._send, self._recv, self._close = connection.send, connection.recv, connection.close
        self._unread = 0
        """Of the messages that came from the record."""
        self._last: Respond | None = None

    def _asking(self, message: object) -> tuple[Outgoing, detours.Asking] | None:
        outgoing = self._calls.sending(as_bytes(message) or b"")
        if outgoing is None:
            return None
        return outgoing, detours.ask(outgoing, hold_without_client, lambda _: None)

    def _to_send(self, outgoing: Outgoing, respond: Respond | None, message: Any) -> Any:
        """None if the record answers. Its messages join the connection's queue, which wakes any reader."""
        self._calls.await_reply(outgoing)
        if respond is None:
            return message if outgoing.body == as_bytes(message) else outgoing.body.decode()
        frames = sys.modules["websockets.frames"]
        self._unread, self._last = self._unread + len(respond.chunks), respond
        for chunk in respond.chunks:
            data = stream_frames.data_of(chunk.decode()).encode()
            self._connection.recv_messages.put(frames.Frame(frames.Opcode.TEXT, data))
        return None

    def _past_the_record(self) -> Wait | None:
        """Before a read. Breaks the connection, or gives the wait, if the recorded reply ended so."""
        last = self._last
        if last is None or self._unread:
            return None
        self._last = None
        if last.failure is not None:
            if transport := getattr(self._connection, "transport", None):
                transport.abort()
            else:
                self._connection.socket.shutdown(socket.SHUT_RDWR)
        return last.stall

    def _got(self, message: Any) -> Any:
        self._unread = max(0, self._unread - 1)
        self._calls.received(as_bytes(message) or b"")
        return message

    @contextlib.contextmanager
    def _ending_calls_if_closed(self) -> Iterator[None]:
        try:
            yield
        except sys.modules["websockets.exceptions"].ConnectionClosed as error:
            self._calls.closed(error)
            raise


class _SyncTap(_Tap):
    def send(self, message: Any, *args: Any, **kwargs: Any) -> None:
        if asked := self._asking(message):
            message = self._to_send(asked[0], detours.run(asked[1]), message)
        if not asked or message is not None:
            with self._ending_calls_if_closed():
                self._send(message, *args, **kwargs)

    def recv(self, *args: Any, **kwargs: Any) -> Any:
        if stall := self._past_the_record():
            stall.blocking()
        with self._ending_calls_if_closed():
            return self._got(self._recv(*args, **kwargs))

    def close(self, *args: Any, **kwargs: Any) -> None:
        self._calls.closed(None)
        self._close(*args, **kwargs)


class _AsyncTap(_Tap):
    async def send(self, message: Any, *args: Any, **kwargs: Any) -> None:
        if asked := self._asking(message):
            message = self._to_send(asked[0], await detours.async_run(asked[1]), message)
        if not asked or message is not None:
            with self._ending_calls_if_closed():
                await self._send(message, *args, **kwargs)

    async def recv(self, *args: Any, **kwargs: Any) -> Any:
        if stall := self._past_the_record():
            await stall.awaiting()
        with self._ending_calls_if_closed():
            return self._got(await self._recv(*args, **kwargs))

    async def close(self, *args: Any, **kwargs: Any) -> None:
        self._calls.closed(None)
        await self._close(*args, **kwargs)


def _silent_peer() -> socket.socket:
    """A socket whose other end, in this process, answers only the handshake, pings and the close."""
    from websockets.http11 import Request
    from websockets.server import ServerProtocol

    ours, theirs = socket.socketpair()

    def serve() -> None:
        protocol = ServerProtocol()
        with theirs, contextlib.suppress(OSError):
            theirs.settimeout(None)
            while data := theirs.recv(65536):
                protocol.receive_data(data)
                for event in protocol.events_received():
                    if isinstance(event, Request):
                        protocol.send_response(protocol.accept(event))
                for output in protocol.data_to_send():
                    if not output:
                        return
                    theirs.sendall(output)

    threading.Thread(target=serve, name="agentlog-websocket", daemon=True).start()
    return ours
