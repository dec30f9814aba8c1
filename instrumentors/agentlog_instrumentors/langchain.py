"""Records the chains, graphs, nodes, tools, retrievers and models of LangChain and LangGraph."""

from typing import TYPE_CHECKING, Any

from agentlog_instrumentors.base import Instrumentor

if TYPE_CHECKING:
    from agentlog_instrumentors.frameworks.langchain_callbacks import AgentlogCallbackHandler

__all__ = ["AgentlogCallbackHandler", "LangChainInstrumentor"]


class LangChainInstrumentor(Instrumentor):
    """Records LangChain and LangGraph runs, by adding a callback handler to each."""

    _name = "agentlog_langchain"


def __getattr__(name: str) -> Any:
    if name != "AgentlogCallbackHandler":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agentlog_instrumentors.frameworks.langchain_callbacks import AgentlogCallbackHandler

    return AgentlogCallbackHandler
