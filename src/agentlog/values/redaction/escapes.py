"""Text inside a string literal or between colour codes, and the way back to where it stood."""

import bisect
import re
from collections.abc import Callable

from agentlog.values.redaction.appearance import compiled

# A log may show the escape character in another way, or have lost it.
_COLOUR = r"\x1b(?:\[[\d;:?]{,40}[A-Za-z]|\(B)|(?:\^\[|␛|\\{1,4}(?:e|033|x1[bB]|u001[bB]))?\[\d[\d;]{,20}m"
_ESCAPE = r"\\(?:u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|033|[nrt\\\"'/])"
_CHARACTERS = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\033": "\x1b"}
_LITERAL = (
    r"(?:(?<![^\s(\[{=:,>])|(?<=\b[bfru]))"
    r"""(?:"((?:[^"\\\n]++|\\.?|"(?=\w))*+)("?)|'((?:[^'\\\n]++|\\.?|'"'"'|'\\''|'(?=\w))*+)('?))"""
)


class Decoded:
    def __init__(
        self, source: str, pattern: str, replace: Callable[[re.Match[str]], str], width: int
    ) -> None:
        self.text = compiled(pattern).sub(replace, source)
        self._source, self._pattern, self._width = source, pattern, width
        self._places: list[int] = []
        self._shifts = [0]

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._places:
            shift = 0
            for found in compiled(self._pattern).finditer(self._source):
                shift += len(found[0]) - self._width
                self._places.append(found.end() - shift)
                self._shifts.append(shift)
            self._places.append(len(self.text) + 1)
        # A colour code at either edge stays outside the span.
        before_end = bisect.bisect_right(self._places, end - 1 + self._width)
        return start + self._shifts[bisect.bisect_right(self._places, start)], end + self._shifts[before_end]


def without_colours(text: str) -> Decoded:
    return Decoded(text, _COLOUR, lambda _: "", 0)


def unescaped(text: str) -> Decoded:
    return Decoded(text, _ESCAPE, _character, 1)


def _character(found: re.Match[str]) -> str:
    escape = found[0]
    return _CHARACTERS.get(escape) or (escape[1] if len(escape) == 2 else chr(int(escape[2:], 16)))


class Literals:
    """The quoted strings of a text. Positions are asked about in rising order, so each is read once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read = self._line_end = 0
        self._span: tuple[int, int] | None = None

    def around(self, position: int) -> tuple[int, int] | None:
        text = self._text
        if position >= self._line_end:
            self._read, self._span = text.rfind("\n", 0, position) + 1, None
            self._line_end = text.find("\n", position) + 1 or len(text)
        while self._read <= position:
            found = compiled(_LITERAL).search(text, self._read, self._line_end)
            self._read, self._span = found.end() if found else self._line_end, None
            if found:
                group = 1 if found[1] is not None else 3
                # One that is not closed was cut short, or else its quote was an apostrophe.
                if found[group + 1] or "\\" in found[group]:
                    self._span = found.span(group)
        if self._span and self._span[0] <= position < self._span[1]:
            return self._span
        return None
