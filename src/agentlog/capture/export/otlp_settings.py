"""The OTEL_EXPORTER_OTLP_* variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from agentlog import otel_variables

Signal = Literal["TRACES", "METRICS"]

GRPC_PORT = ":4317"
TIMEOUT_SECONDS = 10.0


def setting(environ: Mapping[str, str], signal: Signal, name: str) -> str:
    """The signal's own, or else the general one. One that cannot be used counts as unset."""
    variables = (f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}")
    given = (environ.get(each, "").strip() for each in variables if otel_variables.is_usable(each, environ))
    return next(filter(None, given), "")


def timeout(environ: Mapping[str, str], signal: Signal) -> float:
    return float(setting(environ, signal, "TIMEOUT") or TIMEOUT_SECONDS)


def protocol(environ: Mapping[str, str], signal: Signal) -> str:
    address = setting(environ, signal, "ENDPOINT")
    is_grpc = not address or urlsplit("//" + address.rpartition("//")[2]).netloc.endswith(GRPC_PORT)
    return setting(environ, signal, "PROTOCOL").lower() or ("grpc" if is_grpc else "http/protobuf")
