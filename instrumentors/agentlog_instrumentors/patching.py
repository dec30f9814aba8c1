"""An instrumentor that is a table of patches."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from agentlog_instrumentors.base import Instrumentor
from agentlog_instrumentors.patches import Patches


class PatchingInstrumentor(Instrumentor):
    _home: ClassVar[str]
    """The package that holds the wrappers."""
    _targets: ClassVar[Mapping[str, Mapping[str, str]]]
    """By module, from "Class.method" to "submodule:wrapper"."""

    @cached_property
    def _patches(self) -> list[Patches]:
        return [
            Patches(module, {target: f"{self._home}.{wrapper}" for target, wrapper in wrappers.items()})
            for module, wrappers in self._targets.items()
        ]

    def _attach(self) -> None:
        for patches in self._patches:
            patches.attach()

    def _detach(self) -> None:
        for patches in self._patches:
            patches.detach()

    def _diagnose(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(filter(None, (patches.diagnose() for patches in self._patches))))
