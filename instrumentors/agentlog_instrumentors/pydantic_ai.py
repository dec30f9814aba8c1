"""Records the agents and tools of Pydantic AI."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["PydanticAIInstrumentor"]


class PydanticAIInstrumentor(Instrumentor):
    """Records Pydantic AI's agents and tools. It turns that library's spans on, unless you set them."""

    _name = "agentlog_pydantic_ai"
