"""Records the tools that smolagents runs, and the exceptions that it turns into text for the model."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["SmolagentsInstrumentor"]


class SmolagentsInstrumentor(Instrumentor):
    """Its model calls are recorded by the instrumentor of the client that makes them."""

    _name = "agentlog_smolagents"
