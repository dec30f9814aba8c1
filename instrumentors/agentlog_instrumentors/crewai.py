"""Records the tools that CrewAI runs, and the exceptions that it turns into text for the model."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["CrewAIInstrumentor"]


class CrewAIInstrumentor(Instrumentor):
    """Its model calls are recorded by the instrumentor of the client that makes them."""

    _name = "agentlog_crewai"
