"""Records the model calls of the openai SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["OpenAIInstrumentor"]


class OpenAIInstrumentor(Instrumentor):
    """Records each model call of an `openai` client as one step, with its retries."""

    _name = "agentlog_openai"
