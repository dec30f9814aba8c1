"""Records the model calls of the anthropic SDK."""

from agentlog_instrumentors.sdk.instrumentor import SdkInstrumentor

__all__ = ["AnthropicInstrumentor"]


class AnthropicInstrumentor(SdkInstrumentor):
    """Every call of an `anthropic` client to a model becomes one step, whichever way it is made."""

    sdk = "anthropic"
