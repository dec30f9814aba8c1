"""Finds where LlamaIndex calls the code of a tool or a retriever: just inside the span of its method."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from agentlog.capture.tools.framework_functions import ToolFunction
from agentlog.faults import contained
from agentlog_instrumentors.frameworks.llamaindex_values import is_a
from agentlog_instrumentors.patches import Args, Kwargs

__tracebackhide__ = True

METHODS = ("call", "acall", "__call__", "retrieve", "aretrieve")


def span(wrapped: Callable[..., Any], dispatcher: object, args: Args, kwargs: Kwargs) -> Any:
    """The dispatcher decorates these methods as each class is defined."""
    with contained("wrapping a LlamaIndex tool"):
        method: Any = args[0] if args else None
        is_method = type(method).__name__ == "function" and "." in method.__qualname__
        if is_method and method.__name__ in METHODS:
            args = (_answerable(method), *args[1:])
    return wrapped(*args, **kwargs)


def _answerable(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        code = _code_of(self, method)
        return (ToolFunction(method, code).call if code else method)(self, *args, **kwargs)

    async def call_async(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        code = _code_of(self, method)
        return await (ToolFunction(method, code).call_async if code else method)(self, *args, **kwargs)

    return functools.wraps(method)(call_async if inspect.iscoroutinefunction(method) else call)


def _code_of(instance: Any, method: object) -> object:
    """None for what must run: a handoff only changes the workflow's state."""
    if is_a(instance, "BaseRetriever"):
        return inspect.getattr_static(instance, "_retrieve", method)
    if not is_a(instance, "BaseTool") or is_a(instance, "BaseToolAsyncAdapter"):
        return None
    code = inspect.getattr_static(instance, "_real_fn", method)
    return None if str(getattr(code, "__module__", "")).startswith("llama_index.core.agent.") else code
