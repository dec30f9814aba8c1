"""What every instrumentor shares."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from typing import Any

from opentelemetry.instrumentation.instrumentor import BaseInstrumentor

from agentlog.capture import startup


class Instrumentor(BaseInstrumentor):  # type: ignore[misc, unused-ignore]
    """Attaches when the program imports the library, so it requires none and never imports one."""

    def instrumentation_dependencies(self) -> Collection[str]:
        return ()

    def _instrument(self, **kwargs: Any) -> None:
        if startup.activate(kwargs.get("tracer_provider")):
            self._attach()

    def _uninstrument(self, **kwargs: Any) -> None:
        self._detach()

    @abstractmethod
    def _attach(self) -> None: ...

    @abstractmethod
    def _detach(self) -> None: ...

    @abstractmethod
    def _diagnose(self) -> list[tuple[str, str]]:
        """For `agentlog doctor`, which may import the library: each thing patched or not, and its state."""
