"""Records the agents and tools of Pydantic AI."""

from agentlog_instrumentors.frameworks.patched import PatchedFrameworkInstrumentor

__all__ = ["PydanticAIInstrumentor"]


class PydanticAIInstrumentor(PatchedFrameworkInstrumentor):
    """Switches Pydantic AI's own spans on where the program has not, and gives the journal their values."""

    _distribution = "pydantic-ai-slim"
    _targets = {  # noqa: RUF012
        "pydantic_ai.agent": {"Agent._resolve_instrumentation_settings": "pydantic_agents:choose_settings"},
        "pydantic_ai.capabilities.instrumentation": {
            "Instrumentation.wrap_tool_execute": "pydantic_agents:run_tool",
        },
    }
