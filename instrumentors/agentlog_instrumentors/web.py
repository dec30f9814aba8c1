"""Gives each request of a web app its own session, and records the failures that its framework catches."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["WebInstrumentor"]


class WebInstrumentor(Instrumentor):
    """Makes each request to FastAPI, Starlette, Flask or Django a session."""

    _name = "agentlog_web"
