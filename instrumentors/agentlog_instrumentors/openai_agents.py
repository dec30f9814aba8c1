"""Records the agents, tools and handoffs of the OpenAI Agents SDK."""

from agentlog_instrumentors.frameworks.instrumentor import FrameworkInstrumentor

__all__ = ["OpenAIAgentsInstrumentor"]


class OpenAIAgentsInstrumentor(FrameworkInstrumentor):
    """Works whether the SDK's own tracing is on or off, and leaves that as it is."""

    distribution = "openai-agents"
    joins = {"agents.run": "agentlog_instrumentors.frameworks.agents_runs:join"}  # noqa: RUF012
