"""OTLP over gRPC, as plain HTTP/2 requests.

The SDK's exporter brings grpcio's C core into the program. Its threads can hang or abort a process that
forks, and its calls block gevent's loop. A unary call needs none of it.
"""

from __future__ import annotations

import gzip
import logging
import ssl
import struct
import threading
from collections.abc import Sequence
from urllib.parse import unquote

import httpx2
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.util.re import parse_env_headers

from agentlog.capture.export.otlp_settings import GRPC_PORT, for_traces
from agentlog.originals import os, time

METHOD = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
TIMEOUT_SECONDS = 10.0
PAUSES = (0, 1, 2, 4, 8, 16)
"""Seconds before each retry. The first is at once, as a server may have closed an idle connection."""

# The statuses that the OTLP specification says to retry.
_PASSING_GRPC = ("1", "4", "8", "10", "11", "14", "15")
_PASSING_HTTP = (429, 502, 503, 504)
_log = logging.getLogger(__name__)


class GrpcExporter(SpanExporter):
    def __init__(self) -> None:
        self._timeout = float(_setting("TIMEOUT") or TIMEOUT_SECONDS)
        self._is_zipped = _setting("COMPRESSION").lower() == "gzip"
        headers = {
            **parse_env_headers(_setting("HEADERS"), liberal=True),
            "content-type": "application/grpc",
            "te": "trailers",
            "grpc-encoding": "gzip" if self._is_zipped else "identity",
        }
        scheme, _, address = (_setting("ENDPOINT") or f"http://localhost{GRPC_PORT}").rpartition("://")
        is_insecure = _setting("INSECURE").lower() == "true" if _setting("INSECURE") else scheme == "http"
        is_tls = scheme == "https" or not is_insecure
        self._client = httpx2.Client(
            base_url=f"{'https' if is_tls else 'http'}://{address.partition('/')[0]}",
            headers=headers,
            timeout=self._timeout,
            verify=is_tls and _tls(),
            trust_env=is_tls,  # A proxy tunnels TLS, but does not pass on plain HTTP/2.
            http1=False,
            http2=True,
        )

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        message = encode_spans(spans).SerializePartialToString()
        message = gzip.compress(message) if self._is_zipped else message
        framed = struct.pack(">?I", self._is_zipped, len(message)) + message
        deadline = time.monotonic() + self._timeout
        for pause in PAUSES:
            trouble, may_pass = self._call(framed)
            if trouble is None:
                return SpanExportResult.SUCCESS
            is_last = not may_pass or time.monotonic() + pause > deadline
            if pause or is_last:
                _log.warning("%s", trouble)
            if is_last:
                break
            threading.Event().wait(pause)  # Under gevent, this lets other greenlets run.
        return SpanExportResult.FAILURE

    def shutdown(self) -> None:
        self._client.close()

    def _call(self, framed: bytes) -> tuple[str | None, bool]:
        """What went wrong, and whether it is worth trying again."""
        try:
            answer = self._client.post(METHOD, content=framed)
        except httpx2.TransportError as error:
            return f"{type(error).__name__}: {error}", True
        # httpx2 does not hand over trailers. A refusal has its status in the headers, and no message.
        if (status := answer.headers.get("grpc-status", "0")) != "0":
            said = unquote(answer.headers.get("grpc-message", ""))
            return f"gRPC status {status}: {said}", status in _PASSING_GRPC
        if not answer.headers.get("content-type", "").startswith("application/grpc"):
            return (
                f"HTTP {answer.status_code}, which is not a gRPC response",
                answer.status_code in _PASSING_HTTP,
            )
        return (None, False) if answer.content else ("the call ended with no answer", True)


def _setting(name: str) -> str:
    return for_traces(os.environ, name)


def _tls() -> ssl.SSLContext:
    authority = _setting("CERTIFICATE") or os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH")
    context = ssl.create_default_context(cafile=authority) if authority else httpx2.create_ssl_context()
    if certificate := _setting("CLIENT_CERTIFICATE"):
        context.load_cert_chain(certificate, _setting("CLIENT_KEY") or None)
    return context
