"""The larger of o200k's and cl100k's token counts, with no tokenizer installed.

Both split text into pieces, then join the bytes of each piece, commonest pair first. So do we.
"""

from __future__ import annotations

import functools
import heapq
import re
import unicodedata
import zlib
from bisect import bisect

from agentlog.originals import open, os

TABLE_FOLDER = os.path.join(os.path.dirname(__file__), "token_tables")
# UTF-8 never uses these bytes.
BEFORE_BLOCK, BEFORE_TOKEN, BEFORE_RANK = b"\xfd", b"\xff", b"\xfe"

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
            # Sorted blocks of tokens and their ranks. A dict of them would take ten times the memory.
            self._blocks = zlib.decompress(file.read()).split(BEFORE_BLOCK)
        self._rank = functools.lru_cache(maxsize=8192)(self._look_up)
        self._pieces = re.compile(_PIECES[name], re.ASCII)
        self._count_piece = functools.lru_cache(maxsize=8192)(self._join)

    def count(self, text: str, classes: str) -> int:
        if text == classes:
            return sum(map(self._count_piece, self._pieces.findall(text)))
        return sum(
            self._count_piece(text[piece.start() : piece.end()]) for piece in self._pieces.finditer(classes)
        )

    def _look_up(self, data: bytes) -> int:
        key = BEFORE_TOKEN + data + BEFORE_RANK
        block = self._blocks[bisect(self._blocks, key + BEFORE_TOKEN) - 1]
        return int(block.partition(key)[2].partition(BEFORE_TOKEN)[0] or _NEVER)

    def _join(self, piece: str) -> int:
        data, rank = piece.encode(), self._rank
        if len(data) == 1 or rank(data) != _NEVER:
            return 1
        # Each part's end by its start, and the reverse. The heap keeps a long word from taking minutes.
        ends = {start: start + 1 for start in range(len(data))}
        starts = {end: start for start, end in ends.items()}
        pairs = [(rank(data[start : start + 2]), start, start + 2) for start in range(len(data) - 1)]
        heapq.heapify(pairs)
        while pairs and pairs[0][0] != _NEVER:
            _, start, end = heapq.heappop(pairs)
            middle = ends.get(start)
            if middle is None or ends.get(middle) != end:
                continue  # One of the two has been joined to another since.
            del ends[middle], starts[middle]
            ends[start], starts[end] = end, start
            for left, right in ((starts.get(start), end), (start, ends.get(end))):
                if left is not None and right is not None:
                    heapq.heappush(pairs, (rank(data[left:right]), left, right))
        return len(ends)


@functools.cache
def _counters() -> list[_Counter]:
    return [_Counter(name) for name in _PIECES]
