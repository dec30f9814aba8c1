"""Calls back after each top-level statement of a module, so that a function is wrapped as it is defined.

Waiting for the import to end would be too late for the main script, and for `TOOLS = {"a": a}`.
"""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from agentlog.capture.tracing import DEPTH, DISABLE, SLOWS_ALL_CODE, Tracer

Namespace = dict[str, Any]
Wanted = Callable[[Namespace], bool]
Binds = Callable[[str, bool], bool]
"""Given a name, and whether a definition or an import binds it."""
Defined = Callable[[Namespace], None]

PATIENCE = 20_000
"""Calls to wait on Python 3.11 for a module that was looked for, since it may never be run."""


class Watcher:
    """Where tracing slows all code, it ends after a module's last wanted definition."""

    def __init__(self, wanted: Wanted, binds: Binds, defined: Defined) -> None:
        self._wanted = wanted
        self._binds = binds
        self._defined = defined
        self._expected: set[str] = set()
        self._patience = 0
        self._last_binding: dict[int, int] = {}
        """By the id of a module's code."""
        self._tracer = Tracer(
            "tools",
            {
                "PY_START": self._on_start,
                "LINE": self._on_statement,
                "PY_RETURN": self._on_statement,
                **({"PY_UNWIND": self._on_statement} if SLOWS_ALL_CODE else {}),
            },
        )

    def start(self) -> str | None:
        """Returns the reason if it cannot."""
        return self._tracer.attach()

    def stop(self) -> None:
        self._tracer.detach()

    def expect(self, module: str) -> None:
        self._expected.add(module)
        self._patience = PATIENCE * (1000 if module.startswith("__") else 1)
        self._tracer.everywhere(True)

    def watch(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "<module>" and frame.f_globals is frame.f_locals:
            self._expected.discard(str(frame.f_globals.get("__name__")))
            if self._wanted(frame.f_globals):
                if SLOWS_ALL_CODE:
                    self._last_binding[id(frame.f_code)] = self._find_last_binding(frame.f_code)
                self._tracer.follow(frame)

    def _on_start(self, code: CodeType, offset: int) -> object:
        if code.co_name == "<module>":
            self.watch(sys._getframe(DEPTH))
        self._patience -= SLOWS_ALL_CODE
        if not self._expected or self._patience < 0:
            self._expected.clear()
            self._tracer.everywhere(False)
        return None if SLOWS_ALL_CODE else DISABLE

    def _on_statement(self, code: CodeType, _: int, *outcome: object) -> object:
        frame = sys._getframe(DEPTH)
        self._defined(frame.f_globals)
        if SLOWS_ALL_CODE and (outcome or frame.f_lasti > self._last_binding[id(code)]):
            del self._last_binding[id(code)]
            self._tracer.release(frame)
        return DISABLE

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
