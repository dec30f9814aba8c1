"""Records the model calls of the openai SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["OpenAIInstrumentor"]


class OpenAIInstrumentor(Instrumentor):
    """Every call of an `openai` client to a model becomes one step, whichever way it is made."""

    _name = "agentlog_openai"
