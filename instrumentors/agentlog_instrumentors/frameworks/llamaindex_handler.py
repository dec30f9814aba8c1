"""The handler that a program gives to a LlamaIndex `CallbackManager`."""

from __future__ import annotations

from typing import Any

from llama_index.core.callbacks.base_handler import BaseCallbackHandler

from agentlog_instrumentors.frameworks import llamaindex_spans


class AgentlogLlamaIndexHandler(BaseCallbackHandler):
    """A handler for LlamaIndex's `CallbackManager`. It records the whole process, while agentlog is on.

    Agents and workflows send no callbacks, so it listens to the dispatcher and ignores the callbacks.
    """

    def __init__(self) -> None:
        super().__init__(event_starts_to_ignore=[], event_ends_to_ignore=[])
        llamaindex_spans.listen(lambda: True)

    def on_event_start(
        self, event_type: Any, payload: Any = None, event_id: str = "", parent_id: str = "", **kwargs: Any
    ) -> str:
        return event_id

    def on_event_end(self, event_type: Any, payload: Any = None, event_id: str = "", **kwargs: Any) -> None:
        return None

    def start_trace(self, trace_id: str | None = None) -> None:
        return None

    def end_trace(self, trace_id: str | None = None, trace_map: Any = None) -> None:
        return None
