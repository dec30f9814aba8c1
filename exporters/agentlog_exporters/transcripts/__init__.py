"""Prompts, responses and tool calls as plain text. Nothing here loads the SDK."""

from agentlog_exporters.transcripts.feed import add_tracer
from agentlog_exporters.transcripts.file_tracer import FileTracer
from agentlog_exporters.transcripts.protocol import Tracer

__all__ = ["FileTracer", "Tracer", "add_tracer"]
