"""Wraps methods of a library once the program imports it, and takes the wrappers off again."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping
from inspect import getattr_static
from types import ModuleType
from typing import Any

import wrapt

from agentlog import faults
from agentlog_instrumentors.gates import gated

Args = tuple[Any, ...]
Kwargs = dict[str, Any]

_IMMUTABLE_TYPE = 1 << 8


class Patches:
    """`wrappers` maps "Class.method" or "function" to "module:function", loaded when the library is.

    Of targets written "a|b", the first that the library's version has is wrapped.
    """

    def __init__(
        self, module: str, wrappers: Mapping[str, str], then: Callable[[], None] = lambda: None
    ) -> None:
        self._module = module
        self._wrappers = wrappers
        self._then = then
        self._is_wanted = False
        self._is_hooked = False
        self._attached: dict[str, tuple[object, Any]] = {}

    def attach(self) -> None:
        self._is_wanted = True
        if not self._is_hooked:
            self._is_hooked = True
            wrapt.register_post_import_hook(self._on_import, self._module)

    def detach(self) -> None:
        self._is_wanted = False
        for target, (owner, ours) in list(self._attached.items()):
            name = target.rpartition(".")[2]
            # Under another library's wrapper, ours stays where it is and does nothing.
            if getattr_static(owner, name, None) is ours:
                setattr(owner, name, ours.__wrapped__)
                del self._attached[target]

    def diagnose(self) -> tuple[str, str] | None:
        """Imports the library. None if it is not installed."""
        from importlib import metadata

        package = self._module.partition(".")[0]
        try:
            importlib.import_module(package)
        except ImportError as error:
            return None if error.name == package else (package, f"cannot be imported: {error}")
        try:
            module: ModuleType | None = importlib.import_module(self._module)
        except ImportError:
            module = None
        missing = [target for target in self._wrappers if _find(module, _chosen(module, target)) is None]
        state = f"not recorded: {', '.join(missing)} not found" if missing else "patched when imported"
        try:
            return f"{package} {metadata.version(package)}", state
        except metadata.PackageNotFoundError:
            return package, state

    def _on_import(self, module: ModuleType) -> None:
        self._is_hooked = False
        if not self._is_wanted:
            return
        with faults.contained(f"patching {self._module}"):
            for targets, wrapper in self._wrappers.items():
                target = _chosen(module, targets)
                owner, name = _find(module, target), target.rpartition(".")[2]
                if owner is None:
                    faults.notice(f"{self._module}.{target} was not found, so steps may go unrecorded")
                elif not self._has_wrapped(owner, name):
                    function = pkgutil.resolve_name(wrapper)
                    is_enabled = functools.partial(getattr, self, "_is_wanted")
                    proxy = wrapt.FunctionWrapper(getattr_static(owner, name), function, is_enabled)
                    ours = gated(proxy, function, owner)
                    setattr(owner, name, ours)
                    self._attached[target] = owner, ours
            self._then()

    def _has_wrapped(self, owner: object, name: str) -> bool:
        """Two targets may inherit one method."""
        return any(
            held is owner and target.rpartition(".")[2] == name
            for target, (held, _) in self._attached.items()
        )


def _chosen(module: ModuleType | None, targets: str) -> str:
    *newer, last = targets.split("|")
    return next((target for target in newer if _find(module, target) is not None), last)


def _find(module: ModuleType | None, target: str) -> object | None:
    """The class or module that defines the target."""
    class_name, _, name = target.rpartition(".")
    if not class_name:
        return module if hasattr(module, name) else None
    owner = getattr(module, class_name, None)
    # gevent replaces `threading.Thread` with a subclass.
    bases = owner.__mro__[:-1] if isinstance(owner, type) else ()
    inherited = owner if bases and name in vars(object) else None  # Such as `__setattr__`.
    found = next((base for base in bases if name in vars(base)), inherited)
    # A compiled class cannot be changed. uvloop's `Loop` is a plain subclass of one.
    return owner if found is not None and found.__flags__ & _IMMUTABLE_TYPE else found
