"""Records the model calls that LiteLLM makes without an SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["LiteLLMInstrumentor"]


class LiteLLMInstrumentor(Instrumentor):
    """Records LiteLLM's model calls, apart from those that it sends through the openai SDK."""

    _name = "agentlog_litellm"
