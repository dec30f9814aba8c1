"""The process that speaks gRPC for a program. It runs as a script, and imports nothing of agentlog.

Each argument is a socket. The program sends a configuration and then requests, as `marshal` data, and each
gets a line of JSON back. It ends when the program has closed them all.
"""

from __future__ import annotations

import json
import marshal
import os
import select
import socket
import sys
import threading
from typing import Any

METHODS = {
    "TRACES": "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    "METRICS": "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
}
RETRYABLE = ("CANCELLED", "DEADLINE_EXCEEDED", "ABORTED", "OUT_OF_RANGE", "UNAVAILABLE", "DATA_LOSS")
"""By the OTLP specification. RESOURCE_EXHAUSTED is too, if the backend says when."""
# By default gRPC waits up to two minutes before it looks for a backend that was down.
CHANNEL_OPTIONS = (("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 500))

_configuring = threading.Lock()


def main() -> None:
    if os.fork():
        os._exit(0)
    hangups, sockets = select.poll(), {int(word) for word in sys.argv[1:]}
    for descriptor in sockets:
        threading.Thread(target=_serve, args=[os.dup(descriptor)], daemon=True).start()
        hangups.register(descriptor, select.POLLHUP)
    while sockets:
        for descriptor, _ in hangups.poll():
            hangups.unregister(descriptor)
            sockets.remove(descriptor)
    os._exit(0)


def _serve(descriptor: int) -> None:
    with socket.socket(fileno=descriptor) as program, program.makefile("rb") as incoming:
        program.setblocking(True)
        configuration = marshal.load(incoming)
        answer: dict[str, Any] = {}
        try:
            with _configuring:
                exporter = _exporter(**configuration)
        except Exception as error:
            exporter, answer = None, {"problem": f"the exporter did not start: {error}"}
        while True:
            program.sendall(json.dumps(answer).encode() + b"\n")
            request = marshal.load(incoming)
            try:
                answer = exporter.send(request) if exporter else answer
            except Exception as error:
                answer = {"problem": f"{type(error).__name__}: {error}"}


def _exporter(signal: str, path: list[str], variables: dict[str, str], timeout: float) -> Any:
    """OpenTelemetry's, which sets the channel up. It makes one attempt, and the program decides on more."""
    sys.path += [each for each in path if each not in sys.path]
    for name, value in variables.items():
        os.environ.pop(name, None)
        os.environ.update({name: value} if value else {})

    import grpc  # type: ignore[import-untyped, unused-ignore]
    from opentelemetry.exporter.otlp.proto.grpc.exporter import OTLPExporterMixin
    from opentelemetry.sdk.trace.export import SpanExportResult

    answer: dict[str, Any] = {}

    class Stub:
        def __init__(self, channel: Any) -> None:
            self._call = channel.unary_unary(METHODS[signal])

        def Export(self, request: bytes, **options: Any) -> None:
            answer.clear()
            try:
                answer["response"] = (self._call(request, **options) or b"").hex()
            except grpc.RpcError as error:
                answer.update(_refusal(error))

    class Exporter(OTLPExporterMixin[Any, Any, Any, Any]):
        _exporting = signal.lower()

        def _translate_data(self, data: bytes) -> bytes:
            return data

        def _count_data(self, data: bytes) -> int:
            return 1

        def send(self, request: bytes) -> dict[str, Any]:
            self._export(request)
            return answer

    options: Any = CHANNEL_OPTIONS
    return Exporter(Stub, SpanExportResult, timeout=timeout, channel_options=options)


def _refusal(error: Any) -> dict[str, Any]:
    code, said, delay = (
        error.code().name,
        error.details() or "",
        _delay(dict(error.trailing_metadata() or ())),
    )
    is_exhausted = code == "RESOURCE_EXHAUSTED"
    return {
        "problem": ": ".join(filter(None, (code, said))),
        "may_retry": code in RETRYABLE or (is_exhausted and delay is not None),
        "delay": delay,
        "is_too_large": is_exhausted and "larger than max" in said,
    }


def _delay(trailers: dict[str, bytes]) -> float | None:
    """RetryInfo belongs among the status's details, and some servers give it a trailer of its own."""
    from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped, unused-ignore]

    details = status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b"")).details
    given = (each.value for each in details if each.Is(error_details_pb2.RetryInfo.DESCRIPTOR))
    if (found := next(given, trailers.get("google.rpc.retryinfo-bin"))) is None:
        return None
    return float(error_details_pb2.RetryInfo.FromString(found).retry_delay.ToTimedelta().total_seconds())


if __name__ == "__main__":
    main()
