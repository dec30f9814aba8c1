"""OTLP over HTTP, by OpenTelemetry's exporter.

That exporter drops a batch after some seconds of retries, and ignores a partial success. So it is given a
session that notes the backend's answer and reports success, and our sender decides what follows.
"""

from __future__ import annotations

import contextlib
from typing import Any

import requests
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from agentlog.capture.export import otlp_settings
from agentlog.capture.export.destinations import Attempt, Destination, Plugin, accepted
from agentlog.capture.export.otlp_settings import Signal
from agentlog.originals import os

_RETRYABLE = (429, 502, 503, 504)
_TOO_LARGE = 413


class _OneAttempt(requests.Session):
    attempt = Attempt()

    def request(self, *args: Any, **kwargs: Any) -> requests.Response:
        try:
            self.attempt = _read(super().request(*args, **kwargs))
        except requests.RequestException as error:
            may_retry = isinstance(error, requests.ConnectionError | requests.Timeout)
            self.attempt = Attempt(_first_cause(error), may_retry)
        success = requests.Response()
        success.status_code = 200
        return success


class _Http(Plugin):
    def __init__(self, exporter: Any, session: _OneAttempt) -> None:
        super().__init__(exporter)
        self._session = session

    def send(self, batch: Any) -> Attempt:
        before_sending = super().send(batch)
        return before_sending if before_sending.problem else self._session.attempt


def destination(signal: Signal) -> Destination:
    make: Any = OTLPSpanExporter
    if signal == "METRICS":
        from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter as make
    timeout = otlp_settings.timeout(os.environ, signal)
    if any(
        os.environ.get(f"OTEL_PYTHON_EXPORTER_OTLP_HTTP_{each}CREDENTIAL_PROVIDER")
        for each in ("", f"{signal}_")
    ):
        return Plugin(make(timeout=timeout))  # The provider brings the session.
    session = _OneAttempt()
    return _Http(make(timeout=timeout, session=session), session)


def _read(response: requests.Response) -> Attempt:
    status = response.status_code
    if response.ok:
        return accepted(response.content if "protobuf" in response.headers.get("content-type", "") else b"")
    delay = None
    with contextlib.suppress(KeyError, InvalidHeader):
        delay = Retry().parse_retry_after(response.headers["retry-after"])
    return Attempt(
        f"HTTP {status} {response.reason}".strip(), status in _RETRYABLE, delay, status == _TOO_LARGE
    )


def _first_cause(error: BaseException) -> str:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return str(error) or type(error).__name__
