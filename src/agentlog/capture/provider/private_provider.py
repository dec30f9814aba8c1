"""The tracer provider that serves until the program sets one.

The SDK finds its resource in a thread pool, at the start and in each forked child. Under gevent that runs
the parent's greenlets in the child, even before an `exec`. It also calls `uuid4`, which a test may mock.
"""

from __future__ import annotations

import sys
import threading
import uuid

from opentelemetry.sdk import resources
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider

from agentlog.interrupts import atomic
from agentlog.originals import os


class PrivateProvider(TracerProvider):
    @atomic
    def _handle_fork(self) -> None:
        self._tracers_lock = threading.Lock()
        self._update_resource(_new_instance())


def default_resource() -> Resource:
    """What `Resource.create` gives."""
    of_sdk: Resource | None = getattr(resources, "_DEFAULT_RESOURCE", None)
    if of_sdk is None or os.environ.get("OTEL_EXPERIMENTAL_RESOURCE_DETECTORS", "").strip():
        return Resource.create()
    unnamed = Resource({resources.SERVICE_NAME: f"unknown_service:{os.path.basename(sys.executable)}"})
    return of_sdk.merge(unnamed).merge(_new_instance()).merge(resources.OTELResourceDetector().detect())


def _new_instance() -> Resource:
    return Resource({resources.SERVICE_INSTANCE_ID: str(uuid.UUID(bytes=os.urandom(16), version=4))})
