"""The meter provider that serves while the program has set none."""

from __future__ import annotations

from collections.abc import Callable

from opentelemetry.sdk.metrics import Histogram, MeterProvider
from opentelemetry.sdk.metrics.export import AggregationTemporality, InMemoryMetricReader
from opentelemetry.sdk.resources import Resource

from agentlog.capture.export import model_metrics
from agentlog.capture.export.destinations import Attempt, Destination
from agentlog.capture.provider.private_provider import default_resource
from agentlog.capture.state import recorder
from agentlog.originals import os


class _Provider(MeterProvider):
    def _handle_fork(self) -> None:
        """A forked child makes its own."""


class Aggregating(Destination):
    """Takes measured calls, and sends their histograms."""

    def __init__(self, backend: Destination, on_refusal: Callable[[], None]) -> None:
        self._backend, self._on_refusal = backend, on_refusal
        wanted = os.environ.get("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", "").strip().lower()
        is_delta = wanted in ("delta", "lowmemory")
        self._reader = InMemoryMetricReader({Histogram: AggregationTemporality.DELTA} if is_delta else None)
        resource = getattr(recorder.state.providers.serving, "resource", None)
        resource = resource if isinstance(resource, Resource) else default_resource()
        self._provider = _Provider([self._reader], resource, shutdown_on_exit=False)

    @property
    def is_starting(self) -> bool:  # type: ignore[override]
        return self._backend.is_starting

    def send(self, batch: list[model_metrics.Measured]) -> Attempt:
        """Never retried, since the next export has the totals."""
        for call in batch:
            model_metrics.record(self._provider, call)
        attempt = self._backend.send(self._reader.get_metrics_data())
        if attempt.problem and not attempt.may_retry:
            self._on_refusal()
        return Attempt(attempt.problem)

    def close(self) -> None:
        self._backend.close()
