"""Records the tools that smolagents runs, and the exceptions that it turns into text for the model."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["SmolagentsInstrumentor"]


class SmolagentsInstrumentor(Instrumentor):
    """Records smolagents' tools. Its model calls need their client's instrumentor too."""

    _name = "agentlog_smolagents"
