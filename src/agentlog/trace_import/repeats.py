"""One call is one step, and one exception one failure, however many spans report it. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
from msgspec import structs

from agentlog.capture.same_call import CallSpan, is_same_call
from agentlog.journal.records import Error, Failure
from agentlog.trace_import.redacted_spans import ReceivedSpan, SpanKey
from agentlog.trace_import.session_groups import ancestors

Spans = Mapping[SpanKey, ReceivedSpan]
"""In the order they started."""


@dataclass(slots=True)
class Repeats:
    stand_ins: dict[SpanKey, SpanKey] = field(default_factory=dict)
    """For each span that gets no step, the one that has it."""
    wrappers: set[SpanKey] = field(default_factory=set)
    """Model spans that only sum up the calls inside them, and become plain steps."""

    def resolved(self, key: SpanKey) -> SpanKey:
        while key in self.stand_ins:
            key = self.stand_ins[key]
        return key

    def mark_as_repeat(self, key: SpanKey, to: SpanKey) -> None:
        if (repeat := self.resolved(key)) != (kept := self.resolved(to)):
            self.stand_ins[repeat] = kept


def find_repeats(spans: Spans) -> Repeats:
    found = Repeats()
    # A span may be the same as one in another trace.
    by_id = {arrival.span: key for key, arrival in spans.items()}
    for key, arrival in spans.items():
        if arrival.same_as:
            # Until the span that it names arrives, the first of its repeats stands for it.
            named = (arrival.trace, arrival.same_as)
            found.mark_as_repeat(key, named if named in spans else by_id.setdefault(arrival.same_as, key))
    inside: dict[SpanKey, list[ReceivedSpan]] = defaultdict(list)
    for key, arrival in spans.items():
        if key not in found.stand_ins and (outer := _around(arrival, spans, found)):
            inside[outer.key].append(arrival)
    for key in reversed(list(spans)):
        if key in inside:
            _settle(spans[key], inside[key], spans, found)
    return found


def _around(inner: ReceivedSpan, spans: Spans, found: Repeats) -> ReceivedSpan | None:
    """The nearest span that may be of the same call."""
    for outer in ancestors(inner, spans) if inner.subject else ():
        if outer.key in found.stand_ins:
            outer = spans[found.resolved(outer.key)]
        if outer.subject == inner.subject and outer is not inner:
            return outer if is_same_call(_call_span(outer), _call_span(inner)) else None
        if inner.read.end.tag == "tool" or outer.read.end.tag == "tool":
            return None
    return None


def _call_span(arrival: ReceivedSpan) -> CallSpan:
    return CallSpan(arrival.subject, (arrival.source,), arrival.number)


def _settle(outer: ReceivedSpan, inside: list[ReceivedSpan], spans: Spans, found: Repeats) -> None:
    inner = spans[found.resolved(inside[0].key)]
    if outer.is_ours and not any(each.is_ours for each in inside):
        for each in inside:
            found.mark_as_repeat(each.key, outer.key)
    elif len(inside) == 1 and inner.key not in found.wrappers:
        # If both hold as much, the inner is closer to what was sent.
        kept, repeat = (outer, inner) if _completeness(outer) > _completeness(inner) else (inner, outer)
        found.mark_as_repeat(repeat.key, kept.key)
    elif outer.read.end.tag == "llm":
        found.wrappers.add(outer.key)


def _completeness(arrival: ReceivedSpan) -> tuple[bool, ...]:
    reading, answer = arrival.read, arrival.read.end.answer
    has_usage = bool(answer and answer.usage)
    return arrival.is_ours, bool(reading.failure), has_usage, bool(reading.request or reading.end.result)


def shared_failures(spans: Spans) -> dict[SpanKey, Failure]:
    """Each failed span's failure, which the spans that one exception crossed have in common."""
    own = {key: arrival.read.failure for key, arrival in spans.items() if arrival.read.failure}
    innermost_first = sorted(own, key=lambda key: (spans[key].read.end.ended, -spans[key].read.end.at))
    ids = {key: failure.id for key, failure in own.items()}
    for key in innermost_first:
        outer = next((each for each in ancestors(spans[key], spans) if each.key in own), None)
        if outer is None or not _is_the_same(own[outer.key].error, own[key].error):
            continue
        # A failure that came with no id has its span's. A crash's span follows the step that it came out of.
        taker, giver = (
            (key, outer.key) if outer.read.end.ended <= spans[key].read.end.at else (outer.key, key)
        )
        if ids[taker] == taker[1]:
            ids[taker] = ids[giver]
    crossed: dict[str, list[SpanKey]] = defaultdict(list)
    for key in innermost_first:
        crossed[ids[key]].append(key)
    shared = {}
    for identity, keys in crossed.items():
        fullest = max((own[key] for key in keys), key=lambda each: len(msgspec.json.encode(each.error)))
        first = spans[keys[0]].read.end
        shared[identity] = structs.replace(fullest, id=identity, span=first.span, at=first.ended)
    return {key: shared[identity] for key, identity in ids.items()}


def _is_the_same(outer: Error, inner: Error) -> bool:
    """A span may say no more than that it failed."""
    if outer.type == "Error" and not outer.frames:
        return outer.message in ("", inner.message, f"{inner.type}: {inner.message}")
    return outer.type == inner.type and outer.message in ("", inner.message)
