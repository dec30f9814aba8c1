"""Delays the program's signal handlers while our own code runs, so that none interrupts it.

Each handler gets a wrapper, which `signal.getsignal` does not show. If the stack is in code that
`interrupts` marks, the wrapper holds the signal, and a pending call of the interpreter's runs the handler
as soon as the stack is out of it. So a step pays nothing unless a signal arrives.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import contextlib
import ctypes
import dis
import functools
import inspect
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Literal

from agentlog.capture.sources import is_ours, locate
from agentlog.capture.startup.pending_calls import can_poll, pending_call
from agentlog.interrupts import Held, atomic, atomic_code, deliver, held, open_blocks
from agentlog.originals import os, time

MAX_HELD_SECONDS = 1.0
"""After this a further signal is not held, so that a second Ctrl-C always works."""

Handler = Callable[[int, FrameType | None], object]
Position = Literal["outside", "block", "atomic", "waiting"]
"""Waiting is inside a block, in code that may take any time: the program's own, or a span exporter."""

# Libraries call these, and log and drop what they raise.
_CALLBACKS = (
    "agentlog_instrumentors.frameworks.",
    "agentlog_exporters.",
    "agentlog.capture.spans.foreign",
    "agentlog.capture.crashes.exception_processor",
    "agentlog.capture.export.sender",
)
_NEAR = 6
"""Frames. A call that is deeper than this is the library's own work, and may wait."""
_SIGACTION_BYTES = 512
_MAX_QUEUED = 4


class _Wrapper(functools.partial[None]):
    """`args[0]` is the program's handler."""


class _Dispatcher:
    def __init__(self) -> None:
        self._pending = pending_call(self._run_held)
        self._set, self._get = _signal.signal, _signal.getsignal
        self._queued, self._has_adopted = 0, False
        self._atomic_at: object = None
        self._callers_try: tuple[int, int] | None = None
        """The frame that made a callback, by id, and the `except` clause that it has around the call."""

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
        """Has the main thread call `_run_held` at its next chance: at once, if this is that thread."""
        self._atomic_at = None
        if self._queued < _MAX_QUEUED and not self._pending.queue:
            self._queued += 1
        _look_for_pending_calls()

    @atomic
    def _on_signal(self, handler: Handler, number: int, frame: FrameType | None) -> None:
        position, now = self._position(frame), time.monotonic()
        signal = Held(number, handler, now, self.wake)
        is_overdue = bool(held) and now - held[0].since > MAX_HELD_SECONDS
        if position in ("outside", "waiting") or is_overdue:
            try:
                self._run(signal, frame, is_in_block=position in ("block", "waiting"))
            except BaseException as error:
                _drop_first_frame(error)
                raise
        elif all(other.number != number or other.error is not None for other in held):
            held.append(signal)
            self.wake()

    @atomic
    def _run_held(self) -> bool:
        self._queued -= 1
        if not self._has_adopted:
            self._has_adopted = True
            self.adopt()
        frame = sys._getframe().f_back
        # Python runs up to 32 pending calls at one instruction, and each would give the same answer.
        place = id(frame), frame and frame.f_lasti
        position = "atomic" if place == self._atomic_at else self._position(frame, polls=can_poll(frame))
        self._atomic_at = place if position == "atomic" else None
        if position == "block" or not held:
            return False  # The end of the block wakes us.
        if (raised := held[0].error) is not None and (position == "waiting" or raised is sys.exception()):
            return False  # It is still on its way to the end of its block.
        try:
            if position != "atomic":
                self._run(held.pop(0), frame, is_in_block=position == "waiting")
        except BaseException as error:
            _drop_first_frame(error)
            raise
        finally:
            if held and not self._queued and not self._pending.queue:
                self._queued += 1
        return False

    def _run(self, signal: Held, frame: FrameType | None, *, is_in_block: bool) -> None:
        try:
            if signal.error is None:
                signal.handler(signal.number, frame)
            elif not _was_caught_by_program(signal.error):
                raise signal.error
        except BaseException as error:
            if is_in_block:
                signal.error = error
                held.append(signal)
            _drop_first_frame(error)
            raise

    def _position(self, frame: FrameType | None, *, polls: bool = True) -> Position:
        """Only polling finds the end of an atomic stretch, so without it just the blocks count."""
        blocks = set(open_blocks.copy().values())
        may_wait, is_in_callback, is_all_ours, library_frames = False, False, True, 0
        self._callers_try = self._callers_try if polls else None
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
            if polls and code in atomic_code:
                return "outside" if may_wait else "atomic"
            module = str(frame.f_globals.get("__name__"))
            if is_all_ours and module.startswith("agentlog"):
                is_in_callback = polls and module.startswith(_CALLBACKS)
            elif is_in_callback:
                self._callers_try = _enclosing_try(frame)
                return "atomic"
            elif self._callers_try and library_frames < _NEAR and self._callers_try == _enclosing_try(frame):
                return "atomic"  # The callback has returned, but the `try` goes on for a line or two.
            else:
                is_all_ours, library_frames = False, library_frames + 1
                may_wait = may_wait or code.co_name == "export" or _is_the_programs(frame)
            frame = frame.f_back
        self._callers_try = None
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


def _look_for_pending_calls() -> None:
    """Python does so on entering any function."""


def _unwrapped(handler: Any) -> Any:
    return handler.args[0] if type(handler) is _Wrapper else handler


def _enclosing_try(frame: FrameType) -> tuple[int, int] | None:
    around = (each for each in _exception_table(frame.f_code) if each.start <= frame.f_lasti < each.end)
    return next(((id(frame), each.target) for each in around), None)


@functools.lru_cache(maxsize=64)
def _exception_table(code: CodeType) -> Any:
    return getattr(dis.Bytecode(code), "exception_entries", ())


def _drop_first_frame(error: BaseException) -> None:
    """So that a traceback goes from the interrupted line to the handler, as it does untraced."""
    if error.__traceback__ is not None:
        BaseException.with_traceback(error, error.__traceback__.tb_next)


def _was_caught_by_program(error: BaseException) -> bool:
    """A traceback starts at the frame that caught the exception."""
    caught = error.__traceback__
    return caught is not None and _is_the_programs(caught.tb_frame)


def _is_the_programs(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    if file.startswith("<"):  # Also the generated methods of any dataclass or named tuple.
        return frame.f_globals.get("__name__") == "__main__"
    return not is_ours(frame) and locate(file)[1]
