"""The private provider's processor for one exporter."""

from __future__ import annotations

from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor

from agentlog.capture.export.redacted_copy import safe_to_send
from agentlog.capture.export.sender import Sender
from agentlog.capture.span_limits import size_of
from agentlog.faults import contained

_BYTES_BESIDE_ATTRIBUTES = 200


class SendingProcessor(SpanProcessor):
    def __init__(self, sender: Sender) -> None:
        self.sender = sender

    def on_end(self, span: ReadableSpan) -> None:
        if not self.sender.is_shut and span.context and span.context.trace_flags.sampled:
            with contained("queueing a span"):
                safe = safe_to_send(span)
                size = size_of(safe.attributes) + sum(size_of(event.attributes) for event in safe.events)
                self.sender.add(safe, size + len(safe.status.description or "") + _BYTES_BESIDE_ATTRIBUTES)

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        return self.sender.flush()

    def shutdown(self) -> None:
        self.sender.shutdown()
