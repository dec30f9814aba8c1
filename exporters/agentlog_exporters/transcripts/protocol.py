"""The `Tracer` protocol."""

from __future__ import annotations

from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

fed_turn: ContextVar[str | None] = ContextVar("agentlog_fed_turn", default=None)
"""While a tracer is fed a step: the span of the model call that it is or was asked for by, or else ""."""


@runtime_checkable
class Tracer(Protocol):
    """The protocol for what `add_tracer` takes: it receives prompts, responses and tool calls.

    Its methods get redacted plain data, one step at a time, in the thread where the step ended, so they
    should be quick. If one raises, agentlog prints one line and the program continues.
    """

    @property
    def output_dir(self) -> Path | str | None: ...

    def trace_prompt(self, agent: str, system_prompt: str, user_prompt: str) -> None: ...

    def trace_response(self, agent: str, content: str) -> None: ...

    def log_tool_call(self, agent: str, tool_name: str, args: dict[str, Any]) -> None: ...

    def log_tool_result(self, agent: str, tool_name: str, result: Any, success: bool) -> None: ...
