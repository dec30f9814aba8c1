"""Records the model calls of the anthropic SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["AnthropicInstrumentor"]


class AnthropicInstrumentor(Instrumentor):
    """Records each model call of an `anthropic` client as one step, with its retries."""

    _name = "agentlog_anthropic"
