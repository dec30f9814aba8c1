"""The JSON documents in a text that comes in chunks, and may be a log or be damaged. Pure."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from agentlog.wire.loose import mapping, parsed, string

_CONTENT = re.compile(r"[^\s\ufeff]")
_OPENING = re.compile(r'\{\s*(?:["}]|\Z)|\[\s*(?:["{\[\]]|\Z)')
_TRACES = re.compile(r'\{\s*"(?:(?:resourceSpans|resourceLogs|batches)"|data"\s*:\s*\[)')
_PART_OF_A_SPAN = re.compile(r'"(?:startTimeUnixNano|operationName|span_kind)"')
# A line break that no JSON document can have inside it, before a line with a request.
_BETWEEN_REQUESTS = re.compile(
    r"\n(?:(?<=[^,:\[{\s]\n)|(?<=[^,:\[{\s]\r\n))(?![,:\]}\s])"
    r'(?=[^\n]{0,300}?\{\\?"resource(?:Spans|Logs)\\?")'
)
_KUBERNETES_LINE = re.compile(r"\S+ (stdout|stderr) ([PF]) ?(.*)")
_DOCKER_LINE = '{"log":'
_find_end = json.JSONDecoder().raw_decode


class Documents:
    """Iterate once, and then ask what was passed over."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = chunks
        self._lines_before = 0
        self.found = 0
        self.damaged = 0
        self.first_damage = ""
        self.other_lines = 0
        """Those of a log that hold no document. A prefix before one does not count."""
        self.first_other_line = 0

    def __iter__(self) -> Iterator[object]:
        held: list[str] = []
        for chunk in self._chunks:
            if between := _BETWEEN_REQUESTS.search(chunk):
                text, held = "".join([*held, chunk[: between.end()]]), [chunk[between.end() :]]
                yield from self._read(_unwrapped(text), is_last=False)
                self._lines_before += text.count("\n")
            else:
                held.append(chunk)
        text, held = "".join(held), []
        yield from self._read(_unwrapped(text), is_last=True)

    def _read(self, text: str, *, is_last: bool) -> Iterator[object]:
        at = 0
        while found := _CONTENT.search(text, at):
            start = found.start()
            if not _OPENING.match(text, start):
                at = self._pass_other_text(text, start)
                continue
            try:
                at = _find_end(text, start)[1]
            except ValueError as error:
                # A Collector that is killed leaves half a line, and writes on after it when restarted.
                following = _TRACES.search(text, found.end())
                at = following.start() if following else len(text)
                self.damaged += 1
                if not self.first_damage:
                    self.first_damage = self._problem(text, error, is_last=is_last and not following)
            else:
                self.found += 1
                yield parsed(text[start:at])  # This repairs NaN and lone surrogates.

    def _pass_other_text(self, text: str, start: int) -> int:
        """Gives the place of the document on this line, or of the line's end."""
        line_end = text.find("\n", start) + 1 or len(text)
        document = _TRACES.search(text, start, line_end)
        end = document.start() if document else line_end
        if _PART_OF_A_SPAN.search(text, start, end):
            self.damaged += 1
            self.first_damage = self.first_damage or f"line {self._line_at(text, start)} is not JSON"
        elif not document:
            self.other_lines += 1
            self.first_other_line = self.first_other_line or self._line_at(text, start)
        return end

    def _line_at(self, text: str, place: int) -> int:
        return self._lines_before + text.count("\n", 0, place) + 1

    def _problem(self, text: str, error: ValueError, *, is_last: bool) -> str:
        if not isinstance(error, json.JSONDecodeError):
            return "it holds a number of too many digits"
        # What is left of a text, a number or a word that was cut has no closing bracket after it.
        rest = text[error.pos :].rstrip()
        is_cut = error.msg.startswith(("Unterminated", "Invalid control")) or not rest.endswith(("}", "]"))
        if is_last and is_cut and "\n" not in rest:
            return f"the last line ({self._line_at(text, len(text.rstrip()))}) is cut short"
        return f"line {self._line_at(text, error.pos)} is not JSON ({error.msg.removesuffix(' at')})"


def _unwrapped(text: str) -> str:
    """The log files of Kubernetes and Docker split a long line into parts. Each line keeps its number."""
    if not (_KUBERNETES_LINE.match(text) or text.startswith(_DOCKER_LINE)):
        return text
    lines, unfinished = [], defaultdict[str, list[str]](list)
    for line in text.split("\n"):
        stream, part, is_whole = _log_entry(line.removesuffix("\r"))
        unfinished[stream].append(part)
        lines.append("".join(unfinished.pop(stream)) if is_whole else "")
    return "\n".join([*lines, *map("".join, unfinished.values())])


def _log_entry(line: str) -> tuple[str, str, bool]:
    """Its stream, its text, and whether that ends a line."""
    if line.startswith(_DOCKER_LINE) and (entry := mapping(parsed(line))):
        text = string(entry.get("log"))
        return string(entry.get("stream")), text.removesuffix("\n"), text.endswith("\n")
    if match := _KUBERNETES_LINE.fullmatch(line):
        return match[1], match[3], match[2] == "F"
    return "", line, True
