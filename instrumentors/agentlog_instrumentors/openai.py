"""Records the model calls of the openai SDK."""

from agentlog_instrumentors.sdk.instrumentor import SdkInstrumentor

__all__ = ["OpenAIInstrumentor"]


class OpenAIInstrumentor(SdkInstrumentor):
    """Every call of an `openai` client to a model becomes one step, whichever way it is made."""

    sdk = "openai"
