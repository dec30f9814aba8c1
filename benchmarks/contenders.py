"""Sets up agentlog or one of its peers in this process. All record content, and none sends anything."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult

UNTRACED, OURS, OURS_ON_SPANS, SENTRY = "untraced", "agentlog", "agentlog, content on spans", "Sentry"
INSTRUMENTORS = {
    "OpenTelemetry": "opentelemetry.instrumentation.genai",
    "OpenInference": "openinference.instrumentation",
    "OpenLLMetry": "opentelemetry.instrumentation",
}
PEERS = (*INSTRUMENTORS, "Logfire")

_CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_FOR_ALL = {
    "ANTHROPIC_OPEN_TELEMETRY": "false",  # That SDK's own spans would be counted for whoever has a provider.
    "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "10000",  # OpenInference takes two for each message.
}


class Outbox(SpanExporter):
    """Encodes what would be sent, and keeps the last of it."""

    def __init__(self) -> None:
        self.last = b""
        self.size = 0
        self.flush: Callable[[], object] = lambda: None

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        self.put(encode_spans(spans).SerializeToString())
        return SpanExportResult.SUCCESS

    def put(self, encoded: bytes) -> None:
        self.last = encoded
        self.size += len(encoded)


def set_up(contender: str) -> Outbox:
    outbox = Outbox()
    if contender == SENTRY:
        _set_up_sentry(outbox)
        return outbox
    # Every round ends in a flush, so the timer must not export outside of one.
    batches = BatchSpanProcessor(outbox, schedule_delay_millis=3_600_000)
    outbox.flush = batches.force_flush
    os.environ.update(_FOR_ALL)
    if contender != OURS:
        os.environ[_CAPTURE_CONTENT] = "SPAN_ONLY"
    if contender == "Logfire":
        _set_up_logfire(batches, outbox)
        return outbox
    provider = TracerProvider()
    provider.add_span_processor(batches)
    trace.set_tracer_provider(provider)
    if package := INSTRUMENTORS.get(contender):
        for name in ("OpenAI", "Anthropic"):
            pkgutil.resolve_name(f"{package}.{name.lower()}:{name}Instrumentor")().instrument()
    elif contender != UNTRACED:
        import agentlog

        agentlog.enable()
    return outbox


def _set_up_logfire(batches: SpanProcessor, outbox: Outbox) -> None:
    import logfire

    logfire.configure(
        send_to_logfire=False, console=False, metrics=False, additional_span_processors=[batches]
    )
    logfire.instrument_openai()
    logfire.instrument_anthropic()
    outbox.flush = logfire.force_flush  # It ends spans in a thread of its own.


def _set_up_sentry(outbox: Outbox) -> None:
    import sentry_sdk
    from sentry_sdk.transport import Transport

    class InProcess(Transport):
        def capture_envelope(self, envelope: Any) -> None:
            outbox.put(envelope.serialize())

    sentry_sdk.init(dsn="http://unused@127.0.0.1:9/1", transport=InProcess, auto_enabling_integrations=False)
