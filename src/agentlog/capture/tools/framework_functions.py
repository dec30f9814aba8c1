"""The moment when a framework calls a tool's own code, inside the step that stands for the tool.

A step shows what the framework made of a result. A replay needs what the code gave the framework, and stands
in for that code alone, so that validation, error handling and formatting run as they did.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog import settings
from agentlog.capture import steps, switch
from agentlog.capture.state.open_step import FunctionRun, OpenStep
from agentlog.capture.tools import calls, fingerprints
from agentlog.capture.tools.calls import Function, ToolKind
from agentlog.capture.tools.wrappers import is_wrapped
from agentlog.faults import contained

__tracebackhide__ = True


class ToolFunction:
    """Calls `function`, or what a replay puts in its place. `code` is the user's function beneath it."""

    def __init__(
        self, function: Function, code: object, keep: Callable[[Any], object] = lambda result: result
    ) -> None:
        self._function, self._code, self._keep = function, code, keep

    def call(self, /, *args: Any, **kwargs: Any) -> Any:
        step, function = self._begin("plain")
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            self._end(step, error=error)
            raise
        self._end(step, result)
        return result

    async def call_async(self, /, *args: Any, **kwargs: Any) -> Any:
        step, function = self._begin("coroutine")
        try:
            result = await function(*args, **kwargs)
        except BaseException as error:
            self._end(step, error=error)
            raise
        self._end(step, result)
        return result

    def _begin(self, kind: ToolKind) -> tuple[OpenStep | None, Function]:
        step, fingerprint = None, ""
        with contained("recording a tool's function"):
            if (step := self._waiting_step()) is not None:
                step.function, step.is_answerable, step.is_replaceable = FunctionRun(), True, False
                fingerprint = fingerprints.note(step.session, step.start.name, self._code, by_framework=True)
        return step, calls.stand_in(step, fingerprint, self._function, kind) if step else self._function

    def _end(self, step: OpenStep | None, result: object = None, error: BaseException | None = None) -> None:
        """Only the step holds them, so that they are let go when it ends."""
        if step is not None and (run := step.function) is not None:
            with contained("recording a tool's result"):
                run.result, run.error, run.has_ended = self._keep(result), error, True

    def _waiting_step(self) -> OpenStep | None:
        """A function that agentlog wraps is answered by its own wrapper."""
        if not switch.on or settings.current().shapes_only or is_wrapped(self._code):
            return None
        step = steps.current()
        is_tool = step is not None and step.start.tag == "tool" and not step.is_finished
        return step if step and is_tool and not step.is_answerable else None
