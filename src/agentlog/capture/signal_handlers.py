"""Runs the program's signal handlers between our stretches of work, and never in the middle of one.

Each handler gets a wrapper, which `signal.getsignal` does not show. If the stack is in code that
`interrupts` marks, the wrapper holds the signal, and a pending call of the interpreter's runs the handler
as soon as the stack is out of it. So a step pays nothing unless a signal arrives.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import contextlib
import ctypes
import functools
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, Literal

from agentlog.capture.sources import is_ours, locate
from agentlog.interrupts import Held, atomic, atomic_code, deliver, held, open_blocks
from agentlog.originals import os, time

MAX_HELD_SECONDS = 1.0
"""After this a further signal is not held, so that a second Ctrl-C always works."""

Handler = Callable[[int, FrameType | None], object]
Position = Literal["outside", "block", "atomic", "waiting"]
"""Waiting is inside our work, in code that may take any time: the program's own, or a span exporter."""

# Libraries call these, and log and drop what they raise.
_CALLBACKS = (
    "agentlog_instrumentors.frameworks.",
    "agentlog_exporters.",
    "agentlog.capture.spans.foreign",
    "agentlog.capture.crashes.exception_processor",
    "agentlog.capture.export.sender",
)
_SIGACTION_BYTES = 512


class _Wrapper(functools.partial[None]):
    """`args[0]` is the program's handler."""


class _Dispatcher:
    def __init__(self) -> None:
        self._set, self._get = _signal.signal, _signal.getsignal
        self._is_scheduled = self._has_adopted = False
        self._callback_site: tuple[int, int] | None = None
        prototype = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.py_object)
        add_pending_call = prototype(("Py_AddPendingCall", ctypes.pythonapi))
        # Through a ctypes callback an exception would be lost, so the call is `PyObject_IsTrue(self)`.
        is_true = ctypes.cast(ctypes.pythonapi.PyObject_IsTrue, ctypes.c_void_p)
        self._schedule = functools.partial(add_pending_call, is_true, self)

    def set_handler(self, number: int, handler: Any, /) -> Any:
        return _unwrapped(
            self._set(number, _Wrapper(self._on_signal, handler) if callable(handler) else handler)
        )

    def get_handler(self, number: int, /) -> Any:
        return _unwrapped(self._get(number))

    def adopt(self) -> None:
        """Wraps the handlers that were set before ours. Raises ValueError outside the main thread."""
        sigaction, action = ctypes.CDLL(None).sigaction, ctypes.create_string_buffer(_SIGACTION_BYTES)
        for number in _signal.valid_signals():
            if callable(handler := self._get(number)) and type(handler) is not _Wrapper:
                # Setting a handler would undo `siginterrupt`, and displace one that a C library put in front.
                sigaction(number, None, action)
                self.set_handler(number, handler)
                sigaction(number, action, None)
        self._has_adopted = True

    def wake(self) -> None:
        """Has the main thread call `__bool__` at its next chance, which is at once if this is that thread."""
        if not self._is_scheduled:
            self._is_scheduled = True
            if self._schedule():
                self._is_scheduled = False  # The interpreter's queue is full.

    @atomic
    def _on_signal(self, handler: Handler, number: int, frame: FrameType | None) -> None:
        position, now = self._position(frame), time.monotonic()
        signal = Held(number, handler, now, self.wake)
        is_overdue = bool(held) and now - held[0].since > MAX_HELD_SECONDS
        if position in ("outside", "waiting") or is_overdue:
            try:
                self._run(signal, frame, is_inside=position != "outside")
            except BaseException as error:
                _drop_first_frame(error)
                raise
        elif all(other.number != number or other.error is not None for other in held):
            held.append(signal)
            self.wake()

    @atomic
    def __bool__(self) -> bool:
        self._is_scheduled = False
        if not self._has_adopted:
            self._has_adopted = True
            self.adopt()
        frame = sys._getframe().f_back
        position = self._position(frame) if held else "block"
        if position == "block":
            return False  # The end of the block wakes us.
        try:
            if position == "outside" or (position == "waiting" and held[0].error is None):
                self._run(held.pop(0), frame, is_inside=position == "waiting")
        except BaseException as error:
            _drop_first_frame(error)
            raise
        finally:
            if held and (position != "waiting" or held[0].error is None):
                self.wake()
        return False

    def _run(self, signal: Held, frame: FrameType | None, *, is_inside: bool) -> None:
        try:
            if signal.error is None:
                signal.handler(signal.number, frame)
            elif _was_swallowed(signal.error):
                raise signal.error
        except BaseException as error:
            if is_inside:
                signal.error = error
                held.append(signal)
                self.wake()
            _drop_first_frame(error)
            raise

    def _position(self, frame: FrameType | None) -> Position:
        # A library's `try` around a callback also covers the moment when that has just returned.
        if frame is not None and self._callback_site == (id(frame), frame.f_lasti):
            return "atomic"
        blocks = set(open_blocks.copy().values())
        may_wait, is_in_callback, is_all_ours = False, False, True
        while frame is not None and frame.f_code is not self._run.__code__:
            code = frame.f_code
            if code is deliver.__code__ and frame.f_back is not None:
                frame = frame.f_back
                if frame not in blocks:
                    frame = frame.f_back
                continue
            # A block that awaits can stay open for any time.
            if frame in blocks and not code.co_flags & inspect.CO_COROUTINE:
                return "waiting" if may_wait else "block"
            if code in atomic_code:
                return "waiting" if may_wait else "atomic"
            module = str(frame.f_globals.get("__name__"))
            if is_all_ours and module.startswith("agentlog"):
                is_in_callback = module.startswith(_CALLBACKS)
                if is_in_callback and frame.f_back is not None:
                    self._callback_site = id(frame.f_back), frame.f_back.f_lasti
            elif is_in_callback:
                return "atomic"
            else:
                is_all_ours = False
                may_wait = may_wait or code.co_name == "export" or _is_the_programs(frame)
            frame = frame.f_back
        self._callback_site = None
        return "outside"


@functools.cache
def install() -> None:
    dispatcher = _Dispatcher()
    # `signal.signal` looks these up at each call, so references to it that exist already are covered.
    _signal.signal, _signal.getsignal = dispatcher.set_handler, dispatcher.get_handler
    os.register_at_fork(after_in_child=held.clear)
    with contextlib.suppress(ValueError):
        return dispatcher.adopt()
    return dispatcher.wake()


def _unwrapped(handler: Any) -> Any:
    return handler.args[0] if type(handler) is _Wrapper else handler


def _drop_first_frame(error: BaseException) -> None:
    """So that a traceback goes from the interrupted line to the handler, as it does untraced."""
    if error.__traceback__ is not None:
        BaseException.with_traceback(error, error.__traceback__.tb_next)


def _was_swallowed(error: BaseException) -> bool:
    """A traceback starts at the frame that caught the exception."""
    caught = error.__traceback__
    return sys.exception() is not error and not (caught and _is_the_programs(caught.tb_frame))


def _is_the_programs(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    if file.startswith("<"):  # Also the generated methods of any dataclass or named tuple.
        return frame.f_globals.get("__name__") == "__main__"
    return not is_ours(frame) and locate(file)[1]
