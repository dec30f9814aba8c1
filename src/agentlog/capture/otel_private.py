"""Every use of a private name of OpenTelemetry's, apart from the `_on_ending` processor hook."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, cast

from opentelemetry import trace
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.sdk.trace import Event, Span, SpanProcessor
from opentelemetry.trace import Status, Tracer, TracerProvider


def missing() -> list[str]:
    """What will not work with the installed OpenTelemetry."""
    needs = {
        "joining a provider that is set later": hasattr(trace, "_set_tracer_provider"),
        "recording spans while no provider is set": hasattr(trace.ProxyTracer, "_tracer"),
        "recording other instrumentations' spans": hasattr(SpanProcessor, "_on_ending"),
    }
    return [need for need, is_met in needs.items() if not is_met]


def after_provider_is_set(callback: Callable[[], None]) -> None:
    original = getattr(trace, "_set_tracer_provider", None)

    def set_provider(*args: Any, **kwargs: Any) -> None:
        assert original is not None
        original(*args, **kwargs)
        callback()

    if original is not None:
        trace._set_tracer_provider = set_provider


def let_proxies_fall_back(fallback: Callable[[], TracerProvider | None]) -> None:
    """While no provider is global, `trace.get_tracer()` tracers use this one instead of doing nothing."""
    original = getattr(trace.ProxyTracer, "_tracer", None)

    def resolve(proxy: Any) -> Tracer:
        assert original is not None
        tracer: Tracer = original.fget(proxy)
        if tracer is not getattr(proxy, "_noop_tracer", None) or (provider := fallback()) is None:
            return tracer
        if "_agentlog_tracer" not in vars(proxy):
            proxy._agentlog_tracer = provider.get_tracer(
                proxy._instrumenting_module_name,
                proxy._instrumenting_library_version,
                proxy._schema_url,
                proxy._attributes,
            )
        return cast(Tracer, proxy._agentlog_tracer)

    if original is not None:
        trace.ProxyTracer._tracer = property(resolve)  # type: ignore[method-assign, assignment]


def replace_attributes(holder: Span | Event | trace.Link, changes: Mapping[str, Any]) -> None:
    """The SDK has frozen them by the time a processor sees the span end."""
    old = holder._attributes
    new = BoundedAttributes(attributes={**(old or {}), **changes})
    new.dropped = getattr(old, "dropped", 0)
    holder._attributes = new


def remove_attributes(span: Span, keys: list[str]) -> None:
    kept = {key: value for key, value in (span._attributes or {}).items() if key not in keys}
    span._attributes = BoundedAttributes(attributes=kept)


def replace_status(span: Span, status: Status) -> None:
    span._status = status


def replace_name(named: Span | Event, name: str) -> None:
    named._name = name
