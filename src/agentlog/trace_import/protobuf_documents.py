"""OTLP protobuf, from a request's body or the Collector's file, as its JSON documents. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

LENGTH_BYTES = 4

_AFTER_A_LENGTH = re.compile(rb"[\x00-\x08]...\n", re.DOTALL)
# A request starts with the byte of a line feed, and soon has one that no text has.
_BARE = re.compile(rb"\n[^\0].{0,2000}?[\x01-\x08\x0e-\x1a]", re.DOTALL)


def is_protobuf(head: bytes) -> bool:
    return bool(_AFTER_A_LENGTH.match(head) or _BARE.match(head))


class Requests:
    """Iterate once, and then ask what was passed over."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks
        self.found = 0
        self.damaged = 0
        self.first_damage = ""

    def __iter__(self) -> Iterator[object]:
        for number, message in enumerate(self._messages(), 1):
            if message and (document := _decoded(message)) is not None:
                self.found += 1
                yield document
            else:
                self.damaged += 1
                self.first_damage = self.first_damage or f"protobuf message {number} is cut short or damaged"

    def _messages(self) -> Iterator[bytes | None]:
        """None stands for one that is cut short."""
        held, has_lengths = bytearray(), None
        for chunk in self._chunks:
            held += chunk
            has_lengths = bool(_AFTER_A_LENGTH.match(held)) if has_lengths is None else has_lengths
            while has_lengths and len(held) >= (end := LENGTH_BYTES + int.from_bytes(held[:LENGTH_BYTES])):
                if end > LENGTH_BYTES:
                    yield bytes(held[LENGTH_BYTES:end])
                del held[:end]
        if held:
            yield None if has_lengths else bytes(held)


def _decoded(message: bytes) -> object:
    """A message does not say whether it holds spans or logs, but only the right reading gives ids."""
    from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        traces = TracesData.FromString(message)
        spans = (span for each in traces.resource_spans for scope in each.scope_spans for span in scope.spans)
        if any(len(span.span_id) == 8 and span.start_time_unix_nano for span in spans):
            return MessageToDict(traces)
    except DecodeError:
        pass
    try:
        return MessageToDict(LogsData.FromString(message))
    except DecodeError:
        return None
