"""Records the chains, graphs, nodes, tools, retrievers and models of LangChain and LangGraph."""

from typing import TYPE_CHECKING, Any

from agentlog_instrumentors.frameworks.instrumentor import FrameworkInstrumentor

if TYPE_CHECKING:
    from agentlog_instrumentors.frameworks.langchain_callbacks import AgentlogCallbackHandler

__all__ = ["AgentlogCallbackHandler", "LangChainInstrumentor"]

_CALLBACKS = "agentlog_instrumentors.frameworks.langchain_callbacks"


class LangChainInstrumentor(FrameworkInstrumentor):
    """Adds a callback handler to every run."""

    distribution = "langchain-core"
    joins = {  # noqa: RUF012
        # LangChain imports this before it sets up any run.
        "langchain_core.tracers.context": f"{_CALLBACKS}:join_runs",
        "langchain_core.tools.base": f"{_CALLBACKS}:join_tools",
    }


def __getattr__(name: str) -> Any:
    if name != "AgentlogCallbackHandler":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agentlog_instrumentors.frameworks.langchain_callbacks import AgentlogCallbackHandler

    return AgentlogCallbackHandler
