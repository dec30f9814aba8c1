"""The wrappers around a request, which is a session until its response has been sent."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any

from agentlog.capture import finalizers, sessions
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog_instrumentors.hosts import web_responses
from agentlog_instrumentors.hosts.web_inputs import Protocol, Received
from agentlog_instrumentors.hosts.web_responses import Reply
from agentlog_instrumentors.patches import Args, Kwargs

_abandoned: deque[OpenSession] = deque()
"""The sessions of bodies that were dropped unfinished. A finalizer must not write to the journal."""


class Request:
    """Enter it around each stretch of the app's code. Leaving ends the session, unless `has_more` is set."""

    def __init__(self, session: OpenSession, received: Received) -> None:
        self.session = self._innermost = session
        self.received = received
        self.reply = Reply(session)
        self.has_more = False
        self.is_judged = False
        """By its status, so an exception that leaves is no further failure."""

    @atomic
    def __enter__(self) -> None:
        self.has_more = False
        self._tokens = None
        if not finalizers.may_interrupt_c():
            self._tokens = (
                recorder.state.current_session.set(self._innermost),
                web_responses.current.set(self.reply),
            )

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self.reply.report(None if self.is_judged else error)
        if not self.has_more and self.session.has_written and not self.session.is_closed:
            with contained("keeping a request"):
                self.received.write(self.session)
        with contained("closing a request's session"):
            # A streamed body may yield inside a session of its own.
            self._innermost = sessions.current()
            if not self.has_more:
                self.reply.forget()
                self.session.close()
            for token in self._tokens or ():
                try:
                    token.var.reset(token)  # type: ignore[arg-type]
                except ValueError:
                    break  # The collector is closing the coroutine, in another context.


def begin(
    method: object, path: object, protocol: Protocol, app: object, given: dict[str, Any]
) -> Request | None:
    with contained("opening a request's session"):
        _close_abandoned()
        # An app that is mounted in another sees the same request again.
        if path is not None and not sessions.current().info.is_request:
            return Request(sessions.new_request(f"{method} {path}"), Received(protocol, app, given))
    return None


def wsgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    given = dict(zip(("environ", "start_response"), args, strict=False)) | kwargs
    environ = given.get("environ", {})
    method, path = environ.get("REQUEST_METHOD"), environ.get("PATH_INFO")
    request = begin(method, path, "wsgi", app, environ) if len(given) == 2 else None
    if request is None:
        return wrapped(*args, **kwargs)
    reply = request.reply
    with contained("following a request's body"):
        request.received.watch(environ)

    def start_response(status: str, headers: list[tuple[str, str]], *more: Any, **named: Any) -> Any:
        with contained("recording a response"):
            reply.has_length = any(name.lower() == "content-length" for name, _ in headers)
            reply.started(int(status[:3]))
        return given["start_response"](status, headers, *more, **named)

    with request:
        body = wrapped(environ, start_response)
        with contained("following a response"):
            if _runs_the_apps_code(body, reply, environ):
                body, request.has_more = _Body(body, request), True
        return body


def _runs_the_apps_code(body: object, reply: Reply, environ: dict[str, Any]) -> bool:
    # The server must get its own file wrapper back, to use `sendfile`.
    if isinstance(body, list | tuple) or type(body) is environ.get("wsgi.file_wrapper"):
        return False
    is_lazy = reply.is_generated or isinstance(body, GeneratorType) or not reply.has_length
    return bool(getattr(body, "streaming", is_lazy))  # Django's responses say which they are.


class _Body:
    """A streamed body, which the server reads after the app has returned."""

    def __init__(self, body: Iterable[bytes], request: Request) -> None:
        self._body, self._request = body, request
        self._chunks: Iterator[bytes] | None = None
        weakref.finalize(self, _abandoned.append, request.session).atexit = False

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_body"), name)

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        with self._request:
            if self._chunks is None:
                self._chunks = iter(self._body)
            for chunk in self._chunks:
                self._request.has_more = True
                return chunk
        raise StopIteration

    def close(self) -> None:
        with self._request:
            if close := getattr(self._body, "close", None):
                close()


def _close_abandoned() -> None:
    while True:
        try:
            _abandoned.popleft().close()
        except IndexError:
            return


def asgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    given = dict(zip(("scope", "receive", "send"), args, strict=False)) | kwargs
    if given.keys() != {"scope", "receive", "send"}:
        # uvicorn tells an app from a factory by the TypeError of a call with no arguments.
        return wrapped(*args, **kwargs)
    return _serve(wrapped, app, **given)


async def _serve(
    wrapped: Callable[..., Awaitable[Any]],
    app: object,
    scope: dict[str, Any],
    receive: Any,
    send: Callable[[Any], Any],
) -> Any:
    request = begin(scope.get("method", "WEBSOCKET"), scope.get("path"), "asgi", app, scope)
    if request is None:
        return await wrapped(scope, receive, send)

    async def watching_send(message: Any) -> Any:
        with contained("recording a response"):
            if message.get("type") == "http.response.start":
                request.reply.started(int(message["status"]))
        return await send(message)

    with request:
        return await wrapped(scope, request.received.watching(receive), watching_send)


def django_wsgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    web_responses.hear_django()
    return wsgi(wrapped, app, args, kwargs)


def django_asgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    web_responses.hear_django()
    return asgi(wrapped, app, args, kwargs)


recorder.state.before_close.insert(0, _close_abandoned)
