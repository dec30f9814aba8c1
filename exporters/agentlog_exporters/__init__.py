"""Span exporters for agentlog."""

from agentlog_exporters.context import ContextSpanExporter

__all__ = ["ContextSpanExporter"]
