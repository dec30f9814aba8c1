"""For functions that look at their caller, as `namedtuple` and `warn(stacklevel=2)` do.

They would find our wrapper, so they are called from a frame with the real caller's module, file and line.
"""

from __future__ import annotations

import sys
from types import CodeType, FunctionType

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest, while agentlog is off.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

STAND_IN = "<agentlog stand-in>"

_SIGNS = frozenset(("_getframe", "_getframemodulename", "currentframe", "f_back", "warn", "stacklevel"))


def looks_at_caller(function: object) -> bool:
    if type(function) is not FunctionType:
        return False
    code = function.__code__
    keywords = [
        name for names in code.co_consts if type(names) is tuple for name in names if type(name) is str
    ]
    return not _SIGNS.isdisjoint((*code.co_names, *keywords)) or {"inspect", "stack"} <= {*code.co_names}


def as_if_from_caller(function: Callable[..., Any]) -> Callable[..., Any]:
    """The result is for the wrapper to call, so the real caller is two frames out."""
    template: CodeType = (lambda function, args, kwargs: function(*args, **kwargs)).__code__

    def relay(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1).f_back
        if caller is None:
            return function(*args, **kwargs)
        code = template.replace(
            co_filename=caller.f_code.co_filename,
            co_firstlineno=caller.f_lineno or 1,
            co_name=caller.f_code.co_name,
            co_qualname=STAND_IN,
        )
        stand_in = FunctionType(code, caller.f_globals)
        del caller
        return stand_in(function, args, kwargs)

    return relay
