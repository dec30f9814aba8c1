"""Every use of a private name of OpenTelemetry's, and a probe for each.

Assigning to a name that was renamed would succeed and change nothing, so each change is read back through the
public name.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from types import BuiltinFunctionType
from typing import Any, cast

from opentelemetry import trace
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.sdk import trace as sdk
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import Status, StatusCode, Tracer, TracerProvider

_PROXY_FIELDS = ("_instrumenting_module_name", "_instrumenting_library_version", "_schema_url", "_attributes")


def missing() -> list[str]:
    """What will not work with the installed OpenTelemetry."""
    span = ReadableSpan("probe", resource=Resource.get_empty())
    needs = {
        "joining a provider that is set later": hasattr(trace, "_set_tracer_provider"),
        "recording spans while no provider is set": _can_resolve_proxies(),
        "recording other instrumentations' spans": hasattr(SpanProcessor, "_on_ending"),
        "changing an ended span's attributes": replace_attributes(span, {"probe": 1}),
        "changing an event's attributes": replace_attributes(Event("probe"), {"probe": 1}),
        "setting an ended span's status by name": _replace(span, "status", Status(StatusCode.ERROR, "probe")),
    }
    return [need for need, is_met in needs.items() if not is_met]


def is_sdk_clock_replaced() -> bool:
    """freezegun and mocks replace the SDK's own reference to `time.time_ns`."""
    return not isinstance(getattr(sdk, "time_ns", len), BuiltinFunctionType)


def span_limits(provider: TracerProvider) -> sdk.SpanLimits | None:
    limits = getattr(provider, "_span_limits", None)
    return limits if isinstance(limits, sdk.SpanLimits) else None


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
    if not _can_resolve_proxies():
        return
    original = inspect.getattr_static(trace.ProxyTracer, "_tracer")

    def resolve(proxy: Any) -> Tracer:
        tracer: Tracer = original.fget(proxy)
        if tracer is not proxy._noop_tracer or (provider := fallback()) is None:
            return tracer
        if "_agentlog_tracer" not in vars(proxy):
            proxy._agentlog_tracer = provider.get_tracer(*(getattr(proxy, name) for name in _PROXY_FIELDS))
        return cast(Tracer, proxy._agentlog_tracer)

    trace.ProxyTracer._tracer = property(resolve)  # type: ignore[method-assign, assignment]


def _can_resolve_proxies() -> bool:
    is_property = isinstance(getattr(trace.ProxyTracer, "_tracer", None), property)
    return is_property and vars(trace.ProxyTracer("probe")).keys() >= {"_noop_tracer", *_PROXY_FIELDS}


def replace_attributes(holder: ReadableSpan | Event, changes: Mapping[str, Any]) -> bool:
    """Whether it worked. The SDK has frozen an event's by the time a processor sees the span end."""
    new = BoundedAttributes(attributes={**(holder.attributes or {}), **changes})
    new.dropped = holder.dropped_attributes
    return _replace(holder, "attributes", new)


def remove_attributes(span: ReadableSpan, keys: list[str]) -> None:
    kept = {key: value for key, value in (span.attributes or {}).items() if key not in keys}
    _replace(span, "attributes", BoundedAttributes(attributes=kept, immutable=False))


def replace_status(span: Span, status: Status) -> None:
    """The old one may hold a secret, so it is looked for under any name."""
    if not _replace(span, "status", status):
        vars(span).update({name: status for name, held in vars(span).items() if held is span.status})


def erase_attributes(event: Event) -> None:
    """The last resort, for an event that holds a secret and cannot be given redacted attributes."""
    for name, held in list(vars(event).items()):
        if isinstance(held, Mapping):
            setattr(event, name, {})


def _replace(holder: object, public: str, value: object) -> bool:
    setattr(holder, f"_{public}", value)
    shown = getattr(holder, public)
    return shown is value or (isinstance(value, Mapping) and dict(shown or {}) == dict(value))
