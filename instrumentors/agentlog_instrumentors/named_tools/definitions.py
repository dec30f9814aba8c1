"""Calls back after each top-level statement of a module, so that a function is wrapped as it is defined.

Waiting for the import to end would be too late for the main script, and for `TOOLS = {"a": a}`.
"""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

Namespace = dict[str, Any]
Wanted = Callable[[Namespace], bool]
Binds = Callable[[str, bool], bool]
"""Given a name, and whether a definition or an import binds it."""
Defined = Callable[[Namespace], None]

PATIENCE = 20_000
"""Calls to wait on Python 3.11 for a module that was looked for, since it may never be run."""


class _Watcher:
    def __init__(self, wanted: Wanted, binds: Binds, defined: Defined) -> None:
        self._wanted = wanted
        self._binds = binds
        self._defined = defined
        self._expected: set[str] = set()

    def _arrives(self, frame: FrameType) -> bool:
        if frame.f_code.co_name != "<module>" or frame.f_globals is not frame.f_locals:
            return False
        self._expected.discard(str(frame.f_globals.get("__name__")))
        return self._wanted(frame.f_globals)


if sys.version_info >= (3, 12):

    class Watcher(_Watcher):
        """By `sys.monitoring`, which costs nothing outside the watched code."""

        _tool: int | None = None

        def start(self) -> bool:
            monitoring, events = sys.monitoring, sys.monitoring.events
            self._tool = next((tool for tool in (4, 3) if monitoring.get_tool(tool) is None), None)
            if self._tool is None:
                return False
            monitoring.use_tool_id(self._tool, "agentlog")
            monitoring.register_callback(self._tool, events.PY_START, self._on_start)
            monitoring.register_callback(self._tool, events.LINE, self._on_statement)
            monitoring.register_callback(self._tool, events.PY_RETURN, self._on_statement)
            return True

        def stop(self) -> None:
            tool, self._tool = self._tool, None
            if tool is not None:
                events = sys.monitoring.events
                sys.monitoring.set_events(tool, 0)
                for event in (events.PY_START, events.LINE, events.PY_RETURN):
                    sys.monitoring.register_callback(tool, event, None)
                sys.monitoring.free_tool_id(tool)

        def expect(self, module: str) -> None:
            if self._tool is not None:
                self._expected.add(module)
                sys.monitoring.set_events(self._tool, sys.monitoring.events.PY_START)

        def watch(self, frame: FrameType) -> None:
            if self._tool is not None and self._arrives(frame):
                events = sys.monitoring.events
                sys.monitoring.set_local_events(self._tool, frame.f_code, events.LINE | events.PY_RETURN)

        def _on_start(self, code: CodeType, offset: int) -> object:
            if code.co_name == "<module>":
                self.watch(sys._getframe(1))
                if not self._expected and self._tool is not None:
                    sys.monitoring.set_events(self._tool, 0)
            return sys.monitoring.DISABLE

        def _on_statement(self, *_: object) -> object:
            self._defined(sys._getframe(1).f_globals)
            return sys.monitoring.DISABLE

else:

    class Watcher(_Watcher):
        """By `sys.settrace`, which slows all code, so it is dropped after the last definition."""

        def start(self) -> bool:
            self._last_binding: dict[FrameType, int] = {}
            self._patience = 0
            return sys.gettrace() is None

        def stop(self) -> None:
            self._expected.clear()
            self._last_binding.clear()
            self._rest()

        def expect(self, module: str) -> None:
            if self._wake():
                self._expected.add(module)
                self._patience = PATIENCE * (1000 if module.startswith("__") else 1)

        def watch(self, frame: FrameType) -> None:
            if self._arrives(frame) and sys.gettrace() in (None, self._on_call):
                # Before waking, or the first call would find nothing to watch and go back to rest.
                self._last_binding[frame] = self._find_last_binding(frame.f_code)
                frame.f_trace = self._on_statement
                self._wake()

        def _wake(self) -> bool:
            if sys.gettrace() is None:
                sys.settrace(self._on_call)
            return sys.gettrace() == self._on_call

        def _rest(self) -> None:
            if not self._expected and not self._last_binding and sys.gettrace() == self._on_call:
                sys.settrace(None)

        def _on_call(self, frame: FrameType, event: str, arg: object) -> Any:
            if self._expected:
                self.watch(frame)
                self._patience -= 1
                if self._patience < 0:
                    self._expected.clear()
            self._rest()
            return self._on_statement if frame in self._last_binding else None

        def _on_statement(self, frame: FrameType, event: str, arg: object) -> Any:
            if frame in self._last_binding:
                self._defined(frame.f_globals)
                if event == "return" or frame.f_lasti > self._last_binding[frame]:
                    del self._last_binding[frame]
                    self._rest()
            return None

        def _find_last_binding(self, code: CodeType) -> int:
            """Where the last wanted name is bound; `result = main()` counts only if it is named in full."""
            defined = {const.co_name for const in code.co_consts if isinstance(const, CodeType)}
            last, previous = 0, ""
            for instruction in dis.get_instructions(code):
                name = instruction.argval
                is_wanted = instruction.opname in ("STORE_NAME", "STORE_GLOBAL") and self._binds(
                    name, previous in ("IMPORT_FROM", "MAKE_FUNCTION") or name in defined
                )
                if is_wanted or instruction.opname == "IMPORT_STAR":
                    last = instruction.offset
                previous = instruction.opname
            return last
