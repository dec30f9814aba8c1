"""Records the agents, tools and handoffs of the OpenAI Agents SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["OpenAIAgentsInstrumentor"]


class OpenAIAgentsInstrumentor(Instrumentor):
    """Records the OpenAI Agents SDK's runs. The SDK's own tracing may be on or off, and is not changed."""

    _name = "agentlog_openai_agents"
