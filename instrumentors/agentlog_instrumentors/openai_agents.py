"""Records the agents, tools and handoffs of the OpenAI Agents SDK."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["OpenAIAgentsInstrumentor"]


class OpenAIAgentsInstrumentor(Instrumentor):
    """Works whether the SDK's own tracing is on or off, and leaves that as it is."""

    _name = "agentlog_openai_agents"
