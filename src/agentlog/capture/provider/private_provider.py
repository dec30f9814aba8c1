"""The tracer provider that serves until the program sets one.

The SDK finds its resource in a thread pool, at the start and in each forked child. Under gevent that runs
the parent's greenlets in the child, even before an `exec`. It also calls `uuid4`, which a test may mock.
"""

from __future__ import annotations

import sys
import threading
import uuid
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk import resources
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import Span, SpanKind, Tracer

from agentlog import attributes
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os


class PrivateProvider(TracerProvider):
    def get_tracer(self, instrumenting_module_name: str, *args: Any, **kwargs: Any) -> Tracer:
        tracer = super().get_tracer(instrumenting_module_name, *args, **kwargs)
        if instrumenting_module_name != attributes.SCOPE and "start_span" not in vars(tracer):
            _keep_in_the_runs_trace(tracer)
        return tracer

    @atomic
    def _handle_fork(self) -> None:
        self._tracers_lock = threading.Lock()
        self._update_resource(_new_instance())


def _keep_in_the_runs_trace(tracer: Tracer) -> None:
    start = tracer.start_span

    def start_span(
        name: str,
        context: Context | None = None,
        kind: SpanKind = SpanKind.INTERNAL,
        *args: Any,
        **kwargs: Any,
    ) -> Span:
        with contained("finding a span's parent"):
            context = recorder.state.providers.place_foreign_span(context, kind)
        return start(name, context, kind, *args, **kwargs)

    vars(tracer)["start_span"] = start_span


def default_resource() -> Resource:
    """What `Resource.create` gives."""
    of_sdk: Resource | None = getattr(resources, "_DEFAULT_RESOURCE", None)
    if of_sdk is None or os.environ.get("OTEL_EXPERIMENTAL_RESOURCE_DETECTORS", "").strip():
        return Resource.create()
    unnamed = Resource({resources.SERVICE_NAME: f"unknown_service:{os.path.basename(sys.executable)}"})
    return of_sdk.merge(unnamed).merge(_new_instance()).merge(resources.OTELResourceDetector().detect())


def _new_instance() -> Resource:
    return Resource({resources.SERVICE_INSTANCE_ID: str(uuid.UUID(bytes=os.urandom(16), version=4))})
