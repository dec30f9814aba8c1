"""Records the tools that AutoGen runs with their results, so that a replay can answer them."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["AutoGenInstrumentor"]


class AutoGenInstrumentor(Instrumentor):
    """Records AutoGen's tools. Its model calls need their client's instrumentor too."""

    _name = "agentlog_autogen"
