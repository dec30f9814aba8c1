"""The exporter that keeps the journal and the context file."""

from __future__ import annotations

from collections.abc import Sequence

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult

from agentlog.capture import switch
from agentlog.capture.spans import foreign
from agentlog.capture.startup import installation
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog_exporters.context_file import open_journal


class ContextSpanExporter(SpanExporter):
    """A span exporter that appends to the journal, and writes `context.md` on a failure and at the end.

    It works behind any processor. Once one exists, agentlog's own steps reach the journal as they happen.

    Example:
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        from agentlog_exporters import ContextSpanExporter

        provider = TracerProvider()
        provider.add_span_processor(BatchSpanProcessor(ContextSpanExporter()))
    """

    def __init__(self) -> None:
        with contained("opening the journal"):
            if installation.activate():
                open_journal()

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        for span in sorted(spans, key=lambda span: span.start_time or 0) if switch.on else ():
            with contained("exporting a span"):
                foreign.journal_finished(span)
        return SpanExportResult.SUCCESS

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        recorder.state.announce("flushed")
        return True

    def shutdown(self) -> None:
        self.force_flush()
