"""Where a batch goes, and what came of one attempt to send it."""

from __future__ import annotations

from typing import Any, NamedTuple

from agentlog.capture.export import exporter_logs


class Attempt(NamedTuple):
    problem: str | None = None
    may_retry: bool = False
    delay: float | None = None
    """The seconds that the backend asked us to wait."""
    is_too_large: bool = False
    warning: str | None = None
    """From a backend that accepted everything."""


class Destination:
    is_starting = False
    """The time until it can send does not count against the wait at exit."""

    def send(self, batch: Any) -> Attempt:
        raise NotImplementedError

    def close(self) -> None:
        pass


class Plugin(Destination):
    """Any exporter. It makes its own retries, and says what went wrong only in its log."""

    def __init__(self, exporter: Any) -> None:
        self._exporter = exporter

    def send(self, batch: Any) -> Attempt:
        with exporter_logs.caught() as logged:
            result = self._exporter.export(batch)
        has_failed = getattr(result, "name", "") == "FAILURE"
        return Attempt(next(iter(logged), "the export failed") if has_failed else None)

    def close(self) -> None:
        self._exporter.shutdown()


def accepted(response: bytes) -> Attempt:
    """A backend may still reject a part, which OTLP says not to send again."""
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

    try:
        # The response for metrics has the same fields.
        partly = ExportTraceServiceResponse.FromString(response).partial_success
    except DecodeError:
        return Attempt()
    if partly.rejected_spans:
        return Attempt(
            ": ".join(filter(None, (f"it rejected {partly.rejected_spans}", partly.error_message)))
        )
    return Attempt(warning=partly.error_message or None)
