"""Finds where LangChain calls the code of a tool or a retriever.

Each class defines that method anew, so a class is wrapped when one of its instances first runs.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import wrapt

from agentlog.capture.tools.framework_functions import ToolFunction
from agentlog.faults import contained
from agentlog.lock import step_lock
from agentlog_instrumentors.frameworks.framework_integration import FrameworkIntegration
from agentlog_instrumentors.patches import Args, Kwargs

__tracebackhide__ = True

_seen: WeakSet[type] = WeakSet()


def join_tools(integration: FrameworkIntegration) -> None:
    for target in ("BaseTool.run", "BaseTool.arun"):
        integration.wrap("langchain_core.tools.base", target, functools.partial(_enter, ("_run", "_arun")))


def join_retrievers(integration: FrameworkIntegration) -> None:
    enter = functools.partial(_enter, ("_get_relevant_documents", "_aget_relevant_documents"))
    for target in ("BaseRetriever.invoke", "BaseRetriever.ainvoke"):
        integration.wrap("langchain_core.retrievers", target, enter)


def _enter(
    methods: tuple[str, str], wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs
) -> Any:
    if type(instance) not in _seen:
        with contained("wrapping a LangChain tool"), step_lock:
            for kind in type(instance).__mro__:
                # LangChain compares a class's methods with those of the base, which only call the others.
                if kind not in _seen and kind.__name__ not in ("BaseTool", "BaseRetriever"):
                    for name, wrapper in zip(methods, (_call, _call_async), strict=True):
                        if name in vars(kind):
                            setattr(kind, name, _Method(vars(kind)[name], wrapper))
                    _seen.add(kind)
    return wrapped(*args, **kwargs)


class _Method(wrapt.FunctionWrapper):  # type: ignore[type-arg]
    def __reduce_ex__(self, _: object) -> Any:
        """cloudpickle and dill copy a class of the main script with its methods."""
        return next, (iter([self.__wrapped__]),)


def _call(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    return ToolFunction(wrapped, _code(instance, wrapped, "func")).call(*args, **kwargs)


def _call_async(wrapped: Callable[..., Any], instance: Any, args: Args, kwargs: Kwargs) -> Any:
    return ToolFunction(wrapped, _code(instance, wrapped, "coroutine", "func")).call_async(*args, **kwargs)


def _code(instance: Any, method: object, *fields: str) -> object:
    return next(filter(None, map(getattr(instance, "__dict__", {}).get, fields)), method)
