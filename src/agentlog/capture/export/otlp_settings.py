"""The OTEL_EXPORTER_OTLP_* variables."""

from __future__ import annotations

from collections.abc import Mapping

GRPC_PORT = ":4317"


def for_traces(environ: Mapping[str, str], setting: str) -> str:
    specific = environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{setting}", "").strip()
    return specific or environ.get(f"OTEL_EXPORTER_OTLP_{setting}", "").strip()
