"""The same tracer for Python 3.11. A thread has one trace function, so ours calls coverage.py's in turn."""

from __future__ import annotations

import opcode
import sys
import threading
from types import CodeType, FrameType
from typing import Any, ClassVar

from agentlog.capture.tracing.events import Callbacks

DEPTH = 2
DISABLE = object()
SLOWS_ALL_CODE = True
_MAX_SILENT = 50_000
_RESUME, _RETURN, _YIELD = (opcode.opmap[name] for name in ("RESUME", "RETURN_VALUE", "YIELD_VALUE"))


class Tracer:
    awake: ClassVar[tuple[Tracer, ...]] = ()
    """Those that need events now. They share each thread's one trace function."""

    def __init__(self, name: str, callbacks: Callbacks, *, in_threads: bool = False) -> None:
        self.callbacks = callbacks
        self.is_everywhere = False
        self.silent: dict[int, CodeType] = {}
        """By id, the code whose start is disabled. Hashing a code object is slow."""
        self.traced: dict[int, tuple[CodeType, set[int]]] = {}
        """By id, the code that has its own events on, and its disabled lines."""
        self._followed: set[int] = set()
        self._in_threads = in_threads
        self._is_attached = False

    def attach(self) -> str | None:
        self._is_attached = True
        self._update()
        if not _can_share(other := sys.gettrace()):
            return f"{_owner(other) or 'a debugger'} holds the one trace function that Python 3.11 has"
        return None

    def detach(self) -> None:
        self._is_attached = self.is_everywhere = False
        self.traced.clear()
        self._followed.clear()
        self._update()

    def was_removed(self) -> bool:
        """A debugger replaces our trace function, and Python drops it at the recursion limit."""
        return self in Tracer.awake and _Thread.current() is None

    def everywhere(self, is_on: bool) -> None:
        self.is_everywhere = is_on
        self._update()

    def within(self, code: CodeType) -> None:
        self.traced[id(code)] = code, set()

    def follow(self, frame: FrameType) -> None:
        if _can_share(sys.gettrace()):
            self.within(frame.f_code)
            self._followed.add(id(frame))
            if type(getattr(frame.f_trace, "__self__", None)) is not _Frame:
                frame.f_trace = _Frame(frame.f_trace).on_event
            self._update()

    def release(self, frame: FrameType) -> None:
        self.traced.pop(id(frame.f_code), None)
        self._followed.discard(id(frame))
        self._update()

    def _update(self) -> None:
        is_needed = self._is_attached and bool(self.is_everywhere or self._followed)
        Tracer.awake = (*(each for each in Tracer.awake if each is not self), *[self] * is_needed)
        thread = _Thread.current()
        if thread is not None and not Tracer.awake:
            sys.settrace(thread.other)
        elif thread is None and Tracer.awake and _can_share(sys.gettrace()):
            sys.settrace(_Thread(sys.gettrace() or _dropped.__dict__.pop("other", None)).on_call)
        hook = threading.gettrace()
        if self._in_threads and is_needed and type(hook) is not _NewThreads and _can_share(hook):
            threading.settrace(_NewThreads(hook))
        elif self._in_threads and not is_needed and type(hook) is _NewThreads:
            threading.settrace(hook.other)
        if (thread := _Thread.current()) is not None:
            _dropped.other = thread.other
        elif not Tracer.awake and (other := _dropped.__dict__.pop("other", None)) and sys.gettrace() is None:
            sys.settrace(other)


_dropped = threading.local()
"""The trace function that ours calls, to put back if Python drops both."""


class _NewThreads:
    def __init__(self, other: Any) -> None:
        self.other = other

    def __call__(self, frame: FrameType, event: str, arg: object) -> Any:
        sys.settrace(on_call := _Thread(self.other).on_call)
        return on_call(frame, event, arg)


class _Thread:
    def __init__(self, other: Any) -> None:
        self.other = other

    @staticmethod
    def current() -> _Thread | None:
        owner = getattr(sys.gettrace(), "__self__", None)
        return owner if type(owner) is _Thread else None

    def on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        theirs = None
        if self.other is not None:
            ours = sys.gettrace()
            theirs = self.other(frame, event, arg)
            if sys.gettrace() is not ours:  # coverage.py installs itself whenever it is called.
                self.other = sys.gettrace()
                sys.settrace(ours)
        if not Tracer.awake:
            sys.settrace(self.other)
        code, is_traced = frame.f_code, False
        key = id(code)
        for tracer in Tracer.awake:
            if tracer.is_everywhere and key not in tracer.silent:
                operations, offset = code.co_code, frame.f_lasti
                is_start = operations[offset] == _RESUME and not operations[offset + 1]
                if is_start and tracer.callbacks["PY_START"](code, offset) is DISABLE:
                    if len(tracer.silent) > _MAX_SILENT:
                        tracer.silent.clear()
                    tracer.silent[key] = code
            is_traced = is_traced or key in tracer.traced
        return _Frame(theirs).on_event if is_traced else theirs


class _Frame:
    __slots__ = ("_error", "_is_raising", "_theirs")

    def __init__(self, theirs: Any) -> None:
        self._theirs = theirs
        self._error: BaseException | None = None
        self._is_raising = False

    def on_event(self, frame: FrameType, event: str, arg: Any) -> None:
        if self._theirs is not None:
            self._theirs = self._theirs(frame, event, arg) or self._theirs
        if event == "exception":
            # Without its traceback, which would keep the program's frames alive.
            self._error, self._is_raising = _bare_copy(arg[1]), True
            return
        code = frame.f_code
        for tracer in Tracer.awake:
            if (traced := tracer.traced.get(id(code))) is None:
                continue
            if event == "line":
                line = frame.f_lineno
                if line not in traced[1] and tracer.callbacks["LINE"](code, line) is DISABLE:
                    traced[1].add(line)
            elif event == "return":
                operation = code.co_code[frame.f_lasti]
                if operation == _RETURN:
                    callback, value = tracer.callbacks.get("PY_RETURN"), arg
                elif operation == _YIELD and (arg is not None or not self._is_raising):
                    callback, value = tracer.callbacks.get("PY_YIELD"), arg
                else:
                    callback, value = tracer.callbacks.get("PY_UNWIND"), self._error
                if callback is not None:
                    callback(code, frame.f_lasti, value)
        self._is_raising = False


def _bare_copy(error: BaseException) -> BaseException | None:
    """Its type's name and the texts among its arguments, made without running any code of its class."""
    try:
        name = type.__dict__["__name__"].__get__(type(error))
        arguments = BaseException.__dict__["args"].__get__(error)
        kind = _error_types.get(name) or _error_types.setdefault(name, type(name, (BaseException,), {}))
        return kind(*[each for each in arguments if type(each) is str or type(each) is int])
    except RecursionError:
        return None


_error_types: dict[str, type[BaseException]] = {}


def _owner(function: object) -> str:
    return str(getattr(function, "__module__", None) or type(function).__module__).partition(".")[0]


def _can_share(function: object) -> bool:
    """A debugger expects to be the only one, and to find its own function on each frame."""
    return function is None or _owner(function) in ("coverage", "agentlog")
