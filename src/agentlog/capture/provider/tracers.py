"""Which tracer provider our spans go through: the program's where it has one, else a private one."""

from __future__ import annotations

import copy
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk import trace as sdk
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON, Decision, Sampler, SamplingResult

from agentlog import attributes, settings
from agentlog.capture import lifecycle, otel_private, span_limits
from agentlog.capture.provider.private_provider import PrivateProvider, default_resource
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal.records import Notice
from agentlog.originals import os

MAX_SPAN_ATTRIBUTES = 10_000
_COUNT_LIMITS = ("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_COUNT_LIMIT")

Processors = Callable[[bool], Sequence[sdk.SpanProcessor]]
"""Makes the processors for a provider, told whether that is the private one."""

_random = random.Random()
# The base method is written in C, so neither a mock nor a signal handler runs in it.
os.register_at_fork(after_in_child=super(random.Random, _random).seed)


class _OwnRandomIds(RandomIdGenerator):
    """The SDK draws ids from `random`, which would change the numbers that a seeded program gets."""

    def generate_span_id(self) -> int:
        return _random.getrandbits(64) or 1

    def generate_trace_id(self) -> int:
        return _random.getrandbits(128) or 1


class _FixedIds(RandomIdGenerator):
    def __init__(self, ids: trace.SpanContext) -> None:
        self._ids = ids

    def generate_span_id(self) -> int:
        return self._ids.span_id

    def generate_trace_id(self) -> int:
        return self._ids.trace_id


class _RecordEverything(Sampler):
    """Sampling governs export, never the journal."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler

    def should_sample(self, *args: Any, **kwargs: Any) -> SamplingResult:
        result = self._sampler.should_sample(*args, **kwargs)
        if result.decision is not Decision.DROP:
            return result
        given = args[4] if len(args) > 4 else kwargs.get("attributes")
        return SamplingResult(Decision.RECORD_ONLY, given, result.trace_state)

    def get_description(self) -> str:
        return self._sampler.get_description()


def tracer() -> trace.Tracer:
    known = recorder.state.providers
    if known.tracer is None:
        provider = known.chosen or trace.get_tracer_provider()
        # A proxy's tracer would go on to whichever provider is set, even a vendor's.
        is_proxy = isinstance(provider, trace.ProxyTracerProvider)
        if known.chosen is None and (is_proxy or _is_for_vendor(provider)):
            return trace.NoOpTracer()
        if provider is not known.private:
            known.max_value_chars = _max_value_chars(otel_private.span_limits(provider))
        known.serving, known.tracer = provider, _own_tracer(provider)
    return known.tracer


def fixed_tracer(provider: sdk.TracerProvider, ids: trace.SpanContext) -> trace.Tracer:
    """For a span whose ids are in use already, and which the sampler has accepted."""
    made = copy.copy(sdk.TracerProvider.get_tracer(provider, attributes.SCOPE, None, attributes.SCHEMA_URL))
    vars(made).update(id_generator=_FixedIds(ids), sampler=ALWAYS_ON)
    return made


def new_trace_id() -> int:
    return _OwnRandomIds().generate_trace_id()


def is_exporting() -> bool:
    """Whether a span may reach anything but the journal."""
    known = recorder.state.providers
    return known.serving is not None and (known.serving is not known.private or known.is_private_exporting)


def fitted(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Attributes as a span of ours may take them. Only content capture can make one too large to send."""
    limit = recorder.state.providers.max_value_chars
    if (limit is None and not settings.current().content_on_spans) or not is_exporting():
        return given
    return span_limits.fitted(given, limit)


def _max_value_chars(limits: sdk.SpanLimits | None) -> int | None:
    """Spans and their events have a limit each, and we put the same values on both."""
    given = (limits.max_span_attribute_length, limits.max_attribute_length) if limits else ()
    return min((each for each in given if each is not None), default=None)


def with_own_ids(span: trace.Span, within: Context) -> trace.Span:
    """A tracer that does nothing hands back its parent's ids, or none; the journal needs new ones."""
    ids, parent = span.get_span_context(), trace.get_current_span(within).get_span_context()
    if ids.is_valid and ids.span_id != parent.span_id:
        return span
    new = _OwnRandomIds()
    trace_id = parent.trace_id or new.generate_trace_id()
    return trace.NonRecordingSpan(
        trace.SpanContext(trace_id, new.generate_span_id(), False, parent.trace_flags)
    )


def use(provider: trace.TracerProvider | None) -> None:
    """Send our spans through this provider, as `instrument(tracer_provider=...)` asks."""
    known = recorder.state.providers
    if provider is not None:
        known.chosen, known.tracer = provider, None


def follow_global(make_processors: Processors, is_on: Callable[[], bool]) -> None:
    """Join the global provider, now or when it is set. We never set it: the program's own call would fail."""
    known = recorder.state.providers
    if known.make_processors is None:
        known.make_processors = make_processors
        otel_private.after_provider_is_set(lambda: _join_global(sys._getframe()))
        otel_private.let_proxies_fall_back(lambda: known.private if is_on() else None)
    _join_global()


def is_watched() -> bool:
    """Whether our processors see the other spans of the provider that ours go through."""
    known = recorder.state.providers
    return known.chosen is not None and (known.chosen is known.private or known.chosen in known.joined)


def _join_global(setter: FrameType | None = None) -> None:
    known = recorder.state.providers
    assert known.make_processors is not None
    with contained("joining the program's tracer provider"):
        provider = trace.get_tracer_provider()
        if not isinstance(provider, sdk.TracerProvider) or _is_for_vendor(provider, setter):
            use(known.chosen or make_private(known.make_processors))
        elif provider not in known.joined:
            known.joined.add(provider)
            for processor in known.make_processors(False):
                # The base method, since Phoenix's override drops Phoenix's own exporter.
                sdk.TracerProvider.add_span_processor(provider, processor)
            if known.chosen in (None, known.private):
                use(provider)


def _is_for_vendor(provider: trace.TracerProvider, setter: FrameType | None = None) -> bool:
    """Whether a library set it for its own telemetry. The context says which library set it, in any case."""
    known = recorder.state.providers
    if not isinstance(provider, sdk.TracerProvider):
        return False
    if provider not in known.is_for_vendor:
        known.is_for_vendor[provider] = True  # If we cannot tell, it gets nothing.
        with contained("finding out who set the tracer provider"):
            from agentlog.capture.provider.ownership import owner_of

            owner = owner_of(provider, setter)
            known.is_for_vendor[provider] = owner is not None and owner.is_vendor
            if owner is not None:
                lifecycle.own_session().write(Notice(text=owner.notice()))
    return known.is_for_vendor[provider]


def make_private(make_processors: Processors) -> sdk.TracerProvider:
    known = recorder.state.providers
    # Phoenix files spans under this attribute, and ignores the service name.
    resource = default_resource()
    service = str(resource.attributes.get(attributes.SERVICE_NAME, ""))
    project = os.environ.get("PHOENIX_PROJECT_NAME") or service
    if not project.startswith("unknown_service"):
        resource = Resource({attributes.PROJECT_NAME: project}).merge(resource)
    # We shorten values ourselves, where the SDK would cut JSON and warn on the program's stderr.
    known.max_value_chars, unset = _max_value_chars(sdk.SpanLimits()), sdk.SpanLimits.UNSET
    # Other instrumentations make an attribute of each message, and the SDK warns of those past its 128.
    count = None if any(map(os.environ.get, _COUNT_LIMITS)) else MAX_SPAN_ATTRIBUTES
    limits = sdk.SpanLimits(
        max_span_attributes=count, max_attribute_length=unset, max_span_attribute_length=unset
    )
    known.private = PrivateProvider(
        resource=resource, id_generator=_OwnRandomIds(), shutdown_on_exit=False, span_limits=limits
    )
    known.private.sampler = _RecordEverything(known.private.sampler)
    for processor in make_processors(True):
        known.private.add_span_processor(processor)
    return known.private


def _own_tracer(provider: trace.TracerProvider) -> trace.Tracer:
    made = provider.get_tracer(attributes.SCOPE, None, attributes.SCHEMA_URL)
    if isinstance(made, sdk.Tracer) and type(made.id_generator) is RandomIdGenerator:
        made = copy.copy(made)
        made.id_generator = _OwnRandomIds()
    return made
