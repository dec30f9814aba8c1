"""The anthropic SDK sends the current trace's ids with each request. Untraced, there would be none."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from opentelemetry import trace

from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def trace_headers(wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("leaving a request's headers alone"):
        if args and _is_ours(args[0]):
            args = (trace.INVALID_SPAN, *args[1:])
    return wrapped(*args, **kwargs)


def _is_ours(span: trace.Span) -> bool:
    """Whether its ids come from the private provider, and not from the program's or from a caller."""
    known = recorder.state.providers
    if known.private is None or known.chosen is not known.private or span.get_span_context().is_remote:
        return False
    return getattr(span, "resource", known.private.resource) is known.private.resource
