"""The spans in a user's file: one JSON document or many, however they are laid out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from agentlog.trace_import.spans import LIMIT, MAX_BYTES, Batch, ImportRefused
from agentlog.trace_import.trace_formats import read_document
from agentlog.wire.loose import json_source, parsed

WANTED = "give OTLP JSON, or the JSON that Jaeger downloads"

# Files that are easily taken for traces, by a key that comes early in them.
_OTHER_KINDS = {
    "resourceLogs": "it holds logs and no spans",
    "resourceMetrics": "it holds metrics and no spans",
    "resource_spans": "its keys are in snake case, and OTLP's are in camel case",
    "tokens_in": "it holds steps and no spans (agentlog export needs --format otlp-json)",
}
_CONTENT = re.compile(r"[^\s\ufeff]")
_REQUEST = re.compile(r'\{\s*"resourceSpans"')
_find_end = json.JSONDecoder().raw_decode


def read_files(files: Iterable[BinaryIO]) -> Batch:
    batch, room = Batch(), MAX_BYTES
    for file in files:
        saved = file.read(room + 1)
        if len(saved) > room:
            what = f"{file.name} is" if room == MAX_BYTES else "the files together are"
            raise ImportRefused(f"{what} larger than {LIMIT}; import in parts, split between lines")
        room -= len(saved)
        batch.extend(read_file(saved, file.name))
    return batch


def read_file(saved: bytes, name: str) -> Batch:
    try:
        text = json_source(saved)
    except UnicodeDecodeError as error:
        if error.end < len(error.object):
            raise ImportRefused(f"{name} is not UTF-8 or UTF-16 text; {WANTED}, uncompressed") from None
        # The writer was killed in the middle of a character.
        text = json_source(saved[: error.start - error.end])
    if not _CONTENT.search(text):
        raise ImportRefused(f"{name} is empty")
    batch, damage = Batch(), list[str]()
    try:
        for document in _documents(text, damage):
            read_document(document, batch)
    except RecursionError:
        raise ImportRefused(f"{name} is nested too deeply") from None
    if not (batch.spans or batch.resources):
        causes = [*damage, *(f"no span can be read: {cause}" for cause in batch.unreadable[:1])]
        raise ImportRefused(f"{name}: {causes[0] if causes else _other_kind(text)}; {WANTED}")
    if damage:
        more = f", and so were {len(damage) - 1} more" if damage[1:] else ""
        batch.warnings.append(f"{name}: {damage[0]}; that document was left out{more}")
    return batch


def _other_kind(text: str) -> str:
    kinds = (cause for key, cause in _OTHER_KINDS.items() if f'"{key}"' in text[:10_000])
    return next(kinds, "it holds no spans")


def _documents(text: str, damage: list[str]) -> Iterator[object]:
    """A Collector that is killed leaves half a line, and writes on after it when it is started again."""
    at = 0
    while found := _CONTENT.search(text, at):
        try:
            at = _find_end(text, found.start())[1]
        except ValueError as error:
            following = _REQUEST.search(text, found.end())
            at = following.start() if following else len(text)
            damage.append(_problem(text, found.start(), error, is_last=following is None))
        else:
            yield parsed(text[found.start() : at])  # This repairs NaN and lone surrogates.


def _problem(text: str, start: int, error: ValueError, *, is_last: bool) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "it holds a number of too many digits"
    # What is left of a text, a number or a word that was cut has no closing bracket after it.
    rest = text[error.pos :].rstrip()
    is_cut = error.msg.startswith(("Unterminated", "Invalid control")) or not rest.endswith(("}", "]"))
    if is_last and is_cut and text[start] in "{[" and "\n" not in rest:
        return f"the last line ({text.rstrip().count(chr(10)) + 1}) is cut short"
    return f"line {error.lineno} is not JSON ({error.msg.removesuffix(' at')})"
