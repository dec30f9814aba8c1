"""The base class of our instrumentors."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, ClassVar

from opentelemetry.instrumentation.instrumentor import BaseInstrumentor

from agentlog.capture.startup import installation
from agentlog_instrumentors.catalog import INTEGRATIONS


class Instrumentor(BaseInstrumentor):  # type: ignore[misc, unused-ignore]
    """Turns an integration on or off. Start-up skips this class, since its base is slow to import."""

    _name: ClassVar[str]

    @property
    def _is_instrumented_by_opentelemetry(self) -> bool:
        return INTEGRATIONS[self._name].is_attached

    @_is_instrumented_by_opentelemetry.setter
    def _is_instrumented_by_opentelemetry(self, _: bool) -> None:
        pass

    def instrumentation_dependencies(self) -> Collection[str]:
        return ()

    def _instrument(self, **kwargs: Any) -> None:
        if installation.activate(kwargs.get("tracer_provider")):
            INTEGRATIONS[self._name].attach()

    def _uninstrument(self, **kwargs: Any) -> None:
        INTEGRATIONS[self._name].detach()
