"""Wraps a user's function in one of the same kind. Light to import, and one check a call while off.

These are plain functions, since a wrapt wrapper cannot be pickled and would break `Pool.map(tool)`.
"""

from __future__ import annotations

import functools
import sys
from types import AsyncGeneratorType, CoroutineType, FunctionType

from agentlog.capture.callers import as_if_from_caller, looks_at_caller

# Not the module: dill copies a wrapper's globals, and may copy a module with all its state.
from agentlog.capture.switch import is_enabled
from agentlog.interrupts import atomic, deliver

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest, while agentlog is off.
if TYPE_CHECKING:
    from collections.abc import AsyncGenerator, Callable, Generator
    from typing import Any, Literal

    from agentlog.capture.tools.calls import Call

    Function = Callable[..., Any]
    Begin = Callable[[tuple[Any, ...], dict[str, Any]], "Call | None"]

__tracebackhide__ = True  # pytest leaves these frames out of its reports.
_SUSPENDS = 0x20 | 0x80 | 0x200  # The code flags of a generator, a coroutine and an async generator.
_MARK = "__agentlog_wrapped__"


def is_wrapped(function: object) -> bool:
    return getattr(function, _MARK, None) is True


def wrap(function: Any, tag: Literal["tool", "span"], name: str | None = None) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(wrap(function.__func__, tag, name))
    if not callable(function):
        raise TypeError(f"expected a function or a name, not {type(function).__name__}")
    begin = _Beginner(function, tag, name).begin
    wrapper = _maker(function)(function, begin)
    functools.update_wrapper(wrapper, function)
    for method in ("cache_clear", "cache_info", "cache_parameters"):
        if hasattr(function, method):
            setattr(wrapper, method, getattr(function, method))
    setattr(wrapper, _MARK, True)
    return wrapper


def _maker(function: Function) -> Callable[[Function, Begin], Function]:
    # Most tools are plain functions with no marks, which need not wait for `inspect` to be imported.
    if type(function) is FunctionType and not function.__code__.co_flags & _SUSPENDS and not vars(function):
        return _plain
    import inspect

    makers = (
        (inspect.isasyncgenfunction, _async_generator),
        (inspect.iscoroutinefunction, _coroutine),
        (inspect.isgeneratorfunction, _generator),
    )
    kinds = (function, type(function).__call__)
    return next((maker for is_kind, maker in makers if any(map(is_kind, kinds))), _plain)


class _Beginner:
    """Starts a call's step. Whatever needs the SDK or the signature waits for the first recorded call."""

    def __init__(self, function: Function, tag: Literal["tool", "span"], name: str | None) -> None:
        self._function = function
        self._tag = tag
        self._name = name
        self._begin: Begin | None = None

    def __getstate__(self) -> dict[str, object]:
        """cloudpickle and dill copy a wrapper with its closure, which must not lead into our own state."""
        return {**vars(self), "_begin": None}

    @atomic
    def begin(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        if self._begin is None:
            from agentlog.capture.tools.arguments import beginner

            self._begin = beginner(self._function, self._tag, self._name)
        if (call := self._begin(args, kwargs)) is None:
            deliver()
        return call


def _plain(function: Function, begin: Begin) -> Function:
    is_decorated = hasattr(function, "__wrapped__")
    if looks_at_caller(function):
        function = as_if_from_caller(function)

    def traced(*args: Any, **kwargs: Any) -> Any:
        if not is_enabled() or (call := begin(args, kwargs)) is None:
            return function(*args, **kwargs)
        try:
            with call:
                try:
                    result = call.choose(function, "plain")(*args, **kwargs)
                except MemoryError:
                    call.release_reserve()  # Even leaving the block takes memory.
                    raise
        except BaseException as error:
            call.finish(error=error)
            raise
        if is_decorated or type(result) is CoroutineType or type(result) is AsyncGeneratorType:
            from agentlog.capture.tools.late_results import follow

            return follow(call, result, _MAKERS, is_decorated=is_decorated)
        call.finish(result)
        return result

    return traced


def _coroutine(function: Function, begin: Begin) -> Function:
    async def traced(*args: Any, **kwargs: Any) -> Any:
        if not is_enabled() or (call := begin(args, kwargs)) is None:
            return await function(*args, **kwargs)
        try:
            with call:
                result = await call.choose(function, "coroutine")(*args, **kwargs)
        except BaseException as error:
            call.finish(error=error)
            raise
        call.finish(result)
        return result

    return traced


def _generator(function: Function, begin: Begin) -> Function:
    def traced(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        if not is_enabled() or (call := begin(args, kwargs)) is None:
            return (yield from function(*args, **kwargs))
        try:
            call.expect_items()
            generator = call.choose(function, "generator")(*args, **kwargs)
            resume, given = generator.send, None
            while True:
                try:
                    # Never across a yield: the consumer's code is not part of this step.
                    with call:
                        item = resume(given)
                except StopIteration as stop:
                    call.finish(stop.value)
                    return stop.value
                call.yielded(item)
                try:
                    resume, given = generator.send, (yield item)
                except BaseException as thrown:
                    resume, given = generator.throw, thrown
        except BaseException as error:
            given = None
            call.finish(error=error)
            raise

    return traced


def _async_generator(function: Function, begin: Begin) -> Function:
    async def traced(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        call = (begin(args, kwargs) if is_enabled() else None) or _UNRECORDED
        try:
            call.expect_items()
            generator = call.choose(function, "async generator")(*args, **kwargs)
            pending = _first_step_unannounced(generator)
            while True:
                try:
                    with call:
                        item = await pending
                except StopAsyncIteration:
                    call.finish()
                    return
                call.yielded(item)
                try:
                    pending = generator.asend((yield item))
                except BaseException as thrown:
                    pending = generator.athrow(thrown)
        except BaseException as error:
            pending = None
            call.finish(error=error)
            raise

    return traced


_MAKERS = {"coroutine": _coroutine, "generator": _generator, "async generator": _async_generator}


def _first_step_unannounced(generator: AsyncGenerator[Any, Any]) -> Any:
    """The event loop closes the wrapper, which closes this. Knowing of both, it would close this twice."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


class _Unrecorded:
    """Stands in for a Call: an async generator has no `yield from` to step aside with."""

    def _nothing(self, *_: object, **__: object) -> None:
        return None

    def choose(self, function: Function, kind: str) -> Function:
        return function

    __enter__ = __exit__ = expect_items = yielded = finish = _nothing


_UNRECORDED = _Unrecorded()
