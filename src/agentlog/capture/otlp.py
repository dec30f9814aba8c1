"""The exporters that the OTEL_* variables name, for the private provider."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib.metadata import entry_points
from urllib.parse import urlsplit

from opentelemetry.sdk.trace import SpanProcessor

from agentlog import faults

OTLP_BY_PROTOCOL = {"grpc": "otlp_proto_grpc", "http/protobuf": "otlp_proto_http"}
GRPC_PORT = ":4317"


def endpoint(environ: Mapping[str, str]) -> str:
    return _for_traces(environ, "ENDPOINT")


def exporter_names(environ: Mapping[str, str]) -> list[str]:
    """Entry point names. An endpoint alone is enough, and the context exporter is always there."""
    named = [name.strip().lower() for name in environ.get("OTEL_TRACES_EXPORTER", "").split(",")]
    named = list(filter(None, named)) or (["otlp"] if endpoint(environ) else [])
    return [_otlp(environ) if name == "otlp" else name for name in named if name not in ("none", "agentlog")]


def processors() -> list[SpanProcessor]:
    return [processor for name in exporter_names(os.environ) if (processor := _processor(name))]


def _processor(name: str) -> SpanProcessor | None:
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    found = next(iter(entry_points(group="opentelemetry_traces_exporter", name=name)), None)
    if found is None:
        faults.notice(f"no trace exporter named {name!r} is installed; check the OTEL_* variables")
        return None
    try:
        return BatchSpanProcessor(found.load()())
    except Exception as error:
        faults.notice(f"the {name} exporter did not start: {error}")
        return None


def _otlp(environ: Mapping[str, str]) -> str:
    address = endpoint(environ)
    is_grpc = not address or urlsplit("//" + address.rpartition("//")[2]).netloc.endswith(GRPC_PORT)
    protocol = _for_traces(environ, "PROTOCOL").lower() or ("grpc" if is_grpc else "http/protobuf")
    return OTLP_BY_PROTOCOL.get(protocol, f"otlp over {protocol}")


def _for_traces(environ: Mapping[str, str], setting: str) -> str:
    specific = environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{setting}", "").strip()
    return specific or environ.get(f"OTEL_EXPORTER_OTLP_{setting}", "").strip()
