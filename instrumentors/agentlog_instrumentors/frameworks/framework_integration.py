"""Attaches our listeners to a framework when the program imports it, and detaches them."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import wrapt

from agentlog import faults
from agentlog_instrumentors.integration import Diagnosis, Integration, installed_as


class FrameworkIntegration(Integration):
    """`joins` goes from a module of the framework to "module:function" here, called after its import."""

    def __init__(self, distribution: str, joins: Mapping[str, str]) -> None:
        self._distribution = distribution
        self._joins = joins
        self._is_hooked = False
        self._missing: list[str] = []

    def wrap(self, module: str, target: str, wrapper: Callable[..., Any]) -> None:
        """For what the framework tells no listener. The wrapper is bypassed while we are detached."""
        *path, name = target.split(".")
        try:
            owner: Any = functools.reduce(getattr, path, sys.modules[module])
            original = vars(owner)[name]
        except (AttributeError, KeyError):
            self._missing.append(f"{module}.{target}")
            faults.notice(f"{module}.{target} was not found, so {self._distribution} is recorded in part")
            return
        setattr(owner, name, wrapt.FunctionWrapper(original, wrapper, lambda: self.is_attached))

    def diagnose(self) -> Diagnosis:
        if (name := installed_as(self._distribution)) is None:
            return [(self._distribution, "not installed")]
        self._attach()
        try:
            for module in self._joins:
                importlib.import_module(module)
        except ImportError as error:
            return [(name, f"cannot be imported: {error}")]
        missing = ", ".join(self._missing)
        return [(name, f"recorded in part: {missing} not found" if missing else "patched when imported")]

    def _attach(self) -> None:
        if not self._is_hooked:
            self._is_hooked = True
            for module, join in self._joins.items():
                wrapt.register_post_import_hook(functools.partial(self._on_import, join), module)

    def _detach(self) -> None:
        """Runs in flight hold our listeners, so these stay in place and do nothing."""

    def _on_import(self, join: str, _: ModuleType) -> None:
        with faults.contained(f"joining {self._distribution}"):
            pkgutil.resolve_name(f"{__package__}.{join}")(self)
