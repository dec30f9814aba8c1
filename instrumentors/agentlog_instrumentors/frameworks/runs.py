"""One run of a framework's component: a step, or an internal run that only passes on its parent."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any, Literal

from opentelemetry import context
from opentelemetry.context import Context

from agentlog.capture import steps
from agentlog.capture.crashes import failure_capture
from agentlog.capture.own_step import OwnStep
from agentlog.capture.state import recorder, server_errors
from agentlog.capture.texts import kept_message
from agentlog.capture.tools import calls
from agentlog.values import Value, capture, capture_all, redact_text, result_name, settled
from agentlog.values.snapshots import MAX_SNAPSHOT_BYTES
from agentlog_instrumentors.frameworks.scopes import Scope, resolved

MAX_STATE_BYTES = 64_000
"""Every node is given the whole state, whose messages the model calls hold already."""

# Packages that call a tool's function: the frameworks, and what they hand it to.
_CALLERS = (
    "langchain_core", "llama_index", "llama_index_instrumentation", "agents", "crewai", "smolagents",
    "autogen_core", "asyncio", "concurrent",
)  # fmt: skip


class Run:
    def __init__(self, parent: Run | None) -> None:
        self.context = _place(parent)
        self.step: OwnStep | None = None
        self.result: object = calls.NO_RESULT
        """The real result, where it was seen before the framework reworded it."""
        self.error: BaseException | None = None
        """An exception that the framework went on to swallow."""
        self.problem: tuple[str, str] | None = None
        """The kind and message of a failure that came as data."""
        self._scope: Scope | None = None

    def begin(
        self, tag: Literal["tool", "span"], name: str, args: Mapping[Any, object], **facts: str | None
    ) -> None:
        fields = {key: redact_text(fact) for key, fact in facts.items() if fact}
        name = redact_text(name)
        self.step = calls.begin(tag, name, _captured(tag, args), fields, within=self.context)
        self.context = self.step.context
        if tag == "tool":
            recorder.state.awaiting_function[self.step] = _function_test(
                name, set(self.step.start.args or ())
            )

    def make_current(self, applies: Callable[[], bool] | None = None) -> None:
        self._scope = Scope(self.context, applies)

    def leave(self) -> None:
        if self._scope is not None:
            self._scope.close()

    def finish(
        self,
        result: object = calls.NO_RESULT,
        error: BaseException | None = None,
        args: Mapping[Any, object] | None = None,
    ) -> None:
        """`args` replace those given at the start, for an input that was streamed in."""
        self.leave()
        step, self.error, error = self.step, None, self.error or error
        result, self.result = result if self.result is calls.NO_RESULT else self.result, calls.NO_RESULT
        if step is None or step.is_finished:
            return
        end = step.ending(failure_capture.step_outcome(step, error))
        complaint = recorder.state.server_errors.take(end.name, step.start.args, end.at)
        problem = self.problem or (None if complaint is None else (server_errors.KIND, complaint))
        if error is None and problem:
            end.status = "error"
            step.report(end, problem[0], kept_message(problem[1]))
        if result is not calls.NO_RESULT:
            end.result = settled(lambda: capture(result, result_name(end.name), max_bytes=_limit(end.tag)))
        if args is not None:
            end.args = _captured(end.tag, args)
        calls.add_function_end(step, end, result)
        calls.finish(step, end)


def _place(parent: Run | None) -> Context:
    """Under the framework's own parent, or under whatever the program has opened inside that."""
    here = resolved(context.get_current())
    if parent is None or (wanted := steps.current(parent.context)) is None:
        return here
    step = steps.current(here)
    while step is not None and step is not wanted:
        step = step.parent
    return here if step is wanted else parent.context


def _captured(tag: str, args: Mapping[Any, object]) -> dict[str, Value]:
    return capture_all(((str(key), value) for key, value in args.items()), max_bytes=_limit(tag))


def _limit(tag: str) -> int:
    return MAX_SNAPSHOT_BYTES if tag == "tool" else MAX_STATE_BYTES


def _function_test(tool: str, parameters: set[str]) -> Callable[[str, Mapping[str, object]], bool]:
    """Tells the tool's own function, under any name, from another wrapped function that the tool calls."""

    def is_own_function(name: str, args: Mapping[str, object]) -> bool:
        if name.rpartition(".")[2] == tool:
            return True
        return _calling_package() in _CALLERS and (parameters <= args.keys() or parameters == {"input"})

    return is_own_function


def _calling_package() -> str:
    frame = sys._getframe()
    while (package := str(frame.f_globals.get("__name__")).partition(".")[0]) in (
        "agentlog",
        "agentlog_instrumentors",
    ) and frame.f_back:
        frame = frame.f_back
    return package
