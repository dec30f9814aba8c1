"""Records the model calls of the anthropic SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["AnthropicInstrumentor"]


class AnthropicInstrumentor(Instrumentor):
    """Every call of an `anthropic` client to a model becomes one step, whichever way it is made."""

    _name = "agentlog_anthropic"
