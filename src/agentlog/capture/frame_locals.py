"""Reads a frame's variables, and leaves the frame as it was.

Before Python 3.13, reading `f_locals` refills the dict that `locals()` gave the program, and that dict then
keeps alive objects which the program deletes.
"""

from __future__ import annotations

import ctypes
import inspect
import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

# The layouts of PyFrameObject and _PyInterpreterFrame, which are final in 3.11 and 3.12.
_WORD = ctypes.sizeof(ctypes.c_void_p)
_F_FRAME = object.__basicsize__ + _WORD
_F_FAST_AS_LOCALS = object.__basicsize__ + 3 * _WORD + ctypes.sizeof(ctypes.c_int) + 2
_F_LOCALS_INDEX = 3 if sys.version_info < (3, 12) else 5
_SHARES_A_DICT = sys.version_info < (3, 13) and sys.implementation.name == "cpython"
_UNSHARED = 3
"""The references of the frame, our variable and `getrefcount`."""
_Fields = ctypes.POINTER(ctypes.py_object)


def locals_of(frame: FrameType) -> Mapping[str, Any]:
    if not _SHARES_A_DICT or not frame.f_code.co_flags & inspect.CO_OPTIMIZED:
        return frame.f_locals
    try:
        before = dict(_Fields.from_address(id(frame) + _F_FRAME)[_F_LOCALS_INDEX])
    except ValueError:  # It has no dict yet.
        before = {}
    # While this is set, a debugger or tracer copies the dict back into the variables.
    is_copied_back = ctypes.c_bool.from_address(id(frame) + _F_FAST_AS_LOCALS)
    was_copied_back = is_copied_back.value
    shared = frame.f_locals
    try:
        return dict(shared)
    finally:
        is_copied_back.value = was_copied_back
        shared.clear()
        shared.update(before)


def quick_locals_of(frame: FrameType) -> Mapping[str, Any]:
    """For `sys.monitoring` callbacks, in code that does not ask for its own `locals()`."""
    if sys.version_info < (3, 12):
        return locals_of(frame)
    shared = frame.f_locals
    if not _SHARES_A_DICT or not frame.f_code.co_flags & inspect.CO_OPTIMIZED:
        return shared
    variables = shared.copy()
    if sys.getrefcount(shared) <= _UNSHARED:
        shared.clear()
    return variables
