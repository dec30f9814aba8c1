"""Rebuilds a tool's exception from data. It imports nothing, and runs no constructor of the program's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, NoReturn

from agentlog.capture.crashes.frames import message_of
from agentlog.capture.tools.raised import SLOTS, class_path
from agentlog.journal.records import Raised
from agentlog.values import RestoreError, Value, restore

Needed = Callable[[str], NoReturn]


def rebuild(raised: Raised, message: str | None, on_need: Needed) -> BaseException:
    """`on_need` is called if the program goes on to use a part that was opaque."""
    kind = _class_of(raised)
    error = _instance(kind, raised, on_need)
    # Further lines are notes that the tool's callers added, and will add again.
    if message and not f"{message}\n".startswith(f"{message_of(error)}\n"):
        # Its text came from something that was not kept. It still is caught as what it was.
        text = message.removesuffix("".join(f"\n{note}" for note in vars(error).get("__notes__", ())))
        error = _instance(_subclass(kind, class_path(kind), __str__=lambda _: text), raised, on_need)
    for name, value in raised.state.items():
        if value.kept == "opaque" and not name.startswith("__"):
            vars(error)[name] = _Opaque(f"the attribute {name} of its {kind.__name__}", on_need)
    if raised.cause is not None:
        with contextlib.suppress(RestoreError):
            error.__cause__ = rebuild(raised.cause, None, on_need)
    return error


def _class_of(raised: Raised) -> type[BaseException]:
    """A class that only the skipped tool would have imported is replaced by a new one of the same name."""
    loaded: list[type[BaseException]] = [BaseException]
    for kind in loaded:
        loaded += type.__subclasses__(kind)
    by_path = {class_path(kind): kind for kind in loaded}
    # An exception from spans has no module. The class that was defined last is most likely the program's.
    named = [kind for kind in loaded if raised.classes[:1] == [f":{kind.__name__}"]]
    if named:
        return named[-1]
    base = next((by_path[path] for path in raised.classes if path in by_path), Exception)
    return base if [class_path(base)] == raised.classes[:1] else _subclass(base, "".join(raised.classes[:1]))


def _subclass(base: type[BaseException], path: str, **members: object) -> type[BaseException]:
    module, _, name = path.partition(":")
    try:
        return type(name.rpartition(".")[2], (base,), {"__module__": module, "__qualname__": name, **members})
    except TypeError as error:
        raise RestoreError(f"its {base.__name__} cannot be rebuilt") from error


def _instance(kind: type[BaseException], raised: Raised, on_need: Needed) -> BaseException:
    builtin: Any = next(each for each in kind.__mro__ if each.__module__ == "builtins")
    args = [_restored(value) for value in raised.args]
    if raised.members:
        args.append([rebuild(member, None, on_need) for member in raised.members])
    try:
        error: BaseException = builtin.__new__(kind, *args)
        builtin.__init__(error, *args)
        for name, value in raised.state.items():
            slots = [
                vars(base)[name] for base, names in SLOTS.items() if name in names and isinstance(error, base)
            ]
            if slots:
                slots[0].__set__(error, _restored(value))
            elif value.kept != "opaque":
                vars(error)[name] = _restored(value)
    except (TypeError, AttributeError) as problem:
        raise RestoreError(f"its {kind.__name__} cannot be rebuilt") from problem
    return error


def _restored(value: Value) -> Any:
    return f"<{value.d.get('t')}>" if value.kept == "opaque" else restore(value.data)


class _Opaque:
    __slots__ = ("_on_need", "_what")

    def __init__(self, what: str, on_need: Needed) -> None:
        self._what, self._on_need = what, on_need

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._on_need(f"the program needs {self._what}, which is opaque")
