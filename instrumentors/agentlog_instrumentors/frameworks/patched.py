"""For a framework with no listeners to join, whose methods are wrapped instead."""

from __future__ import annotations

from importlib import metadata
from typing import ClassVar

from agentlog_instrumentors.patching import PatchingInstrumentor


class PatchedFrameworkInstrumentor(PatchingInstrumentor):
    _home = __package__
    _distribution: ClassVar[str]

    def _diagnose(self) -> list[tuple[str, str]]:
        # Without importing it, which takes seconds and makes LiteLLM fetch its prices.
        try:
            return [(f"{self._distribution} {metadata.version(self._distribution)}", "patched when imported")]
        except metadata.PackageNotFoundError:
            return [(self._distribution, "not installed")]
