"""The exporters that the OTEL_* variables name, for the private provider."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from opentelemetry.sdk.trace import SpanProcessor
from opentelemetry.sdk.trace.export import SpanExporter

from agentlog import faults
from agentlog.capture.export.otlp_settings import GRPC_PORT, for_traces
from agentlog.capture.state import recorder
from agentlog.journal import store
from agentlog.originals import os

OTLP_BY_PROTOCOL = {"grpc": "otlp_proto_grpc", "http/protobuf": "otlp_proto_http"}

_GRPCIO_TARGETS = ("unix:", "unix-abstract:", "dns:", "ipv4:", "ipv6:", "xds:")
_GRPCIO_CREDENTIALS = re.compile("OTEL_PYTHON_EXPORTER_OTLP_GRPC_(TRACES_)?CREDENTIAL_PROVIDER")
_RETRYING = re.compile(r" encountered while exporting .*?, retrying in [\d.]+s")


def endpoint(environ: Mapping[str, str]) -> str:
    return for_traces(environ, "ENDPOINT")


def exporter_names(environ: Mapping[str, str]) -> list[str]:
    """Entry point names. An endpoint alone is enough, and the context exporter is always there."""
    named = [name.strip().lower() for name in environ.get("OTEL_TRACES_EXPORTER", "").split(",")]
    named = list(filter(None, named)) or (["otlp"] if endpoint(environ) else [])
    return [_otlp(environ) if name == "otlp" else name for name in named if name not in ("none", "agentlog")]


def processors() -> list[SpanProcessor]:
    return [processor for name in exporter_names(os.environ) if (processor := _processor(name))]


def _processor(name: str) -> SpanProcessor | None:
    from importlib.metadata import entry_points

    from agentlog.capture.export.sender import Sender

    found = next(iter(entry_points(group="opentelemetry_traces_exporter", name=name)), None)
    if found is None:
        faults.notice(f"no trace exporter named {name!r} is installed; check the OTEL_* variables")
        return None
    address = endpoint(os.environ) if name.startswith("otlp") else ""
    is_plain_grpc = name == OTLP_BY_PROTOCOL["grpc"] and not _needs_grpcio(address)
    load = _load_grpc if is_plain_grpc else found.load
    return Sender(load, functools.partial(_report, address or f"the {name} exporter"))


def _needs_grpcio(address: str) -> bool:
    """For its own kinds of target and of credentials."""
    return address.startswith(_GRPCIO_TARGETS) or any(map(_GRPCIO_CREDENTIALS.fullmatch, os.environ))


def _load_grpc() -> Callable[[], SpanExporter]:
    from agentlog.capture.export.grpc_exporter import GrpcExporter

    return GrpcExporter


def _report(destination: str, cause: str) -> None:
    if _reports_for_run(os.getpid()):
        cause = _RETRYING.sub("", cause).removeprefix("Transient error ")
        faults.notice(f"spans are not reaching {destination}: {cause}", about="exporting spans")


@functools.cache
def _reports_for_run(pid: int) -> bool:
    return recorder.state.journal is None or store.is_first_to_tell(recorder.state.journal.launch, "export")


def _otlp(environ: Mapping[str, str]) -> str:
    address = endpoint(environ)
    is_grpc = not address or urlsplit("//" + address.rpartition("//")[2]).netloc.endswith(GRPC_PORT)
    protocol = for_traces(environ, "PROTOCOL").lower() or ("grpc" if is_grpc else "http/protobuf")
    return OTLP_BY_PROTOCOL.get(protocol, f"otlp over {protocol}")
