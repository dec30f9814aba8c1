"""Records the workflows, agents, tools, engines, retrievers and models of LlamaIndex."""

from typing import TYPE_CHECKING, Any

from agentlog_instrumentors.base import Instrumentor

if TYPE_CHECKING:
    from agentlog_instrumentors.frameworks.llamaindex_handler import AgentlogLlamaIndexHandler

__all__ = ["AgentlogLlamaIndexHandler", "LlamaIndexInstrumentor"]


class LlamaIndexInstrumentor(Instrumentor):
    """Records LlamaIndex's steps, by listening to its root dispatcher."""

    _name = "agentlog_llamaindex"


def __getattr__(name: str) -> Any:
    if name != "AgentlogLlamaIndexHandler":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agentlog_instrumentors.frameworks.llamaindex_handler import AgentlogLlamaIndexHandler

    return AgentlogLlamaIndexHandler
