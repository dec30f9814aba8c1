"""Another instrumentation's span, as the private provider may send it.

It is a redacted copy, built through OpenTelemetry's public names alone. If that fails, nothing is sent.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from opentelemetry import context
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.util import BoundedList
from opentelemetry.trace import Link, Status

from agentlog import attributes as names
from agentlog.capture import span_limits, withheld
from agentlog.capture.spans import span_reader
from agentlog.capture.spans.span_kinds import kind_of
from agentlog.capture.state import recorder
from agentlog.values import content, redact_text, settled


def safe_to_send(span: ReadableSpan) -> ReadableSpan:
    scope = span.instrumentation_scope
    if scope is not None and scope.name == names.SCOPE:
        return span  # Redacted as it was made.
    return settled(lambda: _redacted(span, withheld.parts(context.get_current())))


def _redacted(span: ReadableSpan, hidden: withheld.Parts) -> ReadableSpan:
    attributes, description = span.attributes or {}, span.status.description
    if hidden:
        attributes = withheld.allowed(attributes, hidden, kind_of(span.name, attributes).tag)
    if description:
        description = withheld.PLACEHOLDER if hidden & withheld.CONTENT else content(description)
    links = [Link(link.context, _attributes(link.attributes, link.dropped_attributes)) for link in span.links]
    return ReadableSpan(
        name=redact_text(span.name),
        context=span.context,
        parent=span.parent,
        resource=span.resource,
        attributes=_attributes(attributes, span.dropped_attributes),
        events=_counted([_event(event, hidden) for event in span.events], span.dropped_events),
        links=_counted(links, span.dropped_links),
        kind=span.kind,
        status=Status(span.status.status_code, description),
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )


def _event(event: Event, hidden: withheld.Parts) -> Event:
    attributes = event.attributes or {}
    if hidden & withheld.CONTENT:
        # Older conventions put each message in an event.
        attributes = withheld.exception(attributes) if event.name == names.EXCEPTION_EVENT else {}
    return Event(redact_text(event.name), _attributes(attributes, event.dropped_attributes), event.timestamp)


def _attributes(given: Mapping[str, Any] | None, dropped: int) -> BoundedAttributes:
    limit = recorder.state.providers.max_value_chars
    kept = BoundedAttributes(attributes=span_limits.fitted(span_reader.redacted(given or {}), limit))
    kept.dropped = dropped
    return kept


def _counted(items: list[Any], dropped: int) -> Any:
    kept = BoundedList.from_seq(None, items)
    kept.dropped = dropped
    return kept
