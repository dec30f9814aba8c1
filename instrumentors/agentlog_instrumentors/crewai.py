"""Records the tools that CrewAI runs, and the exceptions that it turns into text for the model."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["CrewAIInstrumentor"]


class CrewAIInstrumentor(Instrumentor):
    """Records CrewAI's tools. Its model calls need their client's instrumentor too."""

    _name = "agentlog_crewai"
