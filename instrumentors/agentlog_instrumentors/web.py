"""Gives each request of a web app its own session, and records the failures that its framework catches."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["WebInstrumentor"]


class WebInstrumentor(Instrumentor):
    """Gives each request to a supported web framework its own session, and records its failure."""

    _name = "agentlog_web"
