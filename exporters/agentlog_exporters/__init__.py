"""Span exporters for agentlog.

PYTEST_DONT_REWRITE, or pytest warns when a package with a plugin was imported before it.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentlog_exporters.span_exporter import ContextSpanExporter

__all__ = ["ContextSpanExporter"]


def __getattr__(name: str) -> object:
    # On first use, since it loads the SDK, which transcripts do without.
    if name not in __all__:
        raise AttributeError(f"module 'agentlog_exporters' has no attribute {name!r}")
    from agentlog_exporters import span_exporter

    return getattr(span_exporter, name)
