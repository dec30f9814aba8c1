"""Has the main thread call a function between two of its instructions, and raise what that raises."""

from __future__ import annotations

import ctypes
import functools
import itertools
import opcode
import operator
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

_IS_TRUE = ctypes.cast(ctypes.pythonapi.PyObject_IsTrue, ctypes.c_void_p)
_add_pending_call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.py_object)(
    ("Py_AddPendingCall", ctypes.pythonapi)
)


def pending_call(function: Callable[[], bool]) -> Any:
    """Reading its `queue` queues one call, and gives 0 unless the queue is full. `function` must give False.

    The call is `PyObject_IsTrue` of this object, since a ctypes callback would lose the exception. After a
    call, Python looks for pending calls, and from inside one it then forgets to look again; after reading a
    property it does not.
    """
    members = {
        "__bool__": staticmethod(function if sys.version_info >= (3, 12) else _untraced(function)),
        "queue": property(functools.partial(_add_pending_call, _IS_TRUE)),
    }
    return type("PendingCall", (), members)()


def can_poll(frame: FrameType | None) -> bool:
    """Under a tracer or a profiler, Python 3.11 enters or resumes no function while a call is queued."""
    if sys.version_info >= (3, 12) or frame is None or not (sys.gettrace() or sys.getprofile()):
        return True
    return frame.f_code.co_code[frame.f_lasti] != opcode.opmap["RESUME"]


def _untraced(function: Callable[[], bool]) -> Callable[[], bool]:
    """Within a pending call that wait has no end, so C pauses tracing before `function` is entered."""
    this_thread = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
    pause = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThreadState_EnterTracing", ctypes.pythonapi))
    pauses, calls = map(pause, iter(this_thread, None)), map(operator.call, itertools.repeat(function))
    # `None is False` gives the False that is due, and `call_tracing` ends the pause, also on an exception.
    return functools.partial(sys.call_tracing, map(operator.is_, pauses, calls).__next__, ())
