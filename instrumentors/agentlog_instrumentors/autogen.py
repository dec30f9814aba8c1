"""Records the tools that AutoGen runs with their results, so that a replay can answer them."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["AutoGenInstrumentor"]


class AutoGenInstrumentor(Instrumentor):
    """Its agents make their own spans, and its model calls are recorded by their client's instrumentor."""

    _name = "agentlog_autogen"
