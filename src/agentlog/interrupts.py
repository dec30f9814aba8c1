"""Marks the stretches of our code that a signal handler must not interrupt.

A handler that raised there would leave a step half written, and one of our `except` clauses might take its
exception. So `capture/startup/signal_handlers.py` holds a signal that arrives inside a `contained` block
or an `atomic` function, and runs the handler when that is over. Light to import, since it is used while off.
"""

from __future__ import annotations

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest, while agentlog is off.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])


class Held:
    """A signal that arrived inside our work."""

    def __init__(
        self, number: int, handler: Callable[..., object], since: float, wake: Callable[[], None]
    ) -> None:
        self.number, self.handler, self.since, self.wake = number, handler, since, wake
        self.error: BaseException | None = None
        """Set if the handler could not wait, and raised this."""


open_blocks: dict[object, FrameType] = {}
"""The `contained` blocks that are running, in any thread, each with its frame."""

atomic_code: set[CodeType] = set()

held: list[Held] = []
"""Signals whose handlers have yet to run, and exceptions of handlers that have yet to reach the program."""

_RAISES = ("RAISE_VARARGS", "RERAISE", "CLEANUP_THROW")
_GEVENT_SWITCHES = ("gevent._gevent_c_greenlet_primitives", "gevent._greenlet_primitives")


def atomic(function: F) -> F:
    """No handler runs during this function. It must not wait, or call the program's function.

    If it returns straight to the program, it ends with `deliver()`: Python might not look for a held signal
    before the program's next blocking call.
    """
    atomic_code.add(function.__code__)
    return function


def deliver() -> None:
    """Runs the handlers of held signals here, unless the caller was itself called from marked code."""
    if held:
        wake()


def wake() -> None:
    """Has the main thread run the handlers of held signals, as soon as it is outside marked code."""
    for first in held[:1]:
        first.wake()


def is_injected(error: BaseException) -> bool:
    """Whether it was thrown into this thread or greenlet from outside, and so is the program's.

    `PyThreadState_SetAsyncExc` takes only a class, so its exception has no arguments, and no `raise` made it.
    """
    import opcode

    last = error.__traceback__
    if last is None:
        return False
    while last.tb_next is not None:
        last = last.tb_next
    frame = last.tb_frame
    if frame.f_globals.get("__name__") in _GEVENT_SWITCHES:
        return True
    if error.args or isinstance(error, StopIteration):
        return False
    return opcode.opname[frame.f_code.co_code[last.tb_lasti]] not in _RAISES
