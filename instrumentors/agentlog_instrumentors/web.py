"""Gives each request of a web app its own session, and records the failures that its framework catches."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["WebInstrumentor"]


class WebInstrumentor(Instrumentor):
    """Covers FastAPI and Starlette, Flask, and Django."""

    _name = "agentlog_web"
