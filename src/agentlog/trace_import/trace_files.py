"""The spans in a user's files, which are read as streams: JSON or protobuf, plain or compressed."""

from __future__ import annotations

import codecs
import gzip
import io
import itertools
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from agentlog.short_text import counted
from agentlog.trace_import.json_documents import Documents
from agentlog.trace_import.protobuf_documents import Requests, is_protobuf
from agentlog.trace_import.repeated_content import SharedContent
from agentlog.trace_import.span_logs import join_logs
from agentlog.trace_import.spans import LIMIT, MAX_BYTES, Batch, ImportRefused
from agentlog.trace_import.trace_formats import read_document
from agentlog.wire.loose import mapping, objects

WANTED = "give OTLP JSON or protobuf, or the JSON that Jaeger or Tempo downloads"
CHUNK_BYTES = 2**17

_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = {
    b"\x28\xb5\x2f\xfd": "zstd",
    b"PK\x03\x04": "zip",
    b"\xfd7zXZ": "xz",
    b"BZh": "bzip2",
}
# Files that are easily taken for traces, by a key of their first document.
_OTHER_KINDS = {
    "resourceLogs": "it holds logs and no spans (name the file of spans in the same command)",
    "resourceMetrics": "it holds metrics and no spans",
    "resource_spans": "its keys are in snake case, and OTLP's are in camel case",
    "tokens_in": "it holds steps and no spans (agentlog export needs --format otlp-json)",
}


def read_files(files: Iterable[BinaryIO]) -> Batch:
    reader = _Reader()
    for file in files:
        reader.read(file)
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self._batch, self._shared = Batch(), SharedContent()
        self._bytes_read = 0
        self._without_spans: list[str] = []
        """The refusal for each file of logs, should no other file bring spans."""

    def read(self, file: BinaryIO) -> None:
        name, batch = file.name, Batch()
        try:
            documents = _documents(self._chunks(file, batch.warnings), name)
            other_kind = self._add(documents, batch)
        except UnicodeDecodeError:
            raise ImportRefused(f"{name} is not UTF-8 or UTF-16 text; {WANTED}") from None
        except RecursionError:
            raise ImportRefused(f"{name} is nested too deeply") from None
        if not (batch.spans or batch.resources):
            refusal = f"{name}: {_why_no_spans(documents, batch) or other_kind}; {WANTED}"
            if other_kind != _OTHER_KINDS["resourceLogs"]:
                raise ImportRefused(refusal)
            self._without_spans.append(refusal)
        batch.warnings += [f"{name}: {text}" for text in _passed_over(documents)]
        self._batch.extend(batch)

    def finish(self) -> Batch:
        batch = self._batch
        if self._without_spans and not (batch.spans or batch.resources):
            raise ImportRefused(self._without_spans[0])
        join_logs(batch)
        if batch.next_pages - batch.pages:
            batch.warnings.append(
                "this is not all: Phoenix has a further page (next_cursor);"
                " agentlog pull fetches a whole trace or session"
            )
        return batch

    def _add(self, documents: Iterable[object], batch: Batch) -> str:
        """Says what else the file seems to be."""
        other_kind = None
        for document in documents:
            known = len(batch.spans)
            read_document(document, batch)
            for span in batch.spans[known:]:
                self._shared.share(span)
            first = next(iter(objects(document)), mapping(document))
            other_kind = other_kind or next((_OTHER_KINDS[key] for key in _OTHER_KINDS if key in first), None)
        return other_kind or "it holds no spans"

    def _chunks(self, file: BinaryIO, warnings: list[str]) -> Iterator[bytes]:
        what = "the files together are" if self._bytes_read else f"{file.name} is"
        plain = io.BufferedReader(file)  # type: ignore[type-var]
        stream = gzip.GzipFile(fileobj=plain) if plain.peek().startswith(_GZIP) else plain
        try:
            while chunk := stream.read1(CHUNK_BYTES):
                self._bytes_read += len(chunk)
                if self._bytes_read - self._shared.saved > MAX_BYTES:
                    raise ImportRefused(f"{what} larger than {LIMIT}; import in parts, split between lines")
                yield chunk
        except EOFError:
            warnings.append(f"{file.name}: the gzip data is cut short")
        except (gzip.BadGzipFile, zlib.error) as error:
            raise ImportRefused(f"{file.name}: the gzip data is damaged ({error})") from None


def _documents(chunks: Iterator[bytes], name: str) -> Documents | Requests:
    head = next(chunks, b"")
    for magic, kind in _OTHER_ARCHIVES.items():
        if head.startswith(magic):
            raise ImportRefused(f"{name} is compressed with {kind}; unpack it first, or use gzip")
    whole = itertools.chain([head], chunks)
    if is_protobuf(head):
        return Requests(whole)
    # It holds back half a character at the end, which a writer that was killed may leave.
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogatepass")
    return Documents(map(decoder.decode, whole))


def _why_no_spans(documents: Documents | Requests, batch: Batch) -> str | None:
    if documents.damaged:
        return documents.first_damage
    if batch.unreadable:
        return f"no span can be read: {batch.unreadable[0]}"
    if documents.found or isinstance(documents, Requests):
        return None
    if documents.other_lines:
        return f"line {documents.first_other_line} is not JSON"
    return "the gzip data is cut short" if batch.warnings else "it is empty"


def _passed_over(documents: Documents | Requests) -> Iterator[str]:
    if documents.damaged:
        more = f", and so were {documents.damaged - 1} more" if documents.damaged > 1 else ""
        yield f"{documents.first_damage}; that document was left out{more}"
    if isinstance(documents, Documents) and documents.other_lines:
        lines = counted(documents.other_lines, "line")
        yield f"skipped {lines} with no spans (line {documents.first_other_line} is not JSON)"
