"""A plain function in front of a wrapper on a hot path, which lets most calls go straight to the original.

Passing arguments through a proxy and `**kwargs` costs a loopback request several percent. So a gate is
compiled with the original's own parameters, as `dataclasses` compiles an `__init__`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from inspect import CO_COROUTINE, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType
from typing import Any, TypeVar

W = TypeVar("W")

_TEST = "gate_test"
_FEW_KEYWORDS = 4
"""With more, a dict of the few that a call gives costs less than passing on all of them."""
_SOURCE = """
{asynchronous}def gate({parameters}):
    if _test({tested}):
        return {awaited}_wrapper({by_name})
    return {awaited}_original({in_order})
"""


def only_if(test: Callable[..., object], *parameters: str) -> Callable[[W], W]:
    """`test` is given those of the original's `parameters`.

    It only saves time. Where the original is no plain function that has them, every call is wrapped.
    """

    def mark(wrapper: W) -> W:
        setattr(wrapper, _TEST, (test, parameters))
        return wrapper

    return mark


def gated(proxy: Any, wrapper: object, owner: object) -> Any:
    """What to put in place of the original. `proxy` is wrapt's, which joins that to `wrapper`."""
    original = proxy.__wrapped__
    test, tested = getattr(wrapper, _TEST, (None, ()))
    if test is None or type(original) is not FunctionType:
        return proxy
    code = original.__code__
    positional = code.co_varnames[: code.co_argcount]
    keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    has_args = bool(code.co_flags & CO_VARARGS)
    if not {*tested} <= {*positional, *keywords} or code.co_posonlyargcount:
        return proxy
    listed = keywords if len(keywords) <= _FEW_KEYWORDS else ()
    star = ["*args"] * has_args
    others = ["**kwargs"] * bool(listed != keywords or code.co_flags & CO_VARKEYWORDS)
    rest = [*star, *(f"{name}={name}" for name in listed), *others]
    # The wrapper gets what has a default by its name, as most callers give it.
    required = len(positional) - (0 if has_args else len(original.__defaults__ or ()))
    is_async = bool(code.co_flags & CO_COROUTINE)
    source = _SOURCE.format(
        asynchronous="async " * is_async,
        awaited="await " * is_async,
        parameters=", ".join([*positional, *(star or ["*"] * bool(listed)), *listed, *others]),
        in_order=", ".join([*positional, *rest]),
        by_name=", ".join([*positional[:required], *(f"{n}={n}" for n in positional[required:]), *rest]),
        tested=", ".join(name if name in positional + listed else f"kwargs.get({name!r})" for name in tested),
    )
    bound = proxy.__get__(None, owner) if isinstance(owner, type) else proxy
    names = {"__name__": __name__, "_test": test, "_wrapper": bound, "_original": original}
    exec(_compiled(source), names)
    gate: Any = names["gate"]
    gate.__defaults__ = original.__defaults__
    gate.__kwdefaults__ = original.__kwdefaults__
    return functools.update_wrapper(gate, original)


@functools.cache
def _compiled(source: str) -> CodeType:
    return compile(source, f"<{__name__}>", "exec")
