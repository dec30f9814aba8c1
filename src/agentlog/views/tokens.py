"""A token count that is never below o200k's or cl100k's, with no tokenizer installed.

Both split text into pieces, then join the bytes of each piece, commonest pair first. We do the same with
only the commonest pairs. That is the real process stopped early, so it can only leave more tokens.
"""

from __future__ import annotations

import functools
import heapq
import re
import unicodedata
import zlib

from agentlog.originals import open, os

TABLE_FOLDER = os.path.join(os.path.dirname(__file__), "token_tables")
SEPARATOR = b"\xff\xff"  # In no token, since UTF-8 never uses this byte.

# `re` knows no Unicode categories, so these run on a copy in which a stand-in replaces each character
# past ASCII: X upper case, x lower case, \x01 another letter, \x02 a mark, \x03 unassigned.
_LETTER = r"A-Za-z\x01"
_UPPER, _LOWER = r"[A-Z\x01\x02]", r"[a-z\x01\x02]"
_LEAD, _SIGN = rf"[^\r\n{_LETTER}0-9]", rf"[^\s{_LETTER}0-9]"
_SUFFIX = r"'(?i:[sdmt]|ll|ve|re)"
_PIECES = {
    "cl100k_base": rf"{_SUFFIX}|{_LEAD}?+[{_LETTER}]++|\d{{1,3}}| ?{_SIGN}++[\r\n]*+"
    r"|\s++\Z|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k_base": rf"{_LEAD}?{_UPPER}*{_LOWER}+(?:{_SUFFIX})?|{_LEAD}?{_UPPER}+{_LOWER}*(?:{_SUFFIX})?"
    rf"|\d{{1,3}}| ?{_SIGN}+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
}
_STAND_INS = {"Lu": "X", "Lt": "X", "Ll": "x", "Cn": "\x03", "L": "\x01", "M": "\x02", "N": "0", "Z": "\t"}
_NEVER = 1 << 30


def estimate(text: str) -> int:
    """At least the larger of the two real counts. For lines that start with no space or slash, it adds up."""
    text = text.encode(errors="replace").decode() if not text.isascii() else text
    classes = text.translate(_CLASSES)
    # A newer Unicode may call an unassigned character a letter, and split beside it differently.
    doubt = len(re.findall("\x03+", classes))
    return doubt + max(counter.count(text, classes) for counter in _counters())


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        return _STAND_INS.get(category) or _STAND_INS.get(category[0], "!")


_CLASSES = _Classes({code: chr(code) for code in range(128)} | {1: "!", 2: "!", 3: "!", 0x85: "\t"})


class _Counter:
    def __init__(self, name: str) -> None:
        with open(os.path.join(TABLE_FOLDER, f"{name}.zlib"), "rb") as file:
            reaches, *tokens = zlib.decompress(file.read()).split(SEPARATOR)
        self._ranks = dict(zip(tokens, range(len(tokens)), strict=True))
        # For each kind of piece, the place up to which the table lacks no token that could be part of it.
        self._reaches = list(map(int, reaches.split()))
        self._pieces = re.compile(_PIECES[name], re.ASCII)
        self._count_piece = functools.lru_cache(maxsize=8192)(self._join)

    def count(self, text: str, classes: str) -> int:
        if text == classes:
            return sum(map(self._count_piece, self._pieces.findall(text)))
        return sum(
            self._count_piece(text[piece.start() : piece.end()]) for piece in self._pieces.finditer(classes)
        )

    def _join(self, piece: str) -> int:
        data, rank = piece.encode(), self._ranks.get
        if data in self._ranks or (data.isdigit() and len(data) <= 3):
            return 1
        reach = self._reaches[kind_of(data)]
        # Each part's end by its start, and the reverse. The heap keeps a long word from taking minutes.
        ends = {start: start + 1 for start in range(len(data))}
        starts = {end: start for start, end in ends.items()}
        pairs = [(rank(data[start : start + 2], _NEVER), start, start + 2) for start in range(len(data) - 1)]
        heapq.heapify(pairs)
        while pairs and pairs[0][0] < reach:
            _, start, end = heapq.heappop(pairs)
            middle = ends.get(start)
            if middle is None or ends.get(middle) != end:
                continue  # One of the two has been joined to another since.
            del ends[middle], starts[middle]
            ends[start], starts[end] = end, start
            for left, right in ((starts.get(start), end), (start, ends.get(end))):
                if left is not None and right is not None:
                    heapq.heappush(pairs, (rank(data[left:right], _NEVER), left, right))
        return len(ends)


def kind_of(data: bytes) -> int:
    """0 with an ASCII letter, 1 for other scripts, 2 for ASCII signs and spaces. A part's is never lower."""
    return 0 if data.lower() != data.upper() else 2 if data.isascii() else 1


@functools.cache
def _counters() -> list[_Counter]:
    return [_Counter(name) for name in _PIECES]
