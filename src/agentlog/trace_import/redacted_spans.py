"""What has arrived of sessions and spans, redacted. Sessions are built anew from all of it, in any order."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping

from msgspec import Raw, field, json, structs

from agentlog.journal.records import Closed, Data, End, Failure, Session

_OWN_ID = re.compile(r"sess_[0-9a-f]{8,32}")
_split_array = json.Decoder(list[Raw]).decode

SpanKey = tuple[str, str]
"""A trace's id, and a span's."""


class SpanRecords(Data, kw_only=True):
    """One span as journal records."""

    end: End
    failure: Failure | None = None
    request: dict[str, Raw] = field(default_factory=dict)
    lists: dict[str, list[Raw]] = field(default_factory=dict)
    """The items of the request's lists, kept apart so that calls can share the messages that they repeat."""

    def set_request(self, body: Mapping[str, Raw], keep: Callable[[str, bytes], Raw]) -> None:
        for key, raw in body.items():
            if bytes(memoryview(raw)[:1]) == b"[":
                self.request[key] = Raw(b"[]")
                self.lists[key] = [keep(key, bytes(item)) for item in _split_array(raw)]
            else:
                self.request[key] = keep(key, bytes(raw))

    def whole_request(self) -> dict[str, Raw]:
        return self.request | {key: Raw(json.encode(items)) for key, items in self.lists.items()}


class ReceivedSpan(Data, kw_only=True):
    """One span, and what it said of its place among the others."""

    trace: str
    span: str
    parent: str | None = None
    session: str | None = None
    number: int = 0
    same_as: str | None = None
    source: str = ""
    subject: str | None = None
    is_ours: bool = False
    is_unended: bool = False
    score: int = field(default=0, name="worth")
    """Of two copies of a span, the one with the higher score is kept."""
    reading: SpanRecords | None = None
    """Not stored where the span's step holds it all."""

    @property
    def key(self) -> SpanKey:
        return self.trace, self.span

    @property
    def read(self) -> SpanRecords:
        assert self.reading is not None
        return self.reading

    @property
    def order(self) -> tuple[int, int, int, str]:
        """By when it started, a parent before its child, and the same however they arrived."""
        return self.read.end.at, self.number, -self.read.end.ended, self.span


class SessionMention(Data, kw_only=True):
    """What is known of a session. Other sessions are named by their keys."""

    key: str
    id: str | None = None
    """In this store, once it has one."""
    parent: str | None = None
    root: str | None = None
    label: str | None = None
    """What another instrumentation called it."""
    agent: str | None = None
    service: str | None = None
    process: str | None = None
    info: Session | None = None
    """From `agentlog export`, and only then does `closed` count."""
    closed: Closed | None = None
    outline: Session | None = None
    """From the session's own span, which says less."""
    ending: Closed | None = None


class Evidence(Data, kw_only=True):
    sessions: list[SessionMention] = field(default_factory=list)
    spans: list[ReceivedSpan] = field(default_factory=list)

    def names(self) -> set[str]:
        """Evidence that shares none of these has no bearing on this."""
        named = {name for each in self.sessions for name in (each.key, each.parent, each.root) if name}
        return named | {each.trace for each in self.spans}


def combined(*evidence: Evidence) -> Evidence:
    """Each session and span once. The earlier copy is kept, unless a later one holds more."""
    sessions: dict[str, SessionMention] = {}
    spans: dict[SpanKey, ReceivedSpan] = {}
    for each in evidence:
        for mention in each.sessions:
            known = sessions.setdefault(mention.key, mention)
            if known != mention:
                stated = {name: value for name, value in structs.asdict(known).items() if value is not None}
                sessions[mention.key] = structs.replace(mention, **stated)
        for arrival in each.spans:
            if arrival.score > spans.setdefault(arrival.key, arrival).score:
                spans[arrival.key] = arrival
    return Evidence(sessions=list(sessions.values()), spans=list(spans.values()))


def is_own_id(name: str) -> bool:
    return _OWN_ID.fullmatch(name) is not None


def session_key(name: str) -> str:
    """Always of the form of our own ids, so that no text from outside becomes a path."""
    return name if is_own_id(name) else "sess_" + digest(name)


def trace_key(trace: str) -> str:
    """The session of a trace whose spans name none."""
    return session_key(f"trace {trace}")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
