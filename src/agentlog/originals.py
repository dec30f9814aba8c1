"""Our own copies of `os`, `time` and `open`, which the program's mocks and frozen clocks do not reach.

Code that runs inside the program writes `from agentlog.originals import os, time` and uses them as usual,
with `time_ns()` for the time of day. They are loaded afresh, not saved references: agentlog may first be
imported while a patch is active, and freezegun and pyfakefs replace the references that modules hold.
"""

from __future__ import annotations

import _io
import builtins
import importlib.util
import os as _shared_os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = ["is_time_travelling", "open", "os", "private_copy", "threads_are_greenlets", "time", "time_ns"]

_COPIED = (
    "genericpath",
    "linecache",
    "os",
    "posix",
    "posixpath",
    "select",
    "selectors",
    "subprocess",
    "time",
)
_copies: dict[str, ModuleType] = {}


def private_copy(name: str) -> Any:
    """A second instance of one of the modules in `_COPIED`, which imports our copies of the others."""
    if name not in _copies:
        # Not through `sys.meta_path`, whose import hooks would take the copy for the real module.
        finders: Any = BuiltinImporter, FrozenImporter, PathFinder
        spec = next(filter(None, (finder.find_spec(name) for finder in finders)))
        module = _copies[name] = importlib.util.module_from_spec(spec)
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import, "open": _io.open}
        spec.loader.exec_module(module)
        module.__name__ = f"{__name__}.{name}"  # pyfakefs finds modules by their names.
    return _copies[name]


def _import(name: str, *args: Any, **kwargs: Any) -> Any:
    if name == "io":
        return _io
    return private_copy(name) if name in _COPIED else __import__(name, *args, **kwargs)


if TYPE_CHECKING:
    import os
    import time
    from builtins import open  # noqa: UP029
else:
    _shared_path = sys.modules["os.path"]
    os, time = private_copy("os"), private_copy("time")
    sys.modules["os.path"] = _shared_path  # Loading `os` sets it.
    os.environ, os.environb = _shared_os.environ, _shared_os.environb

    def open(*args, _open=_io.open, **kwargs):
        return _open(*args, **kwargs)


def threads_are_greenlets() -> bool:
    """Then waiting for a thread runs the program's other greenlets, which a fork hook must never do."""
    monkey = sys.modules.get("gevent.monkey")
    return monkey is not None and bool(monkey.is_module_patched("threading"))


def is_time_travelling() -> bool:
    """time-machine patches the C function beneath every copy of `time.time_ns`."""
    escape = getattr(sys.modules.get("time_machine"), "escape_hatch", None)
    return escape is not None and bool(escape.is_travelling())


def time_ns() -> int:
    """The true time."""
    if "time_machine" in sys.modules and is_time_travelling():
        return int(sys.modules["time_machine"].escape_hatch.time.time_ns())
    return time.time_ns()
