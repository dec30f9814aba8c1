"""Records the agents and tools of Pydantic AI."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["PydanticAIInstrumentor"]


class PydanticAIInstrumentor(Instrumentor):
    """Switches Pydantic AI's own spans on where the program has not, and gives the journal their values."""

    _name = "agentlog_pydantic_ai"
