"""Puts `ScratchFiles` in the place of Python's file functions, and stops a write that gets past them."""

from __future__ import annotations

import builtins
import functools
import os as shared_os
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from agentlog.capture import sources
from agentlog.replay.playback.effects.scratch_files import WRITING, Function, ScratchFiles

OPERATIONS = {
    "read": ("stat", "lstat", "access", "readlink", "statvfs", "chdir", "getxattr", "listxattr"),
    "change": ("chmod", "lchmod", "chown", "lchown", "utime", "truncate", "setxattr", "removexattr"),
    "create": ("mkdir", "mkfifo", "mknod"),
    "remove": ("remove", "unlink", "rmdir"),
    "rename": ("rename", "replace"),
    **{name: (name,) for name in ("open", "symlink", "link", "listdir", "scandir", "getcwd")},
}
# The audit events of a change, and which of their arguments are paths.
CHANGES = {
    **dict.fromkeys(("open", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.chmod"), (0,)),
    "os.chown": (0,),
    "os.utime": (0,),
    "os.rename": (0, 1),
    "os.link": (1,),
    "os.symlink": (1,),
}
TEMPORARY_FILES = ("tempfile.mkstemp", "tempfile.mkdtemp")
_KEEP_ORIGINALS = (
    "posix",
    "_io",
    "_sqlite3",
    "_frozen_importlib",
    "importlib._bootstrap",
    "agentlog.originals",
)
_HOLD_FUNCTIONS_IN_CLASSES = ("glob", "pathlib", "tempfile")
_FEATURE_SETS = ("supports_dir_fd", "supports_fd", "supports_follow_symlinks", "supports_effective_ids")


class Substitute:
    """Like the built-in function that it replaces, it does not bind to an instance, and pickles by name."""

    def __init__(self, real: Function, operation: Function, module: str) -> None:
        functools.update_wrapper(self, real)
        self.__module__, self._real, self._operation = module, real, operation

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._operation(self._real, *args, **kwargs)

    def __reduce__(self) -> str:
        return self._real.__name__


def install(scratch: ScratchFiles) -> None:
    os_open = functools.partial(scratch.open, shared_os.open, mode=0o666)

    def open_file(real: Function, file: Any, *args: Any, opener: Any = None, **kwargs: Any) -> Any:
        """Through an opener, the file object keeps the name that the program gave."""
        return real(file, *args, **kwargs, **({} if len(args) > 6 else {"opener": opener or os_open}))

    substitutes = [Substitute(builtins.open, open_file, "builtins")]
    for operation, names in OPERATIONS.items():
        found = filter(None, map(vars(shared_os).get, names))
        substitutes += [Substitute(real, getattr(scratch, operation), "os") for real in found]
    for features in (vars(shared_os)[name] for name in _FEATURE_SETS):
        features.update([each for each in substitutes if each._real in features])
    rebind(substitutes)


def rebind(substitutes: list[Substitute]) -> None:
    """Also in the modules that took a reference as they were imported."""
    by_id = {id(each._real): each for each in substitutes}
    for name, module in list(sys.modules.items()):
        if name.startswith(_KEEP_ORIGINALS) or not issubclass(type(module), ModuleType):
            continue
        namespace = object.__getattribute__(module, "__dict__")  # A lazy module stays unloaded.
        namespace.update({key: by_id[id(value)] for key, value in namespace.items() if id(value) in by_id})
        if name.startswith(_HOLD_FUNCTIONS_IN_CLASSES):
            for kind in [each for each in namespace.values() if isinstance(each, type)]:
                _rebind_in_class(kind, lambda value: by_id.get(id(value), value))


def _rebind_in_class(kind: type, swapped: Callable[[Any], Any]) -> None:
    for name, member in list(vars(kind).items()):
        if type(member) is staticmethod and swapped(member.__func__) is not member.__func__:
            setattr(kind, name, swapped(member.__func__))
        elif type(member) is FunctionType and member.__defaults__:
            member.__defaults__ = tuple(map(swapped, member.__defaults__))


def on_change(scratch: ScratchFiles, event: str, args: tuple[Any, ...], caller: Any) -> None:
    """For one that did not come through a substitute, such as by `io.FileIO`."""
    if (event == "open" and not args[2] & WRITING) or caller is None or sources.is_ours(caller):
        return
    if str(caller.f_globals.get("__name__")).startswith(_KEEP_ORIGINALS):
        return  # Python is caching a module's bytecode.
    for place in filter(None, (scratch.place(args[index]) for index in CHANGES[event])):
        if not scratch.files.is_real(place.path):
            scratch.guard.check(f"changed {place.path} in a way that cannot go to a scratch copy")
