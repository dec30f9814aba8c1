"""The wrappers around a request."""

from __future__ import annotations

import functools
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from agentlog.capture import sessions
from agentlog.capture.crashes import error_steps
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog_instrumentors.patches import Args, Kwargs

HOW = "in a request"


class _Request:
    @atomic
    def __init__(self, method: object, path: object) -> None:
        self._session: OpenSession | None = None
        with contained("opening a request's session"):
            # An app that is mounted in another sees the same request again.
            if path is not None and not sessions.current().info.is_request:
                self._session = sessions.start_request(f"{method} {path}")

    @atomic
    def __enter__(self) -> None:
        return None

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if self._session is not None:
            error_steps.report(error, HOW)
            with contained("closing a request's session"):
                sessions.end(self._session)


def wsgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    environ = args[0] if args else kwargs.get("environ", {})
    with _Request(environ.get("REQUEST_METHOD"), environ.get("PATH_INFO")):
        return wrapped(*args, **kwargs)


def asgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    # Called at once: uvicorn tells an app from a factory by the TypeError of a call with no arguments.
    return _serve(wrapped(*args, **kwargs), args[0] if args else kwargs["scope"])


async def _serve(handling: Awaitable[Any], scope: dict[str, Any]) -> Any:
    with _Request(scope.get("method", "WEBSOCKET"), scope.get("path")):
        return await handling


def flask_error(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    """Before the app's own error handler, which may turn any exception into a page."""
    if args and not isinstance(args[0], sys.modules["werkzeug.exceptions"].HTTPException):
        error_steps.report(args[0], HOW)
    return wrapped(*args, **kwargs)


def django_wsgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    _hear_django()
    return wsgi(wrapped, app, args, kwargs)


def django_asgi(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    _hear_django()
    return asgi(wrapped, app, args, kwargs)


@functools.cache
def _hear_django() -> None:
    with contained("listening to Django"):
        sys.modules["django.core.signals"].got_request_exception.connect(_on_django_error)


def _on_django_error(**_: object) -> None:
    error_steps.report(sys.exception(), HOW)
