"""Tracing by `sys.monitoring`, which costs nothing outside the code that is traced."""

from __future__ import annotations

import sys
from types import CodeType, FrameType
from typing import Any

from agentlog.capture.tracing.events import EVERYWHERE, Callbacks

_monitoring: Any = getattr(sys, "monitoring", None)

DEPTH = 1
DISABLE: object = _monitoring and _monitoring.DISABLE
SLOWS_ALL_CODE = False
_TOOL_IDS = (4, 3, 5)
"""Those that are not meant for debuggers, coverage or profilers."""


def free_tools() -> int:
    return sum(_monitoring.get_tool(tool) is None for tool in _TOOL_IDS)


class Tracer:
    def __init__(self, name: str, callbacks: Callbacks, *, in_threads: bool = False) -> None:
        self._name = f"agentlog {name}"
        self._callbacks = {getattr(_monitoring.events, event): each for event, each in callbacks.items()}
        self._global = sum(getattr(_monitoring.events, event) for event in callbacks if event in EVERYWHERE)
        self._local = sum(self._callbacks) - self._global
        self._tool: int | None = None

    def attach(self) -> str | None:
        """Returns the reason if it cannot."""
        if self._tool is None:
            self._tool = next((tool for tool in _TOOL_IDS if _monitoring.get_tool(tool) is None), None)
            if self._tool is None:
                return f"sys.monitoring is taken by {', '.join(map(_monitoring.get_tool, _TOOL_IDS))}"
            _monitoring.use_tool_id(self._tool, self._name)
            for event, callback in self._callbacks.items():
                _monitoring.register_callback(self._tool, event, callback)
        return None

    def detach(self) -> None:
        tool, self._tool = self._tool, None
        if tool is not None:
            _monitoring.set_events(tool, 0)
            for event in self._callbacks:
                _monitoring.register_callback(tool, event, None)
            _monitoring.free_tool_id(tool)

    def was_removed(self) -> bool:
        """Whether something else has stopped the events of this thread."""
        return False

    def everywhere(self, is_on: bool) -> None:
        if self._tool is not None:
            _monitoring.set_events(self._tool, self._global if is_on else 0)

    def within(self, code: CodeType) -> None:
        """Turns on this code's own events, also where they were disabled."""
        if self._tool is not None:
            # Not `restart_events`, which would wake every tool's events in all code.
            _monitoring.set_local_events(self._tool, code, 0)
            _monitoring.set_local_events(self._tool, code, self._local)

    def follow(self, frame: FrameType) -> None:
        """As `within`, for a frame that may be running already."""
        self.within(frame.f_code)

    def release(self, frame: FrameType) -> None:
        if self._tool is not None:
            _monitoring.set_local_events(self._tool, frame.f_code, 0)
