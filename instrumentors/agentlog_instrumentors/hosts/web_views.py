"""Flask and Quart let a view return a body and a status. It builds no response, so its frame is caught."""

from __future__ import annotations

import functools
from collections.abc import Callable
from inspect import CO_COROUTINE
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from agentlog.capture import sources
from agentlog.capture.tracing.frame_catcher import FrameCatcher
from agentlog_instrumentors.hosts.web_responses import Reply, current
from agentlog_instrumentors.patches import Args, Kwargs

MAX_DECORATORS = 20


def _keep(frame: FrameType) -> None:
    if (reply := current.get()) is not None:
        reply.view = frame


_catcher = FrameCatcher(_keep)


def adapt(wrapped: Callable[..., Any], app: object, args: Args, kwargs: Kwargs) -> Any:
    """For `ensure_sync` and `ensure_async`, which each view, hook and error handler passes on its way."""
    reply = current.get()
    if reply is None or len(args) != 1 or not (codes := _codes_of(args[0])):
        return wrapped(*args, **kwargs)
    if not sources.locate(codes[-1].co_filename)[1]:
        return wrapped(*args, **kwargs)
    watched = _watched_async if codes[0].co_flags & CO_COROUTINE else _watched
    return wrapped(functools.wraps(args[0])(watched(args[0], codes[-1], reply)), **kwargs)


def _codes_of(view: Any) -> list[CodeType]:
    """Its decorators', and last its own."""
    view, codes = view.__func__ if type(view) is MethodType else view, list[CodeType]()
    while type(view) is FunctionType and len(codes) < MAX_DECORATORS:
        codes.append(view.__code__)
        view = vars(view).get("__wrapped__")
    return codes


def _watched(view: Callable[..., Any], code: CodeType, reply: Reply) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        with _catcher.catching(code):
            return reply.returned(view(*args, **kwargs))

    return call


def _watched_async(view: Callable[..., Any], code: CodeType, reply: Reply) -> Callable[..., Any]:
    async def call(*args: Any, **kwargs: Any) -> Any:
        running = view(*args, **kwargs)
        reply.view = running.cr_frame if running.cr_code is code else None
        return reply.returned(await running)

    return call
