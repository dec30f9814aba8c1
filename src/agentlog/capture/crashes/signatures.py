"""The parameters of a function that was called with arguments which do not fit them."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator
from itertools import islice
from types import FunctionType, MethodType, ModuleType

from agentlog.capture.frame_locals import locals_of
from agentlog.values import redact_text
from agentlog.values.kinds import slot

MAX_FRAMES = 3
MAX_SEARCHED = 300
MAX_PARAMETERS = 30
_MAX_WRAPPERS = 5
_VARARGS, _VARKEYWORDS = 4, 8
_MISFIT = re.compile(r"([\w.<>]+)\(\) (?:got |missing \d|takes )")


def parameters_missed(error: TypeError) -> list[str] | None:
    """Python names the function but does not hand it over, so it is sought from the calling frames."""
    message = error.args[0] if error.args else None
    if type(message) is not str or not (named := _MISFIT.match(message)):
        return None
    name = named[1].rpartition(".")[2]
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-MAX_FRAMES:]
    for frame in reversed(frames):
        held = [
            *list(locals_of(frame).values())[:MAX_SEARCHED],
            *list(frame.f_globals.values())[-MAX_SEARCHED:],
        ]
        found = {
            function
            for value in held
            for reached in _reached(value, name)
            if (function := _unwrapped(reached)) and function.__qualname__ == named[1]
        }
        if found:
            return _parameters(found.pop()) if len(found) == 1 else None
    return None


def _reached(value: object, name: str) -> Iterator[object]:
    """The value, what it holds as a table of handlers, and its member of that name. No code is run."""
    yield value
    kind = type(value)
    if type(value) is dict:
        yield from list(islice(value.values(), MAX_SEARCHED))
    elif kind is ModuleType:
        yield vars(value).get(name)
    else:
        for base in slot(type, "__mro__", value if issubclass(kind, type) else kind):
            yield slot(type, "__dict__", base).get(name)


def _unwrapped(value: object) -> FunctionType | None:
    if type(value) is MethodType or type(value) is staticmethod or type(value) is classmethod:
        value = value.__func__
    for _ in range(_MAX_WRAPPERS):
        if type(value) is FunctionType:
            value = vars(value).get("__wrapped__", value)
    return value if type(value) is FunctionType else None


def _parameters(function: FunctionType) -> list[str]:
    code = function.__code__
    count, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    optional = {
        *code.co_varnames[count - len(function.__defaults__ or ()) : count],
        *(function.__kwdefaults__ or ()),
    }
    names = [name + "=" * (name in optional) for name in code.co_varnames[:named]]
    rest = iter(code.co_varnames[named:])
    if code.co_flags & _VARARGS or named > count:
        names.insert(count, "*" + (next(rest) if code.co_flags & _VARARGS else ""))
    if code.co_flags & _VARKEYWORDS:
        names.append(f"**{next(rest)}")
    return [redact_text(name) for name in names[:MAX_PARAMETERS]]
