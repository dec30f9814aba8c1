"""OTLP over gRPC, by OpenTelemetry's exporter in a helper process.

In the program, grpcio's threads could hang or abort a forked child, and its calls would block gevent's loop.
"""

from __future__ import annotations

import functools
import json
import marshal
import socket
import sys
from typing import Any, get_args

from opentelemetry.exporter.otlp.proto.common.metrics_encoder import encode_metrics
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

from agentlog.capture.export import otlp_settings
from agentlog.capture.export.destinations import Attempt, Destination, accepted
from agentlog.capture.export.otlp_settings import Signal
from agentlog.originals import os, private_copy

HELPER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "grpc_helper.py")
_SETTINGS = (
    "ENDPOINT",
    "INSECURE",
    "HEADERS",
    "COMPRESSION",
    "CERTIFICATE",
    "CLIENT_KEY",
    "CLIENT_CERTIFICATE",
)


class _Socket(socket.socket):
    def __del__(self) -> None:
        self.close()  # With no warning: a forked child has its parent's, and no occasion to close them.


class _Grpc(Destination):
    def __init__(self, signal: Signal) -> None:
        self._signal = signal
        self._encode: Any = encode_spans if signal == "TRACES" else encode_metrics
        self._socket, self.is_starting = _helper(os.getpid())[signal], True

    def send(self, batch: Any) -> Attempt:
        request = self._encode(batch).SerializePartialToString()
        try:
            if self.is_starting:
                self._ask(_configuration(self._signal))
                self.is_starting = False
            answer = self._ask(request)
        except (OSError, EOFError):
            if self.is_starting:
                self.is_starting = False
                return Attempt(f"{_python()} could not run the gRPC helper; export by HTTP")
            if _helper(os.getpid())[self._signal] is self._socket:
                _helper.cache_clear()
            self._socket, self.is_starting = _helper(os.getpid())[self._signal], True
            return Attempt("the gRPC helper process has ended", may_retry=True)
        return accepted(bytes.fromhex(answer["response"])) if "response" in answer else Attempt(**answer)

    def _ask(self, message: bytes | dict[str, Any]) -> Any:
        self._socket.sendall(marshal.dumps(message), getattr(socket, "MSG_NOSIGNAL", 0))
        line = b""
        while not line.endswith(b"\n"):
            if not (more := self._socket.recv(65536)):
                raise EOFError
            line += more
        return json.loads(line)


def destination(signal: Signal) -> Destination:
    return _Grpc(signal)


@functools.cache
def _helper(pid: int) -> dict[Signal, socket.socket]:
    """Starts this process's helper. Each signal has a socket, so that neither waits for the other."""
    subprocess = private_copy("subprocess")
    pairs = {signal: socket.socketpair() for signal in get_args(Signal)}
    theirs = [pair[1].detach() for pair in pairs.values()]
    ours = {signal: _Socket(fileno=pair[0].detach()) for signal, pair in pairs.items()}
    try:
        # Without `site`, so that it is not traced. It forks at once, and so is no child of the program's.
        subprocess.run(
            [_python(), "-S", "-P", HELPER, *map(str, theirs)],
            env={**os.environ, "PYTHONPATH": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=theirs,
            start_new_session=True,
        )
    finally:
        for descriptor in theirs:
            os.close(descriptor)
    for each in ours.values():
        each.settimeout(None)  # The program may have set a default.
    return dict(ours)


def _python() -> str:
    """Under uWSGI or in a frozen program, `sys.executable` is the program itself."""
    is_python = os.path.basename(sys.executable or "").lower().startswith(("python", "pypy"))
    beside = os.path.join(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info))
    return sys.executable if is_python and not getattr(sys, "frozen", False) else beside


def _configuration(signal: Signal) -> dict[str, Any]:
    variables = {
        f"OTEL_EXPORTER_OTLP_{name}": otlp_settings.setting(os.environ, signal, name) for name in _SETTINGS
    }
    if variables["OTEL_EXPORTER_OTLP_COMPRESSION"].lower() != "gzip":
        variables["OTEL_EXPORTER_OTLP_COMPRESSION"] = ""
    if provider := os.environ.get(f"OTEL_PYTHON_EXPORTER_OTLP_GRPC_{signal}_CREDENTIAL_PROVIDER"):
        variables["OTEL_PYTHON_EXPORTER_OTLP_GRPC_CREDENTIAL_PROVIDER"] = provider
    path = [each for each in sys.path if type(each) is str]
    timeout = otlp_settings.timeout(os.environ, signal)
    return {"signal": signal, "path": path, "variables": variables, "timeout": timeout}
