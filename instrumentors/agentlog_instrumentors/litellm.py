"""Records the model calls that LiteLLM makes without an SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["LiteLLMInstrumentor"]


class LiteLLMInstrumentor(Instrumentor):
    """Its calls through the openai SDK are that instrumentor's."""

    _name = "agentlog_litellm"
