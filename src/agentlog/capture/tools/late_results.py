"""A plain function may return work that has yet to run, as a decorator around an async tool does.

The call then stays open until that work ends.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from agentlog.capture.tools.calls import Call, Function, ToolKind
from agentlog.interrupts import atomic, deliver

_KINDS: dict[type, ToolKind] = {
    CoroutineType: "coroutine",
    AsyncGeneratorType: "async generator",
    GeneratorType: "generator",
}


@atomic
def follow(
    call: Call, result: Any, makers: Mapping[str, Callable[..., Function]], *, is_decorated: bool
) -> Any:
    """What to give the program in place of `result`. This finishes the call, now or later."""
    if type(result) in _KINDS and (is_decorated or type(result) is not GeneratorType):
        kind = call.returns = _KINDS[type(result)]
        rest = _Rest(call, result)
        followed = makers[kind](rest.work, rest.begin)()
        followed.__name__, followed.__qualname__ = result.__name__, result.__qualname__
        deliver()
        return followed
    future = getattr(sys.modules.get("asyncio"), "Future", None)
    if is_decorated and future is not None and issubclass(type(result), future):
        call.returns = "future"
        result.add_done_callback(lambda done: _finish_with(call, done))
    else:
        call.finish(result)
    deliver()
    return result


def _finish_with(call: Call, future: Any) -> None:
    if future.cancelled():
        call.finish(error=sys.modules["asyncio"].CancelledError())
    elif future._exception is not None:
        # `exception()` would mark it retrieved, and silence asyncio's own report.
        call.finish(error=future._exception)
    else:
        call.finish(future.result())


class _Rest:
    """The rest of a call. It ends as cancelled if the program drops the work without starting it."""

    def __init__(self, call: Call, work: Any) -> None:
        self._call: Call | None = call
        self._work = work

    def begin(self, args: object, kwargs: object) -> Call | None:
        call, self._call = self._call, None
        return call

    def work(self) -> Any:
        work, self._work = self._work, None
        return work

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if type(self._work) is CoroutineType:
            self._work.close()  # Python warns of the wrapper, if that was never awaited.
        if self._call is not None and not is_finalizing():
            self._call.finish(error=GeneratorExit())
