"""Names a wrapped function and the arguments of each of its calls."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any

from agentlog.capture.tools.calls import Call
from agentlog.capture.tools.receivers import mark_of
from agentlog.faults import contained
from agentlog.journal.records import Tag
from agentlog.values import redact_text

SPARE_FRAMES = 120

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def beginner(
    function: Callable[..., Any], tag: Tag, name: str | None
) -> Callable[[tuple[Any, ...], dict[str, Any]], Call | None]:
    label = redact_text(name or _name_of(function))
    positional, rest = _parameters(function)
    receiver = positional[0] if positional[:1] in (["self"], ["cls"]) else None

    def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        if _is_near_recursion_limit():
            return None
        with contained("recording the start of a call"):
            named = dict(zip(positional, args, strict=False))
            mark = mark_of(named.pop(receiver)) if receiver and args else None
            if len(args) > len(positional):
                named[rest] = args[len(positional) :]
            return Call(tag, label, named | kwargs, None if mark is None else {"object": mark})
        return None

    return begin


def _is_near_recursion_limit() -> bool:
    """A step begun there could not be ended. The call further out that has room records the failure."""
    limit = sys.getrecursionlimit()
    try:
        sys._getframe(limit - min(SPARE_FRAMES, limit // 4))
    except ValueError:
        return False
    return True


def _name_of(function: Callable[..., Any]) -> str:
    function = getattr(function, "func", function)
    qualified = getattr(function, "__qualname__", type(function).__name__)
    return str(qualified).rpartition("<locals>.")[2]


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # Any other format evaluates the annotations, which runs the program's code and can fail.
        return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)


def _parameters(function: Callable[..., Any]) -> tuple[list[str], str]:
    """The names that positional arguments get, and the name for any beyond them."""
    try:
        parameters = list(_signature(function).parameters.values())
    except (TypeError, ValueError):
        return [], "args"
    rest = next((each.name for each in parameters if each.kind is each.VAR_POSITIONAL), "args")
    return [each.name for each in parameters if each.kind in _POSITIONAL], rest
