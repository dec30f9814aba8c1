"""Joins a framework once the program imports it, and leaves it again."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable, Mapping
from importlib import metadata
from types import ModuleType
from typing import Any, ClassVar

import wrapt

from agentlog import faults
from agentlog_instrumentors.base import Instrumentor


class FrameworkInstrumentor(Instrumentor):
    distribution: ClassVar[str]
    joins: ClassVar[Mapping[str, str]]
    """From a module of the framework to "module:function", called with the instrumentor after its import."""

    is_attached = False

    @functools.cached_property
    def _hooked(self) -> set[str]:
        return set()

    @functools.cached_property
    def _missing(self) -> list[str]:
        return []

    def wrap(self, module: str, target: str, wrapper: Callable[..., Any]) -> None:
        """For what the framework tells no listener. The wrapper is bypassed while we are detached."""
        *path, name = target.split(".")
        try:
            owner: Any = functools.reduce(getattr, path, sys.modules[module])
            original = vars(owner)[name]
        except (AttributeError, KeyError):
            self._missing.append(f"{module}.{target}")
            faults.notice(f"{module}.{target} was not found, so {self.distribution} is recorded in part")
            return
        setattr(owner, name, wrapt.FunctionWrapper(original, wrapper, lambda: self.is_attached))

    def _attach(self) -> None:
        self.is_attached = True
        for module in self.joins.keys() - self._hooked:
            self._hooked.add(module)
            wrapt.register_post_import_hook(functools.partial(self._on_import, self.joins[module]), module)

    def _detach(self) -> None:
        # Runs in flight hold our listeners, so these stay in place and stand idle.
        self.is_attached = False

    def _diagnose(self) -> list[tuple[str, str]]:
        try:
            name = f"{self.distribution} {metadata.version(self.distribution)}"
        except metadata.PackageNotFoundError:
            return [(self.distribution, "not installed")]
        was_attached = self.is_attached
        self._attach()
        try:
            for module in self.joins:
                importlib.import_module(module)
        except ImportError as error:
            return [(name, f"cannot be imported: {error}")]
        finally:
            self.is_attached = was_attached
        missing = ", ".join(self._missing)
        return [(name, f"recorded in part: {missing} not found" if missing else "patched when imported")]

    def _on_import(self, join: str, _: ModuleType) -> None:
        with faults.contained(f"joining {self.distribution}"):
            pkgutil.resolve_name(join)(self)
