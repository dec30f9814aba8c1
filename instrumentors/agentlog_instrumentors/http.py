"""Records model calls at the HTTP client."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["HTTPInstrumentor"]


class HTTPInstrumentor(Instrumentor):
    """Records the model calls that any library sends through httpx, requests, urllib3, aiohttp or urllib."""

    _name = "agentlog_http"
