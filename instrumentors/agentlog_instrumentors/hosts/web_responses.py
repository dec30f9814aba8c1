"""A request that answers with a server error has failed. This finds the exception or the code behind it.

Apps and frameworks catch exceptions in too many places to patch. But whoever answers builds a response
object, and at that moment the exception is still being handled.
"""

from __future__ import annotations

import functools
import itertools
import sys
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import FrameType, GeneratorType, TracebackType
from typing import Any, TypeVar

from agentlog.capture import frame_locals, sources
from agentlog.capture.crashes import error_steps
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs

T = TypeVar("T")

HOW = "in a request"
SERVER_ERROR = 500
MAX_BUILDING_FRAMES = 6
"""From a response's constructor to the view, through a shortcut such as `jsonify` or `render`."""

MAX_BODY_BYTES = 500
# Where each framework's response keeps its body.
_BODIES = ("body", "_body", "response", "_container")
# The exceptions that are raised in order to answer.
_RESPONSES = (
    "werkzeug.exceptions.HTTPException",
    "tornado.web.HTTPError",
    "tornado.web.Finish",
    "sanic.exceptions.SanicException",
)

current: ContextVar[Reply | None] = ContextVar("agentlog_reply", default=None)


class ErrorResponse(Exception):
    """Never raised. It stands for a server error that was answered with no exception in sight."""


class Reply:
    """What is known of one request's response."""

    has_length = False
    is_generated = False
    view: FrameType | None = None
    """The frame of a view that is running, or has just returned."""
    _has_failed = False
    _handled: BaseException | None = None
    _built_at: TracebackType | None = None
    _response: object = None

    def __init__(self, session: OpenSession) -> None:
        self._session = session
        self._unrelated = id(sys.exception())
        """A test client may be called from an `except` block."""

    def report(self, error: BaseException | None) -> None:
        if error is not None:
            self._has_failed = True
            error_steps.report(error, HOW)

    def handling(self, error: BaseException | None) -> None:
        """It is the request's failure if the status turns out to be a server error."""
        if error is not None and id(error) != self._unrelated:
            self._handled = error

    def built(self, response: object, builder: FrameType) -> None:
        """The status may still change, as in Flask's `return jsonify(...), 500`."""
        if self._has_failed or self._session.http_status is not None:
            return
        self._response, status = (
            response,
            getattr(response, "status_code", None) or getattr(response, "status", 0),
        )
        self.handling(sys.exception())
        nearest = (frame for frame, _ in traceback.walk_stack(builder) if not sources.is_ours(frame))
        if own := next(filter(_is_own, itertools.islice(nearest, MAX_BUILDING_FRAMES)), None):
            self._built_at = error_steps.traceback_at(own)
        if isinstance(status, int) and status >= SERVER_ERROR:
            # Now, since Starlette clears the traceback once it has passed the response on.
            self.report(self._handled or next(_exceptions_given(own), None))

    def returned(self, result: T) -> T:
        """What a view gave back, which may be a body with a status."""
        if self.view is not None and self._built_at is None and type(result) is tuple:
            self._built_at = error_steps.traceback_at(self.view)
        self.view = None
        return result

    def started(self, status: int) -> None:
        self._session.http_status = status
        if status >= SERVER_ERROR and not self._has_failed:
            self.handling(sys.exception())
            said = ": ".join(filter(None, (f"answered with status {status}", _short_body(self._response))))
            self.report(self._handled or ErrorResponse(said).with_traceback(self._built_at))
        self.forget()

    def forget(self) -> None:
        """These keep the view's objects alive."""
        self._handled = self._built_at = self._response = self.view = None


def _short_body(response: object) -> str:
    """It often has the text of an exception that the view caught. Never cut, since it may hold a secret."""
    for body in map(getattr(response, "__dict__", {}).get, _BODIES):
        body = body[0] if type(body) is list and len(body) == 1 else body
        if type(body) is bytes and len(body) <= MAX_BODY_BYTES:
            return body.decode(errors="replace").strip()
    return ""


def _is_own(frame: FrameType) -> bool:
    return sources.locate(frame.f_code.co_filename)[1]


def _exceptions_given(frame: FrameType | None) -> Iterator[BaseException]:
    """An error handler that runs in another thread has its exception only as an argument."""
    while frame is not None and _is_own(frame):
        variables = frame_locals.locals_of(frame)
        for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]:
            if issubclass(type(value := variables.get(name)), Exception):
                yield value  # type: ignore[misc]
        frame = frame.f_back


def response_built(wrapped: Callable[..., Any], response: Any, args: Args, kwargs: Kwargs) -> Any:
    result = wrapped(*args, **kwargs)
    # Starlette copies each response for `call_next`, whose caller had no part in it.
    if (reply := current.get()) is not None and type(response).__module__ != "starlette.middleware.base":
        with contained("following a response"):
            reply.is_generated |= isinstance(getattr(response, "response", None), GeneratorType)
            reply.built(response, sys._getframe())
    return result


def attribute_set(wrapped: Callable[..., Any], response: Any, args: Args, kwargs: Kwargs) -> Any:
    """For a response that the framework built, and whose status the view sets."""
    if args[0] in ("status", "status_code") and _is_server_error(args[1]):
        return response_built(wrapped, response, args, kwargs)
    return wrapped(*args, **kwargs)


def _is_server_error(status: object) -> bool:
    return status >= SERVER_ERROR if isinstance(status, int) else type(status) is str and status[:1] == "5"


def handle_exception(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    """For Falcon, which builds the response before the view runs."""
    if (reply := current.get()) is not None:
        reply.handling(sys.exception())
    return wrapped(*args, **kwargs)


def before_error_handler(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    """The app's own error handler may turn any exception into a page. It is the last argument."""
    if args and (reply := current.get()) is not None:
        error = args[-1]
        is_response = any(f"{each.__module__}.{each.__name__}" in _RESPONSES for each in type(error).__mro__)
        # Sanic logs a server error before it answers.
        if is_response and not _is_server_error(getattr(error, "status_code", None)):
            reply.handling(error)
        else:
            reply.report(error)
    return wrapped(*args, **kwargs)


@functools.cache
def hear_django() -> None:
    with contained("listening to Django"):
        sys.modules["django.core.signals"].got_request_exception.connect(_on_django_error)


def _on_django_error(**_: object) -> None:
    if (reply := current.get()) is not None:
        reply.report(sys.exception())
    else:
        error_steps.report(sys.exception(), HOW)  # Its test client has a handler of its own.
