"""Which session each span is in, and which sessions make one run. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from agentlog.trace_import.redacted_spans import Evidence, ReceivedSpan, SessionMention, SpanKey, trace_key


@dataclass(slots=True)
class Family:
    """A root session and its descendants."""

    root: str
    sessions: dict[str, SessionMention] = field(default_factory=dict)
    spans: list[ReceivedSpan] = field(default_factory=list)
    """In the order they started."""
    session_of: dict[SpanKey, str] = field(default_factory=dict)


def families(evidence: Evidence) -> list[Family]:
    """In the order they began."""
    mentions = {each.key: each for each in evidence.sessions}
    spans = {each.key: each for each in sorted(evidence.spans, key=lambda each: each.order)}
    session_of = _sessions_of(spans)
    found: dict[str, Family] = {}
    family_of: dict[str, Family] = {}
    exported = (each.key for each in evidence.sessions if each.info or each.outline)
    for key in dict.fromkeys((*(session_of[key] for key in spans), *exported)):
        root = _root_of(key, mentions)
        family = family_of[key] = found.setdefault(root, Family(root))
        for member in (root, key):
            family.sessions[member] = mentions.get(member) or SessionMention(key=member)
    for arrival in spans.values():
        family = family_of[session_of[arrival.key]]
        family.spans.append(arrival)
        family.session_of[arrival.key] = session_of[arrival.key]
    return list(found.values())


def ancestors(arrival: ReceivedSpan, spans: Mapping[SpanKey, ReceivedSpan]) -> Iterator[ReceivedSpan]:
    """The nearest first. A damaged trace may hold a loop."""
    seen = {arrival.span}
    while (parent := spans.get((arrival.trace, arrival.parent or ""))) and parent.span not in seen:
        seen.add(parent.span)
        yield (arrival := parent)


def _sessions_of(spans: Mapping[SpanKey, ReceivedSpan]) -> dict[SpanKey, str]:
    """A span that names no session is in that of its nearest ancestor, or else of its trace."""
    found = {key: each.session for key, each in spans.items() if each.session}
    of_trace = {key[0]: session for key, session in reversed(found.items())}
    for key, arrival in spans.items():
        if key not in found:
            inherited = (found[each.key] for each in ancestors(arrival, spans) if each.key in found)
            found[key] = next(inherited, None) or of_trace.get(arrival.trace) or trace_key(arrival.trace)
    return found


def _root_of(key: str, mentions: Mapping[str, SessionMention]) -> str:
    """Live spans name their root. Exported sessions name only their parents."""
    passed: dict[str, None] = {}
    while key not in passed:
        passed[key] = None
        mention = mentions.get(key) or SessionMention(key=key)
        above = mention.root or (mention.parent if mention.parent in mentions else None)
        if above is None or above == key:
            return key
        key = above
    return min(list(passed)[list(passed).index(key) :])  # A loop has one root, wherever it is entered.
